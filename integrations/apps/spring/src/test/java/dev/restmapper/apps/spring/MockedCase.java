package dev.restmapper.apps.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.apps.cases.OnTheMock;
import dev.restmapper.testing.DiscoveryMock;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@DiscoveryMock(crds = "/gadget-crd.yaml")
class MockedCase extends OnTheMock {
  @Autowired KubernetesClient client;
  @Autowired DynamicRestMapper mapper;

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
    void isTheSameApplication(@Autowired KubernetesClient injected) {
      assertThat(injected).isSameAs(client);
      assertThat(injected.getMasterUrl()).hasToString(server.url("/"));
    }
  }
}
