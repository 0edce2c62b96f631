package dev.restmapper.apps.quarkus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.apps.cases.OnTheMock;
import dev.restmapper.testing.DiscoveryMock;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

@QuarkusTest
@DiscoveryMock(crds = "/gadget-crd.yaml")
class MockedCase extends OnTheMock {
  @Inject KubernetesClient client;
  @Inject DynamicRestMapper mapper;

  @Override
  protected KubernetesClient applicationsClient() {
    return client;
  }

  @Override
  protected DynamicRestMapper applicationsMapper() {
    return mapper;
  }

  @Nested
  class Inside {
    @Test
    void isOnTheMockToo() {
      assertThat(client.getMasterUrl()).hasToString(server.url("/"));
    }
  }
}
