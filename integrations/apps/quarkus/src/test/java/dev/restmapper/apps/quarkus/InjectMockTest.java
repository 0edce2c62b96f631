package dev.restmapper.apps.quarkus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.test.InjectMock;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Test;

@QuarkusTest
class InjectMockTest {
  @InjectMock KubernetesClient client;
  @Inject Endpoints endpoints;

  @Test
  void theApplicationGetsTheMock() {
    when(client.getNamespace()).thenReturn("mocked");
    assertThat(endpoints.client()).endsWith(" mocked");
  }
}
