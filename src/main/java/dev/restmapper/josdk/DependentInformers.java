package dev.restmapper.josdk;

import com.google.common.collect.MapMaker;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.restmapper.internal.kinds.RemovalCheck;
import dev.restmapper.mapping.GroupVersionResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.config.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.dependent.DependentResource;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.event.EventSourceManager;
import io.javaoperatorsdk.operator.processing.event.EventSourceRetriever;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps a dependent's informer in step with its kind. Not thread-safe.
 *
 * <p>The SDK builds that informer once, right after the activation check and whatever its result.
 * For a generic dependent whose kind is absent that throws, and for any dependent it fixes the
 * plural and scope for good. So a kind that cannot be used gets a placeholder, and a change retires
 * the informer, so that the next check builds another. An informer that the user has supplied is
 * left alone.
 */
final class DependentInformers<P extends HasMetadata> {
  private record Address(GroupVersionResource resource, boolean namespaced) {}

  private final EventSourceRetriever<P> sources;
  private final EventSourceContext<P> context;

  // These are weak, as a user may make a new dependent for each reconcile.
  private final Set<KubernetesDependentResource<?, P>> owners = weakSet();
  private final Map<InformerEventSource<?, ?>, Address> builtFor =
      new MapMaker().weakKeys().makeMap();
  private final Set<InformerEventSource<?, ?>> retired = weakSet();
  private final Set<InformerEventSource<?, ?>> usersInformers = weakSet();

  DependentInformers(EventSourceRetriever<P> sources) {
    this.sources = sources;
    context = sources.eventSourceContextForDynamicRegistration();
  }

  private static <T> Set<T> weakSet() {
    return Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());
  }

  /** Makes a dependent ready for what the SDK does with it after this answer. */
  void prepare(DependentResource<?, P> dependent, Answer answer) {
    if (!(dependent instanceof KubernetesDependentResource<?, P> owner)) {
      return;
    }
    if (owners.contains(owner) || !hasUsersInformer(owner)) {
      owners.add(owner);
      follow(Set.of(owner), answer);
      addressOf(answer).ifPresent(address -> build(owner, address));
    } else {
      owner.eventSource().ifPresent(usersInformers::add);
    }
  }

  /** Whether any informer holds an object, and if so, whether one of those is watching. */
  @SuppressWarnings("removal") // Nothing else says whether an informer's watch is up.
  RemovalCheck.Held held() {
    List<InformerEventSource<?, ?>> holders =
        Sets.union(builtFor.keySet(), usersInformers).stream()
            .filter(source -> source.isRunning() && source.keys().findAny().isPresent())
            .toList();
    if (holders.isEmpty()) {
      return RemovalCheck.Held.NONE;
    }
    return holders.stream()
            .flatMap(source -> source.informerHealthIndicators().values().stream())
            .anyMatch(InformerHealthIndicator::isWatching)
        ? RemovalCheck.Held.WATCHED
        : RemovalCheck.Held.UNWATCHED;
  }

  void followAll(Answer answer) {
    follow(owners, answer);
  }

  /** Has every informer built anew at the next check. This alone needs no guard. */
  void retireAll() {
    retired.addAll(builtFor.keySet());
  }

  private static boolean hasUsersInformer(KubernetesDependentResource<?, ?> owner) {
    return owner
        .eventSource()
        .filter(source -> !(source instanceof Placeholder))
        .filter(
            source -> source instanceof DynamicEventSource || !source.name().equals(owner.name()))
        .isPresent();
  }

  private static Optional<Address> addressOf(Answer answer) {
    return answer
        .mapping()
        .filter(mapping -> answer.usable())
        .map(mapping -> new Address(mapping.gvr(), mapping.isNamespaced()));
  }

  private void follow(Set<KubernetesDependentResource<?, P>> dependents, Answer answer) {
    Address present = addressOf(answer).orElse(null);
    retired.addAll(Maps.filterValues(builtFor, address -> !address.equals(present)).keySet());
    dependents.forEach(owner -> replaceIfOutdated(owner, answer.usable()));
    dropRetired();
  }

  private <R extends HasMetadata> void replaceIfOutdated(
      KubernetesDependentResource<R, P> owner, boolean usable) {
    // The SDK builds the informer under this lock.
    synchronized (owner) {
      Optional<InformerEventSource<R, P>> source = owner.eventSource();
      boolean hasPlaceholder = source.filter(Placeholder.class::isInstance).isPresent();
      boolean isRetired = source.filter(retired::contains).isPresent();
      boolean outdated = usable ? hasPlaceholder || isRetired : !hasPlaceholder;
      if (outdated) {
        source.ifPresent(retired::add);
        owner.setEventSource(usable ? null : new Placeholder<>(owner.name(), context));
      }
    }
  }

  private <R extends HasMetadata> void build(
      KubernetesDependentResource<R, P> owner, Address address) {
    InformerEventSource<R, P> source = owner.eventSource(context).orElseThrow();
    if (builtFor.putIfAbsent(source, address) == null) {
      keepChangedNamespaces(source);
    }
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
  private <R extends HasMetadata> void keepChangedNamespaces(InformerEventSource<R, P> source) {
    ControllerConfiguration<P> configured = context.getControllerConfiguration();
    Set<String> present = Namespaces.ofController(context);
    if (!present.equals(configured.getEffectiveNamespaces())
        && sources instanceof EventSourceManager<P> manager
        && source.allowsNamespaceChanges()
        && manager.getRegisteredEventSources().stream()
            .noneMatch(other -> other.name().equals(source.name()))) {
      manager.registerEventSource(source);
      source.setControllerConfiguration(
          (ControllerConfiguration<R>)
              ControllerConfigurationOverrider.override(configured)
                  .settingNamespaces(present)
                  .build());
    }
  }
}
