package dev.restmapper.internal.discovery;

import com.google.common.base.Splitter;
import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.wire.GroupVersion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The groups that could hold the answer to a lookup, or that a read has to cover.
 *
 * @param groups groups by their exact names
 * @param prefixes groups by the start of their names; the empty prefix means every group
 * @param named the group versions and groups that a lookup names. The document of the first is the
 *     one that can prove the lookup's miss
 */
public record ReadScope(Set<String> groups, Set<String> prefixes, List<GroupVersion> named) {
  public static final ReadScope NONE = groups(Set.of());
  public static final ReadScope ALL = new ReadScope(Set.of(), Set.of(""), List.of());

  /** Stands for the root documents, where a lookup names no group. */
  private static final GroupVersion NO_GROUP = new GroupVersion("", "");

  public static ReadScope groups(Collection<String> groups) {
    return new ReadScope(Set.copyOf(groups), Set.of(), List.of());
  }

  /** The scope of an exact lookup, in any of these versions or, with none, in any version. */
  public static ReadScope group(String group, String... versions) {
    List<GroupVersion> named = new ArrayList<>(versions.length + 1);
    if (versions.length != 1) {
      named.add(new GroupVersion(group, ""));
    }
    for (String version : versions) {
      named.add(named(group, version));
    }
    return new ReadScope(Set.of(group), Set.of(), named);
  }

  /** The scope of a partial lookup, where an empty group is a wildcard. */
  public static ReadScope partial(String group, String version) {
    return group.isEmpty()
        ? ALL
        : new ReadScope(Set.of(), Set.of(group), List.of(named(group, version)));
  }

  private static GroupVersion named(String group, String version) {
    return new GroupVersion(group, version.equals("__internal") ? "" : version);
  }

  /** The scope of a kubectl-style name, under both of its readings, the likelier one first. */
  public static ReadScope typedName(String name) {
    List<String> parts = Splitter.on('.').limit(3).splitToList(name);
    if (parts.size() == 1) {
      return ALL;
    }
    ReadScope unversioned = partial(name.substring(name.indexOf('.') + 1), "");
    if (parts.size() == 2) {
      return unversioned;
    }
    ReadScope versioned = partial(parts.get(2), parts.get(1));
    return union(
        parts.get(1).matches("v\\d.*")
            ? List.of(versioned, unversioned)
            : List.of(unversioned, versioned));
  }

  public static ReadScope union(Iterable<ReadScope> scopes) {
    Set<String> groups = new HashSet<>();
    Set<String> prefixes = new HashSet<>();
    Set<GroupVersion> named = new LinkedHashSet<>();
    for (ReadScope scope : scopes) {
      groups.addAll(scope.groups);
      prefixes.addAll(scope.prefixes);
      named.addAll(scope.named);
    }
    return new ReadScope(groups, prefixes, List.copyOf(named));
  }

  /**
   * What a read has to cover for a miss here. A group that is named exactly is left to its proof.
   */
  public ReadScope beforeProof() {
    return new ReadScope(Set.of(), prefixes, named);
  }

  public boolean isAll() {
    return prefixes.contains("");
  }

  /** Whether it names its groups, so that their own documents can tell all that it holds. */
  boolean isExact() {
    return prefixes.isEmpty();
  }

  public boolean includes(String group) {
    return groups.contains(group)
        || (!prefixes.isEmpty() && prefixes.stream().anyMatch(group::startsWith));
  }

  /** The document that a miss in this scope asks for. */
  public GroupVersion proof() {
    return named.isEmpty() ? NO_GROUP : named.get(0);
  }

  /** One line for a log, whatever names the user gave. */
  @Override
  public String toString() {
    String names =
        Stream.of(groups.stream(), prefixes.stream(), named.stream().map(GroupVersion::group))
            .flatMap(some -> some)
            .distinct()
            .limit(20)
            .map(name -> name.isEmpty() ? "core" : name)
            .toList()
            .toString();
    return isAll() ? "every group" : Text.oneLine(names);
  }
}
