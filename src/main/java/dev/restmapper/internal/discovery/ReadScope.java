package dev.restmapper.internal.discovery;

import com.google.common.base.Splitter;
import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import dev.restmapper.internal.wire.GroupVersion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * What a read has to cover. Aggregated discovery needs only to know which root documents; legacy
 * discovery saves a request for each group version outside the scope.
 *
 * @param groups groups by their exact names
 * @param prefixes groups by the start of their names
 * @param versions group versions to ask for by name where no root document lists them
 */
public record ReadScope(
    Breadth breadth, Set<String> groups, Set<String> prefixes, Set<String> versions) {
  /** What is covered besides the named groups. Each value includes those before it. */
  public enum Breadth {
    NONE,
    GROUP_LIST,
    /** The listed group versions for which no mapping is known. */
    UNKNOWN_VERSIONS,
    ALL
  }

  public static final ReadScope NONE = of(Breadth.NONE);
  public static final ReadScope GROUP_LIST = of(Breadth.GROUP_LIST);
  public static final ReadScope UNKNOWN_VERSIONS = of(Breadth.UNKNOWN_VERSIONS);
  public static final ReadScope ALL = of(Breadth.ALL);

  /** Past this many names a scope becomes ALL, so that it cannot grow without bound. */
  public static final int MOST_NAMES = 1024;

  private static ReadScope of(Breadth breadth) {
    return new ReadScope(breadth, Set.of(), Set.of(), Set.of());
  }

  public static ReadScope groups(Collection<String> groups) {
    return new ReadScope(Breadth.NONE, Set.copyOf(groups), Set.of(), Set.of());
  }

  public static ReadScope group(String group, String... versions) {
    Set<String> named = Set.of();
    for (String version : versions) {
      named = union(named, Set.of(group + "/" + version));
    }
    return new ReadScope(Breadth.NONE, Set.of(group), Set.of(), named);
  }

  /** The scope of a partial lookup, where an empty group is a wildcard. */
  public static ReadScope partial(String group, String version) {
    return group.isEmpty()
        ? ALL
        : new ReadScope(Breadth.NONE, Set.of(), Set.of(group), Set.of(group + "/" + version));
  }

  /** The scope of a kubectl-style name, under both of its readings. */
  public static ReadScope typedName(String name) {
    List<String> parts = Splitter.on('.').limit(3).splitToList(name);
    if (parts.size() == 1) {
      return ALL;
    }
    ReadScope unversioned = partial(name.substring(name.indexOf('.') + 1), "");
    return parts.size() == 2 ? unversioned : unversioned.plus(partial(parts.get(2), parts.get(1)));
  }

  public ReadScope plus(ReadScope other) {
    if (breadth.compareTo(other.breadth) >= 0
        && groups.containsAll(other.groups)
        && prefixes.containsAll(other.prefixes)
        && versions.containsAll(other.versions)) {
      return this;
    }
    ReadScope sum =
        new ReadScope(
            Comparators.max(breadth, other.breadth),
            union(groups, other.groups),
            union(prefixes, other.prefixes),
            union(versions, other.versions));
    return sum.groups.size() + sum.prefixes.size() + sum.versions.size() > MOST_NAMES ? ALL : sum;
  }

  /** Adds the groups of another scope, in space bounded by the groups that the server has. */
  public ReadScope plusKnown(ReadScope other, Set<String> knownGroups) {
    if (breadth == Breadth.ALL || other.breadth == Breadth.ALL) {
      return ALL;
    }
    ReadScope sum = breadth == Breadth.UNKNOWN_VERSIONS ? this : plus(UNKNOWN_VERSIONS);
    for (String group : other.prefixes.isEmpty() ? other.groups : knownGroups) {
      if (!sum.groups.contains(group) && knownGroups.contains(group) && other.includes(group)) {
        sum = sum.plus(group(group));
      }
    }
    return sum;
  }

  private static Set<String> union(Set<String> a, Set<String> b) {
    return a.isEmpty() ? b : Sets.union(a, b).immutableCopy();
  }

  public boolean includes(String group) {
    return breadth == Breadth.ALL
        || groups.contains(group)
        || prefixes.stream().anyMatch(group::startsWith);
  }

  boolean includesUnknownVersions() {
    return breadth.compareTo(Breadth.UNKNOWN_VERSIONS) >= 0;
  }

  boolean needsGroupList() {
    return breadth != Breadth.NONE
        || !prefixes.isEmpty()
        || groups.stream().anyMatch(group -> !group.isEmpty());
  }

  List<GroupVersion> namedVersions() {
    List<GroupVersion> named = new ArrayList<>();
    for (String name : versions) {
      int slash = name.lastIndexOf('/');
      GroupVersion safe = GroupVersion.of(name.substring(0, slash), name.substring(slash + 1));
      if (safe != null) {
        named.add(safe);
      }
    }
    return named;
  }
}
