package dev.restmapper.cache;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The whole cluster, or some namespaces. A null scope is the whole cluster. Not thread-safe. */
final class Coverage {
  private final Set<String> namespaces = new HashSet<>();
  private boolean everything;

  void add(@Nullable String scope) {
    if (scope == null) {
      everything = true;
      namespaces.clear();
    } else {
      namespaces.add(scope);
    }
  }

  /** Removing the whole cluster leaves the namespaces that were added after it. */
  void remove(@Nullable String scope) {
    if (scope == null) {
      everything = false;
    } else {
      namespaces.remove(scope);
    }
  }

  void clear() {
    everything = false;
    namespaces.clear();
  }

  boolean covers(CachedObject object) {
    return everything || namespaces.contains(object.namespace());
  }
}
