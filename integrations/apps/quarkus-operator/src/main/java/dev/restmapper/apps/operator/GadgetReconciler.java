package dev.restmapper.apps.operator;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.josdk.DynamicEventSource;
import dev.restmapper.josdk.KindUsableCondition;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.util.List;

/** Has an optional dependent and a secondary, and needs the CRD of neither. */
@Workflow(
    dependents =
        @Dependent(type = MonitorDependent.class, activationCondition = KindUsableCondition.class))
public class GadgetReconciler implements Reconciler<Gadget> {
  private static final GroupVersionKind WIDGET =
      GroupVersionKind.of("parts.example.com/v1", "Widget");

  private final DynamicRestMapper mapper;

  GadgetReconciler(DynamicRestMapper mapper) {
    this.mapper = mapper;
  }

  @Override
  public List<EventSource<?, Gadget>> prepareEventSources(EventSourceContext<Gadget> context) {
    return List.of(DynamicEventSource.builder(WIDGET, context).build());
  }

  @Override
  public UpdateControl<Gadget> reconcile(Gadget gadget, Context<Gadget> context) {
    Gadget patch = new Gadget();
    patch.setMetadata(
        new ObjectMetaBuilder()
            .withName(gadget.getMetadata().getName())
            .withNamespace(gadget.getMetadata().getNamespace())
            .build());
    patch.setStatus(
        new Gadget.Status(
            context.getSecondaryResources(GenericKubernetesResource.class).size(),
            // This is how the condition and the event source find their mapper.
            MappedKubernetesClient.wrap(context.getClient()).mapper() == mapper));
    return UpdateControl.patchStatus(patch);
  }
}
