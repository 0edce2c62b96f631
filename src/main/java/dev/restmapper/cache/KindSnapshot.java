package dev.restmapper.cache;

import dev.restmapper.mapping.RestMapping;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a kind shows to those who do not take its lock.
 *
 * @param following the mapper's mapping that the kind has taken into account; null for none
 * @param lastUpToDate when it was last SYNCED or PARTIAL before now
 */
record KindSnapshot(
    CacheStatus status, @Nullable RestMapping following, @Nullable Instant lastUpToDate) {

  /**
   * Returns the next one.
   *
   * @param asOf when the kind was last up to date, should this change end that
   */
  KindSnapshot then(CacheStatus next, @Nullable RestMapping mapping, Instant asOf) {
    return new KindSnapshot(next, mapping, isUpToDate() ? asOf : lastUpToDate);
  }

  /** The same, for a store that is about to be emptied, and must answer no read meanwhile. */
  KindSnapshot answeringNothing() {
    return new KindSnapshot(status, null, lastUpToDate);
  }

  boolean isUpToDate() {
    return status.state() == CacheState.SYNCED || status.state() == CacheState.PARTIAL;
  }

  /** Whether a namespace, or the whole kind for null, has a synced watch. */
  boolean covers(@Nullable String namespace) {
    return namespace == null
        ? status.state() == CacheState.SYNCED
        : status.isClusterWide() || status.namespaces().contains(namespace);
  }
}
