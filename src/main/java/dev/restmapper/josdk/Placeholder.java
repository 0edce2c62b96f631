package dev.restmapper.josdk;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stands where the informer of an unusable kind would, and does nothing if the SDK registers it.
 */
@SuppressWarnings("unchecked") // It never holds an object.
final class Placeholder<R extends HasMetadata, P extends HasMetadata>
    extends InformerEventSource<R, P> {
  Placeholder(String dependent, EventSourceContext<P> context) {
    super(configuration(dependent + " (kind absent)", context), context);
  }

  /**
   * For a subclass that never starts the SDK's informer. The constructor looks its kind up, so it
   * is given one that every server has.
   */
  static <R extends HasMetadata> InformerEventSourceConfiguration<R> configuration(
      @Nullable String name, EventSourceContext<?> context) {
    return InformerEventSourceConfiguration.from(
            (Class<R>) ConfigMap.class, context.getPrimaryResourceClass())
        .withName(name)
        .build();
  }

  @Override
  public synchronized void start() {}

  @Override
  public void changeNamespaces(Set<String> namespaces) {}

  /** A reconcile that looks for the source of its ConfigMaps must not find this one. */
  @Override
  public Class<R> resourceType() {
    return (Class<R>) (Class<?>) Placeholder.class;
  }

  @Override
  public Map<String, InformerHealthIndicator> informerHealthIndicators() {
    return Map.of();
  }
}
