package dev.restmapper.apps.quarkus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.kubernetes.client.KubernetesServer;
import io.quarkus.test.kubernetes.client.KubernetesTestServer;
import io.quarkus.test.kubernetes.client.WithKubernetesTestServer;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Test;

@QuarkusTest
@WithKubernetesTestServer
class TestServerTest {
  @KubernetesTestServer KubernetesServer server;
  @Inject KubernetesClient client;
  @Inject Endpoints endpoints;

  @Test
  void theWrappedClientTalksToTheTestServer() {
    Gadget gadget = new Gadget();
    gadget.setMetadata(new ObjectMetaBuilder().withName("mocked").build());
    server.getClient().resource(gadget).inNamespace(client.getNamespace()).create();

    assertThat(endpoints.gadgets()).isEqualTo("[mocked]");
    assertThat(client.adapt(MappedKubernetesClient.class).getMasterUrl().getPort())
        .isEqualTo(server.getClient().getMasterUrl().getPort());
  }
}
