package dev.restmapper.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.examples.MonitoredService;
import dev.restmapper.examples.MonitoringOperator;
import dev.restmapper.josdk.KindServedCondition;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Semaphore;

/** An operator with 100 primaries and an optional dependent, on a mock whose discovery is slow. */
final class OperatorStart {
  private static final int PRIMARIES = 100;
  private static final int RUNS = 5;

  @Workflow(
      dependents =
          @Dependent(
              type = MonitoringOperator.Monitor.class,
              activationCondition = KindServedCondition.class))
  private static final class Counting implements Reconciler<MonitoredService> {
    final Semaphore reconciles = new Semaphore(0);

    @Override
    public UpdateControl<MonitoredService> reconcile(
        MonitoredService service, Context<MonitoredService> context) {
      reconciles.release();
      return UpdateControl.noUpdate();
    }

    double secondsFor(int count, Runnable cause) throws InterruptedException {
      Stopwatch time = Stopwatch.createStarted();
      cause.run();
      checkState(reconciles.tryAcquire(count, 120, SECONDS), "The reconciles did not come");
      return time.elapsed().toMillis() / 1000.0;
    }
  }

  private final List<Double> starts = new ArrayList<>();
  private final List<Double> requests = new ArrayList<>();
  private final List<Double> installs = new ArrayList<>();

  private OperatorStart() {}

  static List<String> measure() throws InterruptedException {
    OperatorStart runs = new OperatorStart();
    for (int i = 0; i < RUNS; i++) {
      try (DiscoveryMockServer server = DiscoveryMockServer.started();
          KubernetesClient admin = server.createClient()) {
        runs.once(server, admin);
      }
    }
    return List.of(
        "| An operator | Median | Most |",
        "|---|---|---|",
        row("Seconds from its start until each primary has been reconciled", runs.starts),
        row("Discovery requests until then", runs.requests),
        row("Seconds from an install to the first reconcile", runs.installs),
        "");
  }

  private void once(DiscoveryMockServer server, KubernetesClient admin)
      throws InterruptedException {
    admin
        .resource(Crds.of("example.com", "MonitoredService", "monitoredservices", true, "v1"))
        .create();
    for (int i = 0; i < PRIMARIES; i++) {
      MonitoredService service = new MonitoredService();
      service.setMetadata(new ObjectMetaBuilder().withName("s" + i).build());
      service.setSpec(new MonitoredService.Spec("30s", "shop"));
      admin.resource(service).create();
    }
    server.setDiscoveryDelay(Duration.ofMillis(250));
    long before = server.getDiscoveryRequestCount();
    // This client's mapper does not know the server for a mock, so it asks all that it would ask a
    // cluster.
    KubernetesClient client =
        MappedKubernetesClient.wrap(
            Clients.of(Clients.config("http://127.0.0.1:" + server.getPort())));
    Counting reconciler = new Counting();
    Operator operator = new Operator(options -> options.withKubernetesClient(client));
    operator.register(reconciler);
    try {
      starts.add(reconciler.secondsFor(PRIMARIES, operator::start));
      requests.add((double) (server.getDiscoveryRequestCount() - before));
      var crd = Crds.of("monitoring.example.com", "ServiceMonitor", "servicemonitors", true, "v1");
      installs.add(reconciler.secondsFor(1, () -> admin.resource(crd).create()));
    } finally {
      operator.stop();
    }
  }

  private static String row(String name, List<Double> samples) {
    return String.format(
        Locale.ROOT,
        "| %s | %.1f | %.1f |",
        name,
        Quantiles.median().compute(samples),
        Collections.max(samples));
  }
}
