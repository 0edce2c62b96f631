package dev.restmapper.apps.cases;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;

/** Writes a ConfigMap when it starts, and one for each Gadget. */
public final class GadgetOperator implements ResourceEventHandler<GenericKubernetesResource> {
  private final KubernetesClient client;

  private GadgetOperator(KubernetesClient client) {
    this.client = client;
  }

  public static void start(KubernetesClient client) {
    client.resource(configMap("started")).serverSideApply();
    client
        .genericKubernetesResources("apps.example.com/v1", "Gadget")
        .inform(new GadgetOperator(client));
  }

  static ConfigMap configMap(String name) {
    return new ConfigMapBuilder().withNewMetadata().withName(name).endMetadata().build();
  }

  @Override
  public void onAdd(GenericKubernetesResource gadget) {
    client.resource(configMap(gadget.getMetadata().getName())).serverSideApply();
  }

  @Override
  public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {}

  @Override
  public void onDelete(GenericKubernetesResource gadget, boolean lastStateUnknown) {}
}
