package dev.restmapper.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.verifyNoInteractions;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** Tests that mock the client go on working when their application gains the starter. */
@SpringJUnitConfig(RestMapperAutoConfiguration.class)
@TestPropertySource(properties = "management.health.restmapper.enabled=false")
class MockedClientTest {
  @MockitoBean KubernetesClient client;

  @Test
  void aMockTakesTheClientsPlace(@Autowired ApplicationContext context) {
    assertThat(context.getBeansOfType(KubernetesClient.class).values()).containsExactly(client);
    assertThat(context.getBeansOfType(MeterBinder.class)).isEmpty();
    verifyNoInteractions(client);
  }
}
