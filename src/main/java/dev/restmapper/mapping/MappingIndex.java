package dev.restmapper.mapping;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The hash tables behind a snapshot. Every list in them is immutable and in discovery order. */
final class MappingIndex {
  /** The tables of one group. Kinds map to one resource for each version. */
  private static final class Group {
    final int position;
    final Map<String, List<RestMapping>> byKind = new HashMap<>();
    final Map<String, List<RestMapping>> byName = new HashMap<>();
    final Map<String, RestMapping> byShortName = new HashMap<>();

    Group(int position) {
      this.position = position;
    }
  }

  private final ImmutableList<RestMapping> mappings;
  private final Map<GroupVersionKind, RestMapping> byGvk;
  private final Map<String, Map<String, RestMapping>> byApiVersion = new HashMap<>();
  private final Map<String, Group> groups = new HashMap<>();
  private final Map<String, List<RestMapping>> byName = new HashMap<>();
  private final Map<String, List<RestMapping>> byShortName = new HashMap<>();
  private final Map<String, List<RestMapping>> byCategory = new HashMap<>();

  MappingIndex(List<RestMapping> inDiscoveryOrder) {
    byGvk = Maps.newHashMapWithExpectedSize(inDiscoveryOrder.size());
    ImmutableList.Builder<RestMapping> distinct = ImmutableList.builder();
    for (RestMapping mapping : inDiscoveryOrder) {
      RestMapping twin = exact(mapping.gvr());
      if (twin == null) {
        distinct.add(mapping);
        addNames(mapping);
        byGvk.merge(mapping.gvk(), mapping, (a, b) -> b.verbs().size() > a.verbs().size() ? b : a);
      } else {
        checkArgument(twin.equals(mapping), "Two different mappings for %s", mapping.gvr());
      }
    }
    mappings = distinct.build();
    mappings.forEach(this::addKind);
    byCategory.replaceAll((name, members) -> oneForEachResource(members));
    freeze(byName);
    freeze(byShortName);
    for (Group group : groups.values()) {
      freeze(group.byKind);
      freeze(group.byName);
    }
  }

  private void addNames(RestMapping mapping) {
    Group group = groups.computeIfAbsent(mapping.gvk().group(), name -> new Group(groups.size()));
    String plural = Names.lower(mapping.gvr().resource());
    String singular = Names.lower(mapping.singular());
    add(byName, plural, mapping);
    add(group.byName, plural, mapping);
    if (!singular.equals(plural)) {
      add(byName, singular, mapping);
      add(group.byName, singular, mapping);
    }
    for (String shortName : mapping.shortNames()) {
      add(byShortName, shortName, mapping);
      group.byShortName.putIfAbsent(shortName, mapping);
    }
    for (String category : mapping.categories()) {
      add(byCategory, category, mapping);
    }
  }

  private void addKind(RestMapping mapping) {
    GroupVersionKind gvk = mapping.gvk();
    if (mapping.equals(byGvk.get(gvk))) {
      add(requireNonNull(groups.get(gvk.group())).byKind, gvk.kind(), mapping);
      byApiVersion
          .computeIfAbsent(gvk.apiVersion(), key -> new HashMap<>())
          .put(gvk.kind(), mapping);
    }
  }

  private static void add(Map<String, List<RestMapping>> table, String key, RestMapping mapping) {
    table.computeIfAbsent(key, unused -> new ArrayList<>(2)).add(mapping);
  }

  private static void freeze(Map<String, List<RestMapping>> table) {
    table.replaceAll((key, list) -> List.copyOf(list));
  }

  /** Keeps the first version of each resource. */
  static List<RestMapping> oneForEachResource(List<RestMapping> mappings) {
    Set<List<String>> seen = new HashSet<>();
    return mappings.stream()
        .filter(m -> seen.add(List.of(m.gvr().group(), m.gvr().resource())))
        .toList();
  }

  List<RestMapping> mappings() {
    return mappings;
  }

  @Nullable RestMapping exact(GroupVersionKind gvk) {
    return byGvk.get(gvk);
  }

  @Nullable RestMapping exact(String apiVersion, String kind) {
    Map<String, RestMapping> kinds = byApiVersion.get(apiVersion);
    return kinds == null ? null : kinds.get(kind);
  }

  @Nullable RestMapping exact(GroupVersionResource gvr) {
    for (RestMapping mapping : named(gvr.group(), Names.lower(gvr.resource()))) {
      if (mapping.gvr().equals(gvr)) {
        return mapping;
      }
    }
    return null;
  }

  List<RestMapping> versionsOf(String group, String kind) {
    Group tables = groups.get(group);
    return tables == null ? List.of() : tables.byKind.getOrDefault(kind, List.of());
  }

  /** The resources of any group with this lower-case plural or singular. */
  List<RestMapping> named(String name) {
    return byName.getOrDefault(name, List.of());
  }

  List<RestMapping> named(String group, String name) {
    Group tables = groups.get(group);
    return tables == null ? List.of() : tables.byName.getOrDefault(name, List.of());
  }

  List<RestMapping> shortNamed(String shortName) {
    return byShortName.getOrDefault(shortName, List.of());
  }

  @Nullable RestMapping shortNamed(String group, String shortName) {
    Group tables = groups.get(group);
    return tables == null ? null : tables.byShortName.get(shortName);
  }

  List<RestMapping> category(String name) {
    return byCategory.getOrDefault(name, List.of());
  }

  /** Where a mapping's group comes in discovery order. */
  int groupPosition(RestMapping mapping) {
    return requireNonNull(groups.get(mapping.gvk().group())).position;
  }
}
