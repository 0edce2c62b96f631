package dev.restmapper.examples;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Recordings;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The operator's unit test, unchanged, on a real server. */
class BundleReconcilerIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final BundleReconcilerTest test = new BundleReconcilerTest();
  private MappedKubernetesClient admin;

  @BeforeAll
  static void installTheOperatorsCrd() {
    var file = BundleReconcilerIT.class.getResourceAsStream(BundleReconcilerTest.CRD_FILE);
    Crds.install(server.admin(), Recordings.JSON.unmarshal(file, CustomResourceDefinition.class));
  }

  @BeforeEach
  void startInANewNamespace() {
    String namespace = server.newUser();
    server.createNamespace(namespace);
    admin =
        MappedKubernetesClient.wrap(Clients.of(server.config("admin").withNamespace(namespace)));
    test.install(admin);
  }

  @AfterEach
  void stop() {
    test.stop();
    admin.close();
  }

  @Test
  void comesToRestAndRepairsDrift() {
    test.comesToRestAndRepairsDrift();
  }

  @Test
  void prunesWhatWasTakenOutWhileItWasDown() {
    test.prunesWhatWasTakenOutWhileItWasDown();
  }

  @Test
  void followsAKindThatIsLateForbiddenRetiredAndBackInAnotherScope() {
    test.followsAKindThatIsLateForbiddenRetiredAndBackInAnotherScope();
  }
}
