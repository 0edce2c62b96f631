package dev.restmapper.cache;

import com.google.common.primitives.Longs;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A state of one object that a caller waits for the cache to reach or pass.
 *
 * @param resourceVersion null for an object that the kind's selectors leave out
 */
record AwaitedWrite(@Nullable String namespace, String name, @Nullable String resourceVersion) {
  /** An API server's versions are numbers that grow. An extension server's may be any text. */
  boolean isOrdered() {
    return resourceVersion != null && Longs.tryParse(resourceVersion) != null;
  }

  boolean isSeen(ScopeWatch watch, ObjectIndex objects) {
    Optional<String> stored = objects.get(namespace, name).map(CachedObject::resourceVersion);
    return stored.equals(Optional.ofNullable(resourceVersion))
        || (isOrdered() && watch.hasReached(Long.parseLong(resourceVersion)));
  }
}
