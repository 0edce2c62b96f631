package dev.restmapper.apps.operator;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.impl.BaseClient;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Says when the client closes. */
@Singleton
class CloseReport {
  void arrange(@Observes StartupEvent start, KubernetesClient client) {
    var unused =
        client
            .adapt(BaseClient.class)
            .getClosed()
            .thenRun(() -> System.out.println("The client is closed"));
  }
}
