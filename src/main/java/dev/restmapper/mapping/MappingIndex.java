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

/**
 * The hash tables behind a snapshot. Their lists are in discovery order, and are not to be changed.
 */
final class MappingIndex {
  /** The tables of one group. Kinds map to one resource for each version. */
  private static final class Group {
    final int position;
    final Map<String, Map<String, RestMapping>> byVersion = new HashMap<>(4);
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
  private final Map<String, List<RestMapping>> byName;
  private final Map<String, List<RestMapping>> byShortName = new HashMap<>();
  private final Map<String, List<RestMapping>> byCategory = new HashMap<>();

  MappingIndex(List<RestMapping> inDiscoveryOrder) {
    byGvk = Maps.newHashMapWithExpectedSize(inDiscoveryOrder.size());
    byName = Maps.newHashMapWithExpectedSize(inDiscoveryOrder.size());
    ImmutableList.Builder<RestMapping> distinct =
        ImmutableList.builderWithExpectedSize(inDiscoveryOrder.size());
    for (RestMapping mapping : inDiscoveryOrder) {
      Group group = groups.computeIfAbsent(mapping.gvk().group(), name -> new Group(groups.size()));
      String plural = Names.lower(mapping.gvr().resource());
      RestMapping twin = withResource(group.byName.getOrDefault(plural, List.of()), mapping.gvr());
      if (twin == null) {
        distinct.add(mapping);
        addNames(group, plural, mapping);
        addKind(group, mapping);
      } else {
        checkArgument(twin.equals(mapping), "Two different mappings for %s", mapping.gvr());
      }
    }
    mappings = distinct.build();
    byCategory.replaceAll((name, members) -> oneForEachResource(members));
  }

  private void addNames(Group group, String plural, RestMapping mapping) {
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

  private void addKind(Group group, RestMapping mapping) {
    GroupVersionKind gvk = mapping.gvk();
    RestMapping rival = byGvk.putIfAbsent(gvk, mapping);
    if (rival == null) {
      add(group.byKind, gvk.kind(), mapping);
    } else if (mapping.verbs().size() > rival.verbs().size()) {
      byGvk.put(gvk, mapping);
      List<RestMapping> versions = new ArrayList<>(versionsOf(gvk.group(), gvk.kind()));
      versions.set(versions.indexOf(rival), mapping);
      group.byKind.put(gvk.kind(), versions);
    } else {
      return;
    }
    group
        .byVersion
        .computeIfAbsent(
            gvk.version(),
            version -> byApiVersion.computeIfAbsent(gvk.apiVersion(), key -> new HashMap<>()))
        .put(gvk.kind(), mapping);
  }

  /** Most lists hold one or two mappings, which List.of keeps without an array. */
  private static void add(Map<String, List<RestMapping>> table, String key, RestMapping mapping) {
    List<RestMapping> list = table.get(key);
    if (list == null) {
      table.put(key, List.of(mapping));
    } else if (list.size() == 1) {
      table.put(key, List.of(list.get(0), mapping));
    } else {
      List<RestMapping> longer = list.size() == 2 ? new ArrayList<>(list) : list;
      longer.add(mapping);
      table.put(key, longer);
    }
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
    return withResource(named(gvr.group(), Names.lower(gvr.resource())), gvr);
  }

  private static @Nullable RestMapping withResource(
      List<RestMapping> candidates, GroupVersionResource gvr) {
    for (RestMapping mapping : candidates) {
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
