package dev.restmapper.josdk;

import dev.restmapper.cache.CachedObject;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.SecondaryToPrimaryMapper;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** How a {@link DynamicEventSource} finds the secondaries of a primary. */
interface Relations<P extends HasMetadata> {
  List<CachedObject> secondariesOf(P primary, SecondaryKind<P> kind);

  /** Those that are to hear of a change, given the source's {@code secondaryToPrimary}. */
  default Set<ResourceID> primariesOf(
      GenericKubernetesResource secondary,
      SecondaryToPrimaryMapper<GenericKubernetesResource> toPrimaries) {
    return toPrimaries.toPrimaryResourceIDs(secondary);
  }

  void forget(Predicate<ResourceID> primaryIsGone);
}
