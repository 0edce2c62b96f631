package dev.restmapper.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Logs;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockExtension;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.javaoperatorsdk.operator.Operator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(DiscoveryMockExtension.class)
class MonitoringOperatorTest {
  static CustomResourceDefinition crd(String plural) {
    return Crds.of("monitoring.example.com", MonitoringOperator.KIND, plural, true, "v1");
  }

  static void createService(KubernetesClient client, String namespace) {
    client
        .resource(
            new ServiceBuilder()
                .withNewMetadata()
                .withName("web")
                .withNamespace(namespace)
                .addToLabels("monitored", "true")
                .endMetadata()
                .withNewSpec()
                .withClusterIP("None")
                .endSpec()
                .build())
        .create();
  }

  static void awaitMonitor(KubernetesClient client, String plural, String namespace) {
    var monitors =
        client
            .genericKubernetesResources(CustomResourceDefinitionContext.fromCrd(crd(plural)))
            .inNamespace(namespace);
    Waits.until(() -> monitors.withName("web").get() != null);
  }

  @Test
  void makesTheMonitorOnceItsKindIsInstalledAndAgainAfterAReinstall(
      MappedKubernetesClient client, DynamicRestMapper mapper) {
    createService(client, "test");
    try (Logs logs = new Logs()) {
      Operator operator = MonitoringOperator.start(client, "test");
      try {
        long misses = 0;
        for (String plural : List.of("servicemonitors", "monitors")) {
          long seen = misses;
          // A miss shows that a reconcile has found the kind absent.
          Waits.until(() -> mapper.status().misses() > seen);
          client.resource(crd(plural)).create();
          awaitMonitor(client, plural, "test");
          assertThat(logs.warnings()).noneMatch(warning -> warning.contains("error"));
          misses = mapper.status().misses();
          client.resource(crd(plural)).delete();
        }
      } finally {
        operator.stop();
      }
    }
  }
}
