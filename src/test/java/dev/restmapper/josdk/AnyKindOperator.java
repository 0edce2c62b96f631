package dev.restmapper.josdk;

import dev.restmapper.mapping.GroupKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** An operator that tracks some kinds for each shop, and notes the sorted names of its objects. */
class AnyKindOperator extends ShopOperator {
  final Map<String, Set<GroupKind>> kinds = new ConcurrentHashMap<>();
  UnaryOperator<AnyKindEventSource.Builder<Shop>> options = UnaryOperator.identity();
  boolean reads = true;
  boolean dropsFirst;
  AnyKindEventSource<Shop> source;

  @Override
  public List<EventSource<?, Shop>> prepareEventSources(EventSourceContext<Shop> context) {
    source = options.apply(AnyKindEventSource.builder(context)).build();
    return List.of(source);
  }

  @Override
  public UpdateControl<Shop> reconcile(Shop shop, Context<Shop> context) {
    if (dropsFirst) {
      source.track(shop, Set.of());
    }
    source.track(shop, kinds.get(shop.getMetadata().getName()));
    return super.reconcile(shop, context);
  }

  @Override
  Object look(Context<Shop> context) {
    return !reads
        ? "nothing"
        : context.getSecondaryResources(GenericKubernetesResource.class).stream()
            .map(object -> object.getMetadata().getName())
            .sorted()
            .toList();
  }
}
