package dev.restmapper.cache;

import static com.google.common.base.Strings.nullToEmpty;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The whole cluster, or some namespaces. A null scope is the whole cluster. One thread at a time
 * may change it, and any may ask it.
 */
final class Coverage {
  private final Set<String> namespaces = ConcurrentHashMap.newKeySet();
  private volatile boolean everything;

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
    // In this order, because add sets the flag before it clears the namespaces.
    return namespaces.contains(nullToEmpty(object.namespace())) || everything;
  }
}
