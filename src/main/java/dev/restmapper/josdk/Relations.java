package dev.restmapper.josdk;

import dev.restmapper.cache.CachedObject;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** How a {@link DynamicEventSource} finds the secondaries of a primary. */
interface Relations<P extends HasMetadata> {
  List<CachedObject> secondariesOf(P primary, SecondaryKind<P> kind);

  /** The primaries that have a secondary although the secondary does not say so. */
  default Set<ResourceID> referrersOf(ResourceID secondary) {
    return Set.of();
  }

  void forget(Predicate<ResourceID> primaryIsGone);
}
