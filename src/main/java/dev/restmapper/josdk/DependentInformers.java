package dev.restmapper.josdk;

import com.google.common.collect.MapMaker;
import dev.restmapper.mapping.GroupVersionResource;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.OperatorException;
import io.javaoperatorsdk.operator.api.config.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.dependent.DependentResource;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.event.EventSourceManager;
import io.javaoperatorsdk.operator.processing.event.EventSourceRetriever;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps a dependent's informer in step with its kind. It is guarded by its caller.
 *
 * <p>The SDK builds that informer once, right after the activation check and whatever its result.
 * For a generic dependent whose kind is absent that throws, and for any dependent it fixes the
 * plural and scope for good. So a kind that cannot be used gets a placeholder, and a change drops
 * the informer for the SDK to build again. An informer that the user has supplied is left alone.
 */
final class DependentInformers<P extends HasMetadata> {
  private record Address(GroupVersionResource resource, boolean namespaced) {}

  private final EventSourceRetriever<P> sources;
  private final EventSourceContext<P> context;

  /** What each informer was built for. A user may make a new dependent for each reconcile. */
  private final Map<KubernetesDependentResource<?, P>, Optional<Address>> addresses =
      new MapMaker().weakKeys().makeMap();

  private final Set<InformerEventSource<?, ?>> retired =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  DependentInformers(EventSourceRetriever<P> sources) {
    this.sources = sources;
    context = sources.eventSourceContextForDynamicRegistration();
  }

  /** Makes a dependent ready for what the SDK does with it after this answer. */
  void prepare(DependentResource<?, P> dependent, Answer answer) {
    if (dependent instanceof KubernetesDependentResource<?, P> owner
        && (addresses.containsKey(owner) || !hasUsersInformer(owner))) {
      follow(owner, answer);
      if (answer.usable()) {
        keepChangedNamespaces(owner);
      }
    }
  }

  void followAll(Answer answer) {
    addresses.keySet().forEach(owner -> follow(owner, answer));
  }

  private static boolean hasUsersInformer(KubernetesDependentResource<?, ?> owner) {
    return owner
        .eventSource()
        .filter(source -> !(source instanceof Placeholder) && !source.name().equals(owner.name()))
        .isPresent();
  }

  private <R extends HasMetadata> void follow(
      KubernetesDependentResource<R, P> owner, Answer answer) {
    Optional<Address> address =
        answer
            .mapping()
            .filter(mapping -> answer.usable())
            .map(mapping -> new Address(mapping.gvr(), mapping.isNamespaced()));
    Optional<Address> before = addresses.put(owner, address);
    // The SDK builds the informer under this lock.
    synchronized (owner) {
      InformerEventSource<R, P> source = owner.eventSource().orElse(null);
      boolean outdated =
          source instanceof Placeholder
              ? address.isPresent()
              : address.isEmpty() || (before != null && !before.equals(address));
      if (outdated) {
        if (source != null) {
          retired.add(source);
        }
        owner.setEventSource(address.isPresent() ? null : new Placeholder<>(owner.name(), context));
      }
    }
    dropRetired();
  }

  /** A reconcile that was under way can register or start a source again after it was dropped. */
  private void dropRetired() {
    for (InformerEventSource<?, ?> source : retired) {
      if (isRegistered(source)) {
        sources.dynamicallyDeRegisterEventSource(source.name());
      }
      source.stop();
    }
  }

  private boolean isRegistered(InformerEventSource<?, ?> source) {
    return sources.getEventSourcesFor(source.resourceType()).contains(source);
  }

  /** The SDK would start a late informer in the namespaces that the controller began with. */
  @SuppressWarnings("unchecked") // The SDK gives each informer its controller's configuration.
  private <R extends HasMetadata> void keepChangedNamespaces(
      KubernetesDependentResource<R, P> owner) {
    ControllerConfiguration<P> configured = context.getControllerConfiguration();
    Set<String> present = Namespaces.ofController(context);
    if (present.equals(configured.getEffectiveNamespaces())
        || !(sources instanceof EventSourceManager<P> manager)) {
      return;
    }
    owner
        .eventSource(context)
        .filter(source -> source.allowsNamespaceChanges() && !isRegistered(source))
        .ifPresent(
            source -> {
              manager.registerEventSource(source);
              source.setControllerConfiguration(
                  (ControllerConfiguration<R>)
                      ControllerConfigurationOverrider.override(configured)
                          .settingNamespaces(present)
                          .build());
            });
  }

  /** Stands where the informer of an unusable kind would. It is typed only so it can be built. */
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

    @Override
    public Map<String, InformerHealthIndicator> informerHealthIndicators() {
      return Map.of();
    }
  }
}
