package dev.restmapper.josdk;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.cache.CachedObject;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.PrimaryToSecondaryMapper;
import io.javaoperatorsdk.operator.processing.event.source.SecondaryToPrimaryMapper;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Each primary names its secondaries. What it named in its last read decides who hears of one. */
final class NamedRelations<P extends HasMetadata> implements Relations<P> {
  private static final Logger log = LoggerFactory.getLogger(DynamicEventSource.class);

  private final PrimaryToSecondaryMapper<P> toSecondaries;

  @GuardedBy("this")
  private final SetMultimap<ResourceID, ResourceID> named = HashMultimap.create();

  @GuardedBy("this")
  private final SetMultimap<ResourceID, ResourceID> referrers = HashMultimap.create();

  NamedRelations(PrimaryToSecondaryMapper<P> toSecondaries) {
    this.toSecondaries = toSecondaries;
  }

  @Override
  public List<CachedObject> secondariesOf(P primary, SecondaryKind<P> kind) {
    ResourceID id = ResourceID.fromResource(primary);
    Set<ResourceID> secondaries = Set.copyOf(toSecondaries.toSecondaryResourceIDs(primary));
    // This comes first, so that a change after the read is not missed.
    replace(id, secondaries);
    return secondaries.stream()
        .flatMap(one -> kind.get(id, one.getNamespace().orElse(null), one.getName()).stream())
        .toList();
  }

  private synchronized void replace(ResourceID primary, Set<ResourceID> secondaries) {
    for (ResourceID former : named.replaceValues(primary, secondaries)) {
      referrers.remove(former, primary);
    }
    for (ResourceID secondary : secondaries) {
      referrers.put(secondary, primary);
    }
  }

  @Override
  public Set<ResourceID> primariesOf(
      GenericKubernetesResource secondary,
      SecondaryToPrimaryMapper<GenericKubernetesResource> toPrimaries) {
    ResourceID id = ResourceID.fromResource(secondary);
    try {
      return Sets.union(referrersOf(id), toPrimaries.toPrimaryResourceIDs(secondary));
    } catch (RuntimeException e) {
      log.warn("secondaryToPrimary failed for {}; only those that name it hear of it", id, e);
      return referrersOf(id);
    }
  }

  private synchronized Set<ResourceID> referrersOf(ResourceID secondary) {
    return Set.copyOf(referrers.get(secondary));
  }

  @Override
  public synchronized void forget(Predicate<ResourceID> primaryIsGone) {
    named.keySet().stream().filter(primaryIsGone).toList().forEach(id -> replace(id, Set.of()));
  }
}
