package dev.restmapper.josdk;

import dev.restmapper.cache.CacheState;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Set;

/**
 * How a kind of secondaries stands once there is nothing to wait for. A change to any part of this
 * is a reason to reconcile.
 *
 * @param versions those that are served; none if the kind is absent
 * @param readable the namespaces that may be read, if others may not
 */
record Standing(List<RestMapping> versions, CacheState state, Set<String> readable) {
  static final Standing ABSENT = new Standing(List.of(), CacheState.ABSENT, Set.of());

  static boolean isSettled(CacheState state) {
    return switch (state) {
      case SYNCED, ABSENT, DENIED, PARTIAL, UNSUPPORTED -> true;
      case UNWATCHED, SYNCING, STALLED -> false;
    };
  }

  boolean isForbidden() {
    return state == CacheState.DENIED || state == CacheState.PARTIAL;
  }
}
