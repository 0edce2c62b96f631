package dev.restmapper.apps.spring;

import dev.restmapper.apps.cases.GadgetOperator;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.springframework.stereotype.Component;

@Component
class Operator {
  Operator(KubernetesClient client) {
    GadgetOperator.start(client);
  }
}
