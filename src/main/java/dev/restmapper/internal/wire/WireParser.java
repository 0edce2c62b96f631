package dev.restmapper.internal.wire;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns wire documents into mappings. One parser serves one document, and shares its strings. */
public final class WireParser {
  // With JsonBodies' limits, these keep what is built from one document within a 256 MiB heap.
  private static final int MAX_VERSIONS = 20_000;
  private static final int MAX_RESOURCES = 100_000;
  private static final int MAX_NAMES = 400_000;

  private final String source;
  private int versions;
  private int resources;
  private int names;
  private final Map<String, String> strings = new HashMap<>();
  private final Map<List<@Nullable String>, ImmutableSet<String>> sets = new HashMap<>();
  private @Nullable List<@Nullable String> lastVerbNames;
  private ImmutableSet<String> lastVerbs = ImmutableSet.of();

  /** Creates a parser for one document; {@code source} is its path or another name for errors. */
  public WireParser(String source) {
    this.source = source;
  }

  /** The group versions of an aggregated root, in order. */
  public Map<GroupVersion, Contents> aggregated(Wire.Root root, boolean core) {
    Map<GroupVersion, Contents> listed = new LinkedHashMap<>();
    for (Wire.Group group : present(root.items())) {
      String name = group.metadata() == null ? "" : nullToEmpty(group.metadata().name());
      // Names repeat across the versions of a group, and seldom across groups.
      strings.clear();
      for (Wire.Version version : present(group.versions())) {
        GroupVersion where = groupVersion(name, version.version());
        if (where != null && name.isEmpty() == core) {
          listed.putIfAbsent(where, aggregated(where, version));
        }
      }
    }
    return listed;
  }

  private Contents aggregated(GroupVersion where, Wire.Version version) {
    return "Stale".equals(version.freshness())
        ? Contents.failed(
            new ReadFailure("the server cannot reach its APIService, and lists it as Stale"))
        : resources(where, version);
  }

  /** What an aggregated group version lists, however fresh that is. */
  Contents resources(GroupVersion where, Wire.Version version) {
    Map<String, RestMapping> byPlural = new LinkedHashMap<>();
    for (Wire.Resource resource : present(version.resources())) {
      String kind = resource.responseKind() == null ? null : resource.responseKind().kind();
      boolean namespaced = "Namespaced".equals(resource.scope());
      RestMapping.Builder builder = start(where, kind, resource.resource(), namespaced);
      if (builder == null) {
        continue;
      }
      if (!namespaced && !"Cluster".equals(resource.scope())) {
        return withoutScope(resource.resource());
      }
      RestMapping mapping =
          builder
              .singular(share(resource.singularResource()))
              .verbs(verbs(resource.verbs()))
              .shortNames(share(resource.shortNames()))
              .categories(share(resource.categories()))
              .subresources(
                  share(
                      Lists.transform(
                          present(resource.subresources()), sub -> nullToEmpty(sub.subresource()))))
              .build();
      byPlural.putIfAbsent(mapping.gvr().resource(), mapping);
    }
    return Contents.of(List.copyOf(byPlural.values()));
  }

  /** The group versions of a legacy root, in order. */
  public Set<GroupVersion> legacy(Wire.Root root, boolean core) {
    List<@Nullable GroupVersion> listed = new ArrayList<>();
    if (core) {
      present(root.versions()).forEach(version -> listed.add(groupVersion("", version)));
    } else {
      present(root.groups()).forEach(group -> listed.addAll(legacy(group)));
    }
    return ImmutableSet.copyOf(present(listed));
  }

  /** The versions of a legacy group, in order. */
  public List<GroupVersion> legacy(Wire.LegacyGroup group) {
    String name = nullToEmpty(group.name());
    List<@Nullable GroupVersion> listed = new ArrayList<>();
    present(group.versions()).forEach(version -> listed.add(groupVersion(name, version.version())));
    return name.isEmpty() ? List.of() : present(listed);
  }

  @Nullable GroupVersion groupVersion(String group, @Nullable String version) {
    checkLimit(++versions, MAX_VERSIONS, "group versions");
    return GroupVersion.ifSafe(group, version);
  }

  private void checkLimit(int count, int limit, String what) {
    if (count > limit) {
      throw new ReadFailure(source + " gave more than the limit of " + limit + " " + what);
    }
  }

  /**
   * The contents of a legacy group version.
   *
   * @param handWritten whether a test wrote the document, where a missing scope means cluster scope
   */
  public Contents legacy(GroupVersion where, Wire.ResourceList list, boolean handWritten) {
    Map<String, List<@Nullable String>> subresources = new HashMap<>();
    checkLimit(present(list.resources()).size(), MAX_RESOURCES, "resources");
    for (Wire.LegacyResource resource : present(list.resources())) {
      String name = nullToEmpty(resource.name());
      int slash = name.indexOf('/');
      if (slash > 0) {
        subresources
            .computeIfAbsent(name.substring(0, slash), parent -> new ArrayList<>())
            .add(name.substring(slash + 1));
      }
    }
    Map<String, RestMapping> byPlural = new LinkedHashMap<>();
    for (Wire.LegacyResource resource : present(list.resources())) {
      RestMapping.Builder builder =
          start(
              where, resource.kind(), resource.name(), Boolean.TRUE.equals(resource.namespaced()));
      if (builder == null) {
        continue;
      }
      if (resource.namespaced() == null && !handWritten) {
        return withoutScope(resource.name());
      }
      RestMapping mapping =
          builder
              .singular(share(resource.singularName()))
              .verbs(verbs(resource.verbs()))
              .shortNames(share(resource.shortNames()))
              .categories(share(resource.categories()))
              .subresources(share(subresources.get(resource.name())))
              .build();
      byPlural.putIfAbsent(mapping.gvr().resource(), mapping);
    }
    return Contents.of(List.copyOf(byPlural.values()));
  }

  /** Returns null for what cannot be addressed: a subresource, or an entry with no kind or name. */
  private RestMapping.@Nullable Builder start(
      GroupVersion where, @Nullable String kind, @Nullable String plural, boolean namespaced) {
    checkLimit(++resources, MAX_RESOURCES, "resources");
    if (isNullOrEmpty(kind) || isNullOrEmpty(plural) || plural.contains("/")) {
      return null;
    }
    try {
      return RestMapping.builder(
          new GroupVersionKind(where.group(), where.version(), share(kind)),
          share(plural),
          namespaced);
    } catch (IllegalArgumentException unsafeInUrl) {
      return null;
    }
  }

  private static Contents withoutScope(@Nullable String plural) {
    return Contents.failed(new ReadFailure("it gives no scope for " + plural));
  }

  /** Resources have few distinct lists of verbs, and most have that of the one before. */
  private ImmutableSet<String> verbs(@Nullable List<@Nullable String> listed) {
    if (!Objects.equals(listed, lastVerbNames)) {
      lastVerbNames = listed;
      ImmutableSet<String> seen = listed == null ? null : sets.get(listed);
      lastVerbs = seen != null ? seen : share(listed);
    }
    return lastVerbs;
  }

  private String share(@Nullable String text) {
    return text == null ? "" : strings.computeIfAbsent(text, Function.identity());
  }

  private ImmutableSet<String> share(@Nullable List<@Nullable String> listed) {
    if (listed == null || listed.isEmpty()) {
      return ImmutableSet.of();
    }
    names += listed.size();
    checkLimit(names, MAX_NAMES, "verbs, short names, categories and subresources");
    return sets.computeIfAbsent(listed, key -> ImmutableSet.copyOf(present(key)));
  }

  static <T> List<T> present(@Nullable List<@Nullable T> list) {
    if (list == null) {
      return List.of();
    }
    List<T> kept = new ArrayList<>(list.size());
    for (T element : list) {
      if (element != null) {
        kept.add(element);
      }
    }
    return kept;
  }
}
