package dev.restmapper.josdk;

import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import dev.restmapper.cache.CacheStatus;
import dev.restmapper.cache.CachedObject;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Each secondary names its primaries, and the cache's index is read. Of a forbidden kind a primary
 * gets what may be read, but never less than it has seen and has not seen go.
 */
final class IndexedRelations<P extends HasMetadata> implements Relations<P> {
  /** Where each primary's last read found objects. A cache that is replaced forgets that. */
  private final Map<ResourceID, Set<String>> seenIn = new ConcurrentHashMap<>();

  @Override
  public List<CachedObject> secondariesOf(P primary, SecondaryKind<P> kind) {
    ResourceID id = ResourceID.fromResource(primary);
    List<CachedObject> found =
        kind.read(
                id,
                (feed, standing) ->
                    standing.isForbidden() ? visible(primary, kind, standing) : feed.of(primary))
            .orElse(List.of());
    seenIn.put(id, namespacesOf(found));
    return found;
  }

  private List<CachedObject> visible(P primary, SecondaryKind<P> kind, Standing standing) {
    KindFeed feed = kind.feed();
    List<CachedObject> known = feed.lastKnownOf(primary);
    Set<String> seen = seenIn.getOrDefault(ResourceID.fromResource(primary), Set.of());
    Set<String> needed = Sets.union(Sets.filter(seen, feed::covers), namespacesOf(known));
    CacheStatus status = feed.status();
    if (kind.isRefusalConfirmed(standing) && status.namespaces().containsAll(needed)) {
      return known;
    }
    throw kind.cannotTell(status.reason());
  }

  /** A cluster-scoped object counts as being in the empty one. */
  private static Set<String> namespacesOf(List<CachedObject> objects) {
    return objects.stream().map(o -> nullToEmpty(o.namespace())).collect(toImmutableSet());
  }

  @Override
  public void forget(Predicate<ResourceID> primaryIsGone) {
    seenIn.keySet().removeIf(primaryIsGone);
  }
}
