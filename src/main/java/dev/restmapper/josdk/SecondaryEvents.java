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
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns changes to secondaries into reconciles of their primaries. */
record SecondaryEvents<R>(
    Conversion<R> conversion,
    Supplier<Filters<R>> filters,
    OwnWrites ownWrites,
    SecondaryToPrimaryMapper<GenericKubernetesResource> toPrimaries,
    Consumer<ResourceID> reconciler) {

  /** Those that the user has set on a source. */
  record Filters<R>(
      @Nullable OnAddFilter<? super R> onAdd,
      @Nullable OnUpdateFilter<? super R> onUpdate,
      @Nullable OnDeleteFilter<? super R> onDelete,
      @Nullable GenericFilter<? super R> onAny) {}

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

  void reconcilePrimariesOf(GenericKubernetesResource object) {
    toPrimaries.toPrimaryResourceIDs(object).forEach(reconciler);
  }

  void added(GenericKubernetesResource object) {
    var filter = filters.get().onAdd();
    if (counts(object) && (filter == null || filter.accept(conversion.whatFits(object)))) {
      var primaries = toPrimaries.toPrimaryResourceIDs(object);
      ownWrites.unlessOwn(null, object, () -> primaries.forEach(reconciler));
    }
  }

  /**
   * A primary that has lost the object is reconciled too. A new resource version alone is no
   * change: a server gives one to each apply of an empty list that it does not store.
   */
  void updated(GenericKubernetesResource before, GenericKubernetesResource after) {
    var filter = filters.get().onUpdate();
    if (!conversion.contentOf(before).equals(conversion.contentOf(after))
        && counts(after)
        && (filter == null
            || filter.accept(conversion.whatFits(after), conversion.whatFits(before)))) {
      var primaries =
          Sets.union(
              toPrimaries.toPrimaryResourceIDs(before), toPrimaries.toPrimaryResourceIDs(after));
      ownWrites.unlessOwn(before, after, () -> primaries.forEach(reconciler));
    }
  }

  void deleted(GenericKubernetesResource object, boolean finalStateUnknown) {
    var filter = filters.get().onDelete();
    if (counts(object)
        && (filter == null || filter.accept(conversion.whatFits(object), finalStateUnknown))) {
      reconcilePrimariesOf(object);
    }
  }

  private boolean counts(GenericKubernetesResource object) {
    var filter = filters.get().onAny();
    return filter == null || filter.accept(conversion.whatFits(object));
  }
}
