package dev.restmapper.apps.quarkus;

import dev.restmapper.apps.cases.GadgetOperator;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** It is off in the tests that Maven runs. */
@Singleton
class Operator {
  @ConfigProperty(name = "operator", defaultValue = "false")
  boolean on;

  void start(@Observes StartupEvent event, KubernetesClient client) {
    if (on) {
      GadgetOperator.start(client);
    }
  }
}
