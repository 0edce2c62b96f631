package dev.restmapper.josdk;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.utils.ApiVersionUtil;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.SecondaryToPrimaryMapper;
import io.javaoperatorsdk.operator.processing.event.source.filter.GenericFilter;
import io.javaoperatorsdk.operator.processing.event.source.filter.OnAddFilter;
import io.javaoperatorsdk.operator.processing.event.source.filter.OnDeleteFilter;
import io.javaoperatorsdk.operator.processing.event.source.filter.OnUpdateFilter;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns changes to secondaries into reconciles of their primaries. An object is converted to the
 * user's class only for the user's code, so by default one that does not fit harms no other.
 */
final class SecondaryEvents<R> {
  private final Function<GenericKubernetesResource, R> typed;
  private final SecondaryToPrimaryMapper<GenericKubernetesResource> toPrimaries;
  private final Consumer<ResourceID> reconcile;

  volatile @Nullable OnAddFilter<? super R> onAdd;
  volatile @Nullable OnUpdateFilter<? super R> onUpdate;
  volatile @Nullable OnDeleteFilter<? super R> onDelete;
  volatile @Nullable GenericFilter<? super R> onAny;

  SecondaryEvents(
      Function<GenericKubernetesResource, R> typed,
      SecondaryToPrimaryMapper<GenericKubernetesResource> toPrimaries,
      Consumer<ResourceID> reconcile) {
    this.typed = typed;
    this.toPrimaries = toPrimaries;
    this.reconcile = reconcile;
  }

  /** Unlike the SDK's, this accepts a reference in any version of the primary's kind. */
  static SecondaryToPrimaryMapper<GenericKubernetesResource> byOwnerReferences(
      Class<? extends HasMetadata> primaryType) {
    GroupVersionKind primary = GroupVersionKind.of(primaryType);
    boolean clusterScoped = !Namespaced.class.isAssignableFrom(primaryType);
    return object ->
        object.getMetadata().getOwnerReferences().stream()
            .filter(owner -> primary.kind().equals(owner.getKind()))
            .filter(owner -> primary.group().equals(groupOf(owner.getApiVersion())))
            .map(owner -> ResourceID.fromOwnerReference(object, owner, clusterScoped))
            .collect(toImmutableSet());
  }

  private static String groupOf(@Nullable String apiVersion) {
    return Objects.requireNonNullElse(ApiVersionUtil.trimGroupOrNull(apiVersion), "");
  }

  Set<ResourceID> primariesOf(GenericKubernetesResource object) {
    return toPrimaries.toPrimaryResourceIDs(object);
  }

  void reconcilePrimariesOf(GenericKubernetesResource object) {
    primariesOf(object).forEach(reconcile);
  }

  void added(GenericKubernetesResource object) {
    var filter = onAdd;
    if (counts(object) && (filter == null || filter.accept(typed.apply(object)))) {
      reconcilePrimariesOf(object);
    }
  }

  /** A primary that has lost the object is reconciled too. */
  void updated(GenericKubernetesResource before, GenericKubernetesResource after) {
    var filter = onUpdate;
    if (counts(after)
        && (filter == null || filter.accept(typed.apply(after), typed.apply(before)))) {
      Sets.union(primariesOf(before), primariesOf(after)).forEach(reconcile);
    }
  }

  void deleted(GenericKubernetesResource object, boolean finalStateUnknown) {
    var filter = onDelete;
    if (counts(object)
        && (filter == null || filter.accept(typed.apply(object), finalStateUnknown))) {
      reconcilePrimariesOf(object);
    }
  }

  private boolean counts(GenericKubernetesResource object) {
    var filter = onAny;
    return filter == null || filter.accept(typed.apply(object));
  }
}
