package dev.restmapper.mapping;

import com.google.common.collect.ImmutableSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The group versions that could not be read, and which misses they turn into "not known". */
final class Outages {
  private final ImmutableSet<String> groupVersions;
  private final Map<String, Set<String>> versionsByGroup = new LinkedHashMap<>();

  Outages(Collection<String> groupVersions) {
    this.groupVersions = ImmutableSet.copyOf(groupVersions);
    for (String groupVersion : this.groupVersions) {
      versionsByGroup
          .computeIfAbsent(Names.groupOf(groupVersion), g -> new LinkedHashSet<>())
          .add(Names.versionOf(groupVersion));
    }
  }

  Set<String> groupVersions() {
    return groupVersions;
  }

  /** Throws if this version of the group, or any for a wildcard version, is unavailable. */
  void check(String group, String version, Object query) {
    for (String down : versionsByGroup.getOrDefault(group, Set.of())) {
      if (Names.isAnyVersion(version) || down.equals(version)) {
        throw new DiscoveryUnavailableException(
            "Cannot tell whether "
                + Names.quote(query)
                + " is served: discovery of "
                + Names.apiVersion(group, down)
                + " is unavailable",
            null);
      }
    }
  }

  /** Throws if a group that starts with {@code prefix} is unavailable. */
  void checkPrefix(String prefix, Object query) {
    for (String group : versionsByGroup.keySet()) {
      if (group.startsWith(prefix)) {
        check(group, "", query);
      }
    }
  }
}
