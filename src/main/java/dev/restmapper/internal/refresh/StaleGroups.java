package dev.restmapper.internal.refresh;

import com.google.common.collect.Maps;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The groups that have been invalidated, each with the number of the first read that may answer for
 * it. Reads are numbered from 1, so 0 means that a group may answer as it is.
 *
 * @param everyGroup the first read that may answer for any group, after a reset
 */
public record StaleGroups(long everyGroup, Map<String, Long> byGroup) {
  static final StaleGroups NONE = new StaleGroups(0, Map.of());

  /** Past this many groups all count as stale, so that the map cannot grow without bound. */
  static final int MAX_GROUPS = 1024;

  static StaleGroups all(long firstUsableRead) {
    return new StaleGroups(firstUsableRead, Map.of());
  }

  StaleGroups with(String group, long firstUsableRead) {
    if (firstUsableRead(group) == firstUsableRead) {
      return this;
    }
    if (byGroup.size() >= MAX_GROUPS) {
      return all(firstUsableRead);
    }
    Map<String, Long> more = new HashMap<>(byGroup);
    more.put(group, firstUsableRead);
    return new StaleGroups(everyGroup, more);
  }

  /** What is still stale after a read: what came later, and the groups that it left undecided. */
  StaleGroups after(long read, Set<String> undecided) {
    Map<String, Long> left = new HashMap<>(Maps.filterValues(byGroup, first -> first > read));
    undecided.stream().filter(this::includes).forEach(group -> left.putIfAbsent(group, read));
    return new StaleGroups(everyGroup > read ? everyGroup : 0, left);
  }

  public boolean isEmpty() {
    return everyGroup == 0 && byGroup.isEmpty();
  }

  /** Whether it has the group of a mapping, a kind or a resource, or a group of that name. */
  public boolean includesGroupOf(Object hit) {
    if (hit instanceof RestMapping mapping) {
      return includes(mapping.gvk().group());
    }
    if (hit instanceof GroupVersionKind gvk) {
      return includes(gvk.group());
    }
    return includes(hit instanceof GroupVersionResource gvr ? gvr.group() : (String) hit);
  }

  public boolean includes(String group) {
    return firstUsableRead(group) > 0;
  }

  private long firstUsableRead(String group) {
    return Math.max(everyGroup, byGroup.getOrDefault(group, 0L));
  }

  long firstUsableRead(ReadScope scope) {
    long first = everyGroup;
    for (String group : scope.prefixes().isEmpty() ? scope.groups() : byGroup.keySet()) {
      first = scope.includes(group) ? Math.max(first, firstUsableRead(group)) : first;
    }
    return first;
  }

  ReadScope scope() {
    return everyGroup > 0 ? ReadScope.ALL : ReadScope.groups(byGroup.keySet());
  }
}
