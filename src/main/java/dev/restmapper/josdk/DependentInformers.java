package dev.restmapper.josdk;

import com.google.common.collect.MapMaker;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.OperatorException;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.dependent.DependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.GenericKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.event.EventSourceRetriever;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Keeps a dependent's informer in step with its kind.
 *
 * <p>The SDK builds that informer once, right after the activation check and whatever its result.
 * For a generic dependent whose kind is absent that throws, and for any dependent it fixes the
 * plural and scope for good. So an absent generic kind gets a placeholder, and a change drops the
 * informer for the SDK to build again.
 */
final class DependentInformers {
  private final Map<Object, String> addresses = new MapMaker().weakKeys().makeMap();
  private final Set<InformerEventSource<?, ?>> retired =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  /** Looks the kind up, brings the dependent into line, and returns whether the kind is served. */
  <R extends HasMetadata, P extends HasMetadata> boolean follow(
      DependentResource<R, P> dependent,
      Context<P> context,
      Supplier<Optional<RestMapping>> lookup) {
    if (!(dependent instanceof KubernetesDependentResource<R, P> owner)) {
      return lookup.get().isPresent();
    }
    // The SDK builds the informer under this lock.
    synchronized (owner) {
      Optional<RestMapping> mapping = lookup.get();
      String address = mapping.map(RestMapping::toString).orElse("absent");
      String before = addresses.put(owner, address);
      InformerEventSource<R, P> source = owner.eventSource().orElse(null);
      boolean outdated = before != null && !before.equals(address);
      if (outdated
          && source != null
          && (source instanceof Placeholder || source.name().equals(owner.name()))) {
        retired.add(source);
        owner.setEventSource(null);
      }
      dropRetired(context.eventSourceRetriever());
      if (mapping.isEmpty()
          && owner instanceof GenericKubernetesDependentResource
          && owner.eventSource().isEmpty()) {
        owner.setEventSource(
            new Placeholder<>(
                owner.name(),
                context.eventSourceRetriever().eventSourceContextForDynamicRegistration()));
      }
      return mapping.isPresent();
    }
  }

  /** A reconcile that was under way can register or start a source again after it was dropped. */
  private void dropRetired(EventSourceRetriever<?> sources) {
    for (InformerEventSource<?, ?> source : retired) {
      if (sources.getEventSourcesFor(source.resourceType()).contains(source)) {
        sources.dynamicallyDeRegisterEventSource(source.name());
      }
      source.stop();
    }
  }

  /**
   * Stands where the informer of an absent kind would. It is typed only so that it can be built.
   */
  private static final class Placeholder<R extends HasMetadata, P extends HasMetadata>
      extends InformerEventSource<R, P> {
    @SuppressWarnings("unchecked") // It never holds an object.
    Placeholder(String dependent, EventSourceContext<P> context) {
      super(
          InformerEventSourceConfiguration.from(
                  (Class<R>) ConfigMap.class, context.getPrimaryResourceClass())
              .withName(dependent + " (kind absent)")
              .build(),
          context);
    }

    @Override
    public synchronized void start() {
      throw new OperatorException("The kind went away during this reconcile: " + name());
    }
  }
}
