package dev.restmapper.josdk;

import io.javaoperatorsdk.operator.api.config.informer.InformerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Constants;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.dependent.DependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.event.source.controller.ControllerEventSource;
import java.util.Set;

/** Where an operator works, in the SDK's own notation. */
final class Namespaces {
  private Namespaces() {}

  static boolean areAll(Set<String> namespaces) {
    return namespaces.contains(Constants.WATCH_ALL_NAMESPACES);
  }

  /** A controller's configuration does not show that its namespaces have been changed. */
  static Set<String> ofController(EventSourceContext<?> context) {
    Set<String> watched =
        context.getPrimaryCache() instanceof ControllerEventSource<?> source && source.isRunning()
            ? Set.copyOf(source.informerHealthIndicators().keySet())
            : Set.of();
    return watched.isEmpty()
        ? context.getControllerConfiguration().getEffectiveNamespaces()
        : watched;
  }

  /** Where a dependent's informer lists and watches. */
  static Set<String> ofDependent(DependentResource<?, ?> dependent, EventSourceContext<?> context) {
    InformerConfiguration<?> own =
        dependent instanceof KubernetesDependentResource<?, ?> owner
            ? owner.configuration().map(config -> config.informerConfig()).orElse(null)
            : null;
    return own == null
            || (own.inheritsNamespacesFromController() && own.getFollowControllerNamespaceChanges())
        ? ofController(context)
        : own.getEffectiveNamespaces(context.getControllerConfiguration());
  }
}
