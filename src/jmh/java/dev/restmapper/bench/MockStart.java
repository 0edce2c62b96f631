package dev.restmapper.bench;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import java.util.HashMap;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * What each unit test pays before it begins, in a warm JVM: a fresh server, a client and a first
 * lookup. fabric8's own mock runs in CRUD mode over plain HTTP, with its request log off.
 */
final class MockStart {
  private static final Logger REQUEST_LOG = Logger.getLogger(MockWebServer.class.getName());

  private MockStart() {}

  static List<String> measure() throws Exception {
    REQUEST_LOG.setLevel(Level.OFF);
    UnaryOperator<KubernetesClient> lookUp =
        stock -> {
          MappedKubernetesClient client = MappedKubernetesClient.wrap(stock);
          client.mapper().mappingFor("apps/v1", "Deployment");
          return client;
        };
    UnaryOperator<KubernetesClient> stockLookUp =
        stock -> {
          stock.getApiResources("apps/v1");
          return stock;
        };
    Pairs.Sample ours = () -> time(DiscoveryMockServer::started, lookUp);
    return List.of(
        Pairs.compare(
            "A fresh mock and a first lookup, against the same on fabric8's mock",
            200,
            200,
            ours,
            () -> time(MockStart::fabric8s, lookUp)),
        Pairs.compare(
            "The same, against fabric8's mock and its stock client's first lookup",
            200,
            200,
            ours,
            () -> time(MockStart::fabric8s, stockLookUp)));
  }

  private static KubernetesMockServer fabric8s() {
    var server =
        new KubernetesMockServer(
            new Context(),
            new MockWebServer(),
            new HashMap<>(),
            new KubernetesCrudDispatcher(),
            false);
    server.init();
    return server;
  }

  /** Closing is not timed. */
  private static double time(
      Supplier<KubernetesMockServer> start, UnaryOperator<KubernetesClient> use) {
    long begin = System.nanoTime();
    KubernetesMockServer server = start.get();
    try (KubernetesClient client = use.apply(server.createClient())) {
      return (double) (System.nanoTime() - begin);
    } finally {
      server.destroy();
    }
  }
}
