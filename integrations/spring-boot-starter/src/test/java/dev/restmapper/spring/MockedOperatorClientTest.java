package dev.restmapper.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.verifyNoInteractions;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.springboot.starter.OperatorAutoConfiguration;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** Tests that mock the client of Java Operator SDK's starter, or spy on it, go on working. */
@SpringJUnitConfig(MockedOperatorClientTest.BothStarters.class)
@TestPropertySource(properties = "management.health.restmapper.enabled=false")
@DirtiesContext
class MockedOperatorClientTest {
  @AutoClose private static final DiscoveryMockServer server = DiscoveryMockServer.started();

  @DynamicPropertySource
  static void leadToTheServer(DynamicPropertyRegistry properties) {
    properties.add(
        "javaoperatorsdk.client.master-url", () -> "http://127.0.0.1:" + server.getPort());
  }

  @Configuration
  @ImportAutoConfiguration({RestMapperAutoConfiguration.class, OperatorAutoConfiguration.class})
  static class BothStarters {}

  @Nested
  class Mock {
    @MockitoBean(name = "kubernetesClient", enforceOverride = true)
    KubernetesClient client;

    @Test
    void takesTheClientsPlace(@Autowired Operator operator, @Autowired ApplicationContext context) {
      assertThat(operator.getConfigurationService().getKubernetesClient()).isSameAs(client);
      assertThat(context.getBeansOfType(MeterBinder.class)).isEmpty();
      verifyNoInteractions(client);
    }
  }

  @Nested
  class Spy {
    @MockitoSpyBean("kubernetesClient")
    KubernetesClient client;

    @Test
    void isOnTheWrappedClient(@Autowired Operator operator) {
      assertThat(operator.getConfigurationService().getKubernetesClient())
          .isSameAs(client)
          .isInstanceOf(MappedKubernetesClient.class);
      assertThat(mockingDetails(client).isSpy()).isTrue();
    }
  }
}
