package dev.restmapper.apps.operator;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.CRUDKubernetesDependentResource;

/** Gives a gadget a monitor of the same name. */
public class MonitorDependent extends CRUDKubernetesDependentResource<Monitor, Gadget> {
  @Override
  protected Monitor desired(Gadget gadget, Context<Gadget> context) {
    Monitor monitor = new Monitor();
    monitor.setMetadata(
        new ObjectMetaBuilder()
            .withName(gadget.getMetadata().getName())
            .withNamespace(gadget.getMetadata().getNamespace())
            .build());
    return monitor;
  }
}
