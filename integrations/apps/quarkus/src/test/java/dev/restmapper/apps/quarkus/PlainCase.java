package dev.restmapper.apps.quarkus;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Test;

@QuarkusTest
class PlainCase {
  @Inject KubernetesClient client;

  @Test
  void theClientIsTheEnvironments() {
    assertThat(client.getMasterUrl()).hasToString(System.getenv("KUBERNETES_MASTER"));
  }
}
