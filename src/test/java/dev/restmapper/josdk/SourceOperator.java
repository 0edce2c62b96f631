package dev.restmapper.josdk;

import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** An operator that notes the sorted names of each shop's widgets. */
final class SourceOperator extends ShopOperator {
  private final Function<EventSourceContext<Shop>, DynamicEventSource<?, Shop>> newSource;
  DynamicEventSource<?, Shop> source;

  SourceOperator(Function<EventSourceContext<Shop>, DynamicEventSource<?, Shop>> newSource) {
    this.newSource = newSource;
  }

  static SourceOperator typed() {
    return new SourceOperator(context -> DynamicEventSource.builder(Widget.class, context).build());
  }

  static SourceOperator generic() {
    return new SourceOperator(context -> DynamicEventSource.builder(Widget.KIND, context).build());
  }

  @Override
  public List<EventSource<?, Shop>> prepareEventSources(EventSourceContext<Shop> context) {
    source = newSource.apply(context);
    return List.of(source);
  }

  @Override
  Object look(Context<Shop> context) {
    return context.getSecondaryResources(source.resourceType()).stream()
        .map(widget -> ((HasMetadata) widget).getMetadata().getName())
        .sorted()
        .toList();
  }

  static Resource<GenericKubernetesResource> putWidget(
      KubernetesClient client, CustomResourceDefinition crd, String name, Shop owner) {
    return putWidget(client, crd, name, owner, widget -> {});
  }

  /** Writes a widget. It has the owner, and the owner's namespace, if its kind is namespaced. */
  static Resource<GenericKubernetesResource> putWidget(
      KubernetesClient client,
      CustomResourceDefinition crd,
      String name,
      Shop owner,
      Consumer<GenericKubernetesResource> change) {
    var mapping = Crds.mapping(crd);
    GenericKubernetesResource widget =
        Crds.object(mapping.gvk().apiVersion(), "Widget", null, name);
    if (mapping.isNamespaced()) {
      widget.getMetadata().setNamespace(owner.getMetadata().getNamespace());
      widget.addOwnerReference(owner);
    }
    change.accept(widget);
    var resource = client.genericKubernetesResources(mapping.toContext()).resource(widget);
    resource.serverSideApply();
    return resource;
  }
}
