package dev.restmapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Mirror;
import dev.restmapper.support.Waits;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With more than one API server, a CRD is established 5 s after it is created. */
class SeveralServersIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer("--apiserver-count=3");

  @Test
  void theWatchAndInvalidateAndAwaitKindAllOutlastTheDelay() throws Exception {
    String group = Crds.newGroup();
    Supplier<DynamicRestMapper.Builder> quiet =
        () -> DynamicRestMapper.builder(server.admin()).pollInterval(Duration.ZERO);
    try (var watching = quiet.get().watchCrds().build();
        var told = quiet.get().build();
        var waiting = quiet.get().build()) {
      Mirror watched = Mirror.of(watching);
      // This server has no CRD yet, and its list of none is a case of its own.
      Waits.until(() -> watching.status().watchState() == WatchState.ACTIVE);
      Mirror invalidated = Mirror.of(told);
      server.admin().resource(Crds.widgets(group)).create();
      told.invalidate(group);
      assertThat(waiting.find(new GroupKind(group, "Widget"))).as("discovery trails").isEmpty();
      assertThat(
              waiting
                  .awaitKind(new GroupKind(group, "Widget"), Duration.ofSeconds(60))
                  .get()
                  .gvr()
                  .resource())
          .isEqualTo("widgets");
      watched.awaitExactly(group, Crds.widgets(group));
      invalidated.awaitExactly(group, Crds.widgets(group));
    }
  }
}
