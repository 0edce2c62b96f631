package dev.restmapper.josdk;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A mock server with the shops' CRD. */
abstract class OnTheMock {
  final DiscoveryMockServer server = DiscoveryMockServer.started();
  final KubernetesClient admin = server.createClient();

  /** Those of the operator's client. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  @BeforeEach
  void installShops() {
    admin.resource(Shop.crd()).create();
  }

  @AfterEach
  void stopTheServer() {
    admin.close();
    server.close();
  }

  /**
   * Its mapper does not know the server for a mock, and so checks all that it would on a cluster.
   */
  KubernetesClient stock() {
    return Clients.recording(
        Clients.config("http://127.0.0.1:" + server.getPort()).build(), requests::add);
  }

  /** A client that sees each change at once. */
  MappedKubernetesClient watching() {
    return MappedKubernetesClient.wrap(stock(), options -> options.watchCrds());
  }

  ConfigMap putConfigMap(String name, Shop owner, String value) {
    ConfigMap map =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withNamespace(owner.getMetadata().getNamespace())
            .withName(name)
            .endMetadata()
            .addToData("key", value)
            .build();
    map.addOwnerReference(owner);
    return admin.resource(map).serverSideApply();
  }

  List<String> discoveryRequests() {
    return requests.stream().filter(Clients::isDiscovery).toList();
  }

  static void staysTrue(ThrowingRunnable check) {
    Waits.holds(Duration.ofMillis(500), check);
  }
}
