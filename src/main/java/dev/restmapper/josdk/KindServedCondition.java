package dev.restmapper.josdk;

import static java.util.Objects.requireNonNull;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.dependent.DependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.GenericKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.workflow.CRDPresentActivationCondition;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An activation condition for a dependent whose kind may not be installed. It needs no rights on
 * CRDs, and works for typed and generic dependents. When the kind comes or goes, every primary is
 * reconciled again.
 *
 * <pre>{@code
 * @Dependent(type = MonitorDependent.class, activationCondition = KindServedCondition.class)
 * }</pre>
 *
 * <p>A check costs what {@link DynamicRestMapper#find} costs. During an outage it throws {@link
 * DiscoveryUnavailableException}, so the reconcile is retried: "not met" would make the SDK delete
 * whatever depends on this dependent.
 *
 * @param <R> the dependent's resource type
 * @param <P> the primary's type
 */
public class KindServedCondition<R extends HasMetadata, P extends HasMetadata>
    extends CRDPresentActivationCondition<R, P> {
  /** For operators on a stock client. Each mapper's threads end when its client closes. */
  private static final IdentityHashMap<HttpClient, DynamicRestMapper> SHARED =
      new IdentityHashMap<>();

  private final @Nullable DynamicRestMapper given;
  private final DependentInformers informers = new DependentInformers();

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

  @Override
  public boolean isMet(DependentResource<R, P> dependent, P primary, Context<P> context) {
    DynamicRestMapper mapper = given != null ? given : mapperOf(context.getClient());
    GroupVersionKind kind = kindOf(dependent);
    context
        .eventSourceRetriever()
        .dynamicallyRegisterEventSource(
            new KindEventSource<>(mapper, kind, context.getPrimaryCache()));
    return informers.follow(dependent, context, () -> mapper.find(kind));
  }

  private static GroupVersionKind kindOf(DependentResource<?, ?> dependent) {
    if (dependent instanceof GenericKubernetesDependentResource<?> generic) {
      return GroupVersionKind.of(
          generic.getGroupVersionKind().apiVersion(), generic.getGroupVersionKind().getKind());
    }
    return GroupVersionKind.of(dependent.resourceType());
  }

  private static DynamicRestMapper mapperOf(KubernetesClient client) {
    try {
      // The client may be a framework's proxy for a wrapped one.
      return client.adapt(MappedKubernetesClient.class).mapper();
    } catch (IllegalStateException notWrapped) {
      synchronized (SHARED) {
        SHARED.keySet().removeIf(HttpClient::isClosed);
        return SHARED.computeIfAbsent(
            client.getHttpClient(), http -> DynamicRestMapper.create(client));
      }
    }
  }
}
