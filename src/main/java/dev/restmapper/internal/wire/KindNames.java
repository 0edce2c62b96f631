package dev.restmapper.internal.wire;

import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import java.util.List;

/**
 * Refuses, with an {@link IllegalArgumentException}, the names that a lookup would refuse. The
 * rules are not public, so they are reached through a lookup in an empty snapshot.
 */
public final class KindNames {
  private static final DiscoverySnapshot EMPTY = DiscoverySnapshot.of(List.of());

  private KindNames() {}

  public static GroupKind check(GroupKind kind) {
    EMPTY.find(kind);
    return kind;
  }

  public static GroupVersionKind check(GroupVersionKind kind) {
    EMPTY.find(kind);
    return kind;
  }
}
