package dev.restmapper.apps.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClient;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
class PlainCase {
  @Test
  void theClientIsTheEnvironments(@Autowired KubernetesClient client) {
    assertThat(client.getMasterUrl()).hasToString(System.getenv("KUBERNETES_MASTER"));
  }
}
