package dev.restmapper.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OwnClientTest {
  @RegisterExtension static final QuarkusUnitTest APP = Applications.withNoServer(Own.class);

  @Singleton
  static class Own {
    final DiscoveryMockServer server = DiscoveryMockServer.started();

    @Produces
    @Singleton
    KubernetesClient client() {
      return server.createClient();
    }

    void close(@Disposes KubernetesClient client) {
      client.close();
      server.close();
    }
  }

  @Inject Own own;
  @Inject KubernetesClient client;
  @Inject MappedKubernetesClient mapped;
  @Inject DynamicRestMapper mapper;

  @Test
  void theApplicationsClientWinsAndTheMapperIsOnItsCluster() {
    assertThat(client).isNotInstanceOf(MappedKubernetesClient.class);
    assertThat(client.getMasterUrl().getPort()).isEqualTo(own.server.getPort());
    assertThat(mapped.getMasterUrl()).isEqualTo(client.getMasterUrl());
    assertThat(mapped.mapper()).isSameAs(mapper);
    assertThat(mapper.resolve("po").gvr().resource()).isEqualTo("pods");
  }
}
