package dev.restmapper.internal.refresh;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The kinds that users want to hear of soon after they come. */
final class ExpectedKinds {
  private final Map<Object, GroupVersionKind> kinds = new HashMap<>();

  void add(Object key, GroupVersionKind kind) {
    kinds.put(key, kind);
  }

  void remove(Object key) {
    kinds.remove(key);
  }

  Set<String> groupsMissingFrom(DiscoverySnapshot snapshot) {
    return kinds.values().stream()
        .filter(kind -> lacks(snapshot, kind))
        .map(GroupVersionKind::group)
        .collect(toImmutableSet());
  }

  private static boolean lacks(DiscoverySnapshot snapshot, GroupVersionKind kind) {
    try {
      return snapshot.find(kind).isEmpty();
    } catch (DiscoveryUnavailableException unknown) {
      return true;
    }
  }
}
