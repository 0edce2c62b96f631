package dev.restmapper;

import static dev.restmapper.support.Operators.LONG_FORM;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Operators;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server with many CRDs, on a busy machine, lists only some of them for seconds. */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
@Tag("slow")
class LargeRestartIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  @Test
  void restartsOnAnOversubscribedCpuRemoveNothingButWhatIsDeleted() throws Exception {
    List<CustomResourceDefinition> crds = Crds.installMany(server.admin(), 1200);
    try (var operators = new Operators(server, "https://127.0.0.1:" + server.port(), crds)) {
      for (int i = 0; i < (LONG_FORM ? 6 : 1); i++) {
        CustomResourceDefinition doomed = operators.install(server);
        server.crash();
        server.launch();
        server.awaitListening();
        oversubscribed(server::awaitReady);
        operators.seeDeletion(server, doomed);
      }
      operators.assertNoFalseAbsence("Restarts with 1,200 CRDs", 25);
    }
  }

  /** Runs an action while eight threads for each core spin, for up to 30 s. */
  private static void oversubscribed(Runnable action) {
    long end = System.nanoTime() + SECONDS.toNanos(30);
    AtomicBoolean spinning = new AtomicBoolean(true);
    for (int i = 0; i < 8 * Runtime.getRuntime().availableProcessors(); i++) {
      new Thread(
              () -> {
                while (spinning.get() && end - System.nanoTime() > 0) {
                  Thread.onSpinWait();
                }
              })
          .start();
    }
    try {
      action.run();
    } finally {
      spinning.set(false);
    }
  }
}
