package dev.restmapper;

import com.google.common.collect.ImmutableList;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The difference between two snapshots. A mapping's identity is its {@code gvr()}, so a new plural
 * is a removal and an addition, while a new scope is a change.
 */
public final class MappingChange {
  private final DiscoverySnapshot before;
  private final DiscoverySnapshot after;
  private final List<RestMapping> added;
  private final List<RestMapping> removed;
  private final List<RestMapping> changed;

  MappingChange(DiscoverySnapshot before, DiscoverySnapshot after) {
    this.before = before;
    this.after = after;
    Map<GroupVersionResource, RestMapping> old = new LinkedHashMap<>();
    before.mappings().forEach(mapping -> old.put(mapping.gvr(), mapping));
    ImmutableList.Builder<RestMapping> newOnes = ImmutableList.builder();
    ImmutableList.Builder<RestMapping> changedOnes = ImmutableList.builder();
    for (RestMapping mapping : after.mappings()) {
      RestMapping was = old.remove(mapping.gvr());
      if (was == null) {
        newOnes.add(mapping);
      } else if (!was.equals(mapping) || becamePreferred(mapping)) {
        changedOnes.add(mapping);
      }
    }
    added = newOnes.build();
    changed = changedOnes.build();
    removed = List.copyOf(old.values());
  }

  /** Whether the versions of its kind were put in another order, with it now first. */
  private boolean becamePreferred(RestMapping mapping) {
    GroupKind kind = mapping.gvk().groupKind();
    if (!after.mappingFor(kind).equals(mapping)) {
      return false;
    }
    GroupVersionKind former = before.mappingFor(kind).gvk();
    return !former.equals(mapping.gvk())
        && after.mappingsFor(kind).stream().anyMatch(other -> other.gvk().equals(former));
  }

  /** {@return the mappings that only {@link #after()} has} */
  public List<RestMapping> added() {
    return added;
  }

  /** {@return the mappings that only {@link #before()} has} */
  public List<RestMapping> removed() {
    return removed;
  }

  /**
   * {@return the new values of the mappings that differ, or have overtaken their kind's preferred
   * version}
   */
  public List<RestMapping> changed() {
    return changed;
  }

  /** {@return the {@code after()} of this listener's last event; empty in its first} */
  public DiscoverySnapshot before() {
    return before;
  }

  /** {@return the snapshot with the change made} */
  public DiscoverySnapshot after() {
    return after;
  }

  boolean isEmpty() {
    return added.isEmpty() && removed.isEmpty() && changed.isEmpty();
  }

  @Override
  public String toString() {
    return "MappingChange[added=" + added + ", removed=" + removed + ", changed=" + changed + "]";
  }
}
