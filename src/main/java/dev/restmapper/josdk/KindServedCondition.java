package dev.restmapper.josdk;

import static java.util.Objects.requireNonNull;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.dependent.DependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.GenericKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.workflow.CRDPresentActivationCondition;
import io.javaoperatorsdk.operator.processing.event.EventSourceRetriever;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An activation condition for a dependent whose kind may not be installed. It needs no rights on
 * CRDs, and works for typed and generic dependents. When the kind comes, changes or goes, or an
 * outage ends, the primaries that were given another answer are reconciled again.
 *
 * <pre>{@code
 * @Dependent(type = MonitorDependent.class, activationCondition = KindServedCondition.class)
 * }</pre>
 *
 * <p>The first checks share one lookup, and later ones send no request. While the kind is absent,
 * the mapper {@linkplain DynamicRestMapper#expectKind expects} it. If an outage leaves the answer
 * open, a check throws {@link DiscoveryUnavailableException}, so the reconcile is retried: "not
 * met" would make the SDK delete whatever depends on this dependent.
 *
 * <p>It also throws if the kind seems to be gone while the dependent's informer still holds objects
 * of it, until the deletion is confirmed or that informer's watch has been down for 2 minutes.
 *
 * <p>The operator's client makes the dependent's URLs. To follow a CRD that comes back with another
 * plural or scope, it has to be a {@link MappedKubernetesClient}.
 *
 * @param <R> the dependent's resource type
 * @param <P> the primary's type
 */
public class KindServedCondition<R extends HasMetadata, P extends HasMetadata>
    extends CRDPresentActivationCondition<R, P> {
  private final @Nullable DynamicRestMapper given;

  /**
   * Creates a condition that uses the mapper of the operator's {@link MappedKubernetesClient}, or
   * else one default mapper for its client.
   */
  public KindServedCondition() {
    given = null;
  }

  /**
   * Creates a condition that uses this mapper.
   *
   * @param mapper the mapper; the caller closes it
   */
  public KindServedCondition(DynamicRestMapper mapper) {
    given = requireNonNull(mapper, "mapper");
  }

  /** The verbs that the operator must have on the kind. */
  List<String> neededVerbs() {
    return List.of();
  }

  @Override
  public boolean isMet(DependentResource<R, P> dependent, P primary, Context<P> context) {
    EventSourceRetriever<P> sources = context.eventSourceRetriever();
    GroupVersionKind kind = kindOf(dependent);
    String name = "%s of %s for %s".formatted(getClass().getName(), kind, dependent.name());
    var source =
        sources.getEventSourcesFor(RestMapping.class).stream()
            .filter(registered -> registered.name().equals(name))
            .findAny()
            .orElseGet(() -> newSource(name, kind, dependent, sources));
    return ((KindEventSource<P>) sources.dynamicallyRegisterEventSource(source))
        .isMet(dependent, primary);
  }

  private KindEventSource<P> newSource(
      String name,
      GroupVersionKind kind,
      DependentResource<R, P> dependent,
      EventSourceRetriever<P> sources) {
    EventSourceContext<P> context = sources.eventSourceContextForDynamicRegistration();
    KubernetesClient client = context.getClient();
    return new KindEventSource<>(
        name,
        new FollowedKind(
            client, given != null ? given : MappedKubernetesClient.wrap(client).mapper(), kind),
        new Rights(client, neededVerbs(), () -> Namespaces.ofDependent(dependent, context)),
        sources);
  }

  private static GroupVersionKind kindOf(DependentResource<?, ?> dependent) {
    if (dependent instanceof GenericKubernetesDependentResource<?> generic) {
      return GroupVersionKind.of(
          generic.getGroupVersionKind().apiVersion(), generic.getGroupVersionKind().getKind());
    }
    return GroupVersionKind.of(dependent.resourceType());
  }
}
