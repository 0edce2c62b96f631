package dev.restmapper.internal.wire;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes mappings as the discovery documents that a server would send. */
public final class DiscoveryDocuments {
  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  private final Map<String, Map<String, List<RestMapping>>> groups = new LinkedHashMap<>();
  private final Set<String> unavailableGroups;

  public DiscoveryDocuments(List<RestMapping> mappings, Set<String> unavailableGroups) {
    this.unavailableGroups = unavailableGroups;
    for (RestMapping mapping : mappings) {
      groups
          .computeIfAbsent(mapping.gvk().group(), group -> new LinkedHashMap<>())
          .computeIfAbsent(mapping.gvk().version(), version -> new ArrayList<>())
          .add(mapping);
    }
  }

  /** Lists a version of an unavailable group, whose resources need not be known. */
  public void list(GroupVersion unavailable) {
    groups
        .computeIfAbsent(unavailable.group(), group -> new LinkedHashMap<>())
        .putIfAbsent(unavailable.version(), List.of());
  }

  /** {@code /api} or {@code /apis} in the aggregated form. */
  public String aggregated(boolean core) {
    List<Object> items = new ArrayList<>();
    groups.forEach(
        (group, versions) -> {
          if (group.isEmpty() == core) {
            items.add(
                ImmutableMap.of(
                    "metadata",
                    core ? Map.of() : Map.of("name", group),
                    "versions",
                    versions.entrySet().stream()
                        .map(v -> aggregatedVersion(group, v.getKey(), v.getValue()))
                        .toList()));
          }
        });
    return JSON.asJson(
        ImmutableMap.of(
            "kind",
            "APIGroupDiscoveryList",
            "apiVersion",
            "apidiscovery.k8s.io/v2",
            "metadata",
            Map.of(),
            "items",
            items));
  }

  private Map<String, Object> aggregatedVersion(
      String group, String version, List<RestMapping> mappings) {
    return unavailableGroups.contains(group)
        ? ImmutableMap.of("version", version, "freshness", "Stale")
        : ImmutableMap.of(
            "version",
            version,
            "resources",
            Lists.transform(mappings, DiscoveryDocuments::aggregatedResource),
            "freshness",
            "Current");
  }

  static Map<String, Object> aggregatedResource(RestMapping mapping) {
    GroupVersionKind gvk = mapping.gvk();
    return common(mapping)
        .put("resource", mapping.gvr().resource())
        .put(
            "responseKind",
            ImmutableMap.of("group", gvk.group(), "version", gvk.version(), "kind", gvk.kind()))
        .put("scope", mapping.isNamespaced() ? "Namespaced" : "Cluster")
        .put("singularResource", mapping.singular())
        .put(
            "subresources",
            mapping.subresources().stream().map(name -> Map.of("subresource", name)).toList())
        .buildOrThrow();
  }

  private static ImmutableMap.Builder<String, Object> common(RestMapping mapping) {
    return ImmutableMap.<String, Object>builder()
        .put("verbs", mapping.verbs())
        .put("shortNames", mapping.shortNames())
        .put("categories", mapping.categories());
  }

  /** {@code /api} or {@code /apis} in the legacy form. */
  public String legacyRoot(boolean core) {
    return JSON.asJson(
        core
            ? ImmutableMap.of(
                "kind", "APIVersions", "versions", groups.getOrDefault("", Map.of()).keySet())
            : ImmutableMap.of(
                "kind",
                "APIGroupList",
                "apiVersion",
                "v1",
                "groups",
                groups.keySet().stream()
                    .filter(group -> !group.isEmpty())
                    .map(this::group)
                    .toList()));
  }

  /** {@code /apis/GROUP}, if it is listed. */
  public Optional<String> legacyGroup(String group) {
    return groups.containsKey(group) ? Optional.of(JSON.asJson(group(group))) : Optional.empty();
  }

  private Map<String, Object> group(String group) {
    List<ImmutableMap<String, String>> versions =
        groups.getOrDefault(group, Map.of()).keySet().stream()
            .map(
                version ->
                    ImmutableMap.of("groupVersion", group + "/" + version, "version", version))
            .toList();
    return ImmutableMap.of(
        "kind",
        "APIGroup",
        "apiVersion",
        "v1",
        "name",
        group,
        "versions",
        versions,
        "preferredVersion",
        versions.get(0));
  }

  /** {@code /apis/GROUP/VERSION} or {@code /api/VERSION}, if it is listed. */
  public Optional<String> legacyVersion(String group, String version) {
    List<RestMapping> mappings = groups.getOrDefault(group, Map.of()).get(version);
    if (mappings == null) {
      return Optional.empty();
    }
    List<Object> resources = new ArrayList<>();
    for (RestMapping mapping : mappings) {
      ImmutableMap<String, Object> identity =
          ImmutableMap.of("kind", mapping.gvk().kind(), "namespaced", mapping.isNamespaced());
      String plural = mapping.gvr().resource();
      resources.add(
          common(mapping)
              .putAll(identity)
              .put("name", plural)
              .put("singularName", mapping.singular())
              .buildOrThrow());
      for (String subresource : mapping.subresources()) {
        resources.add(
            ImmutableMap.builder()
                .putAll(identity)
                .put("name", plural + "/" + subresource)
                .put("singularName", "")
                .put("verbs", List.of("get", "patch", "update"))
                .buildOrThrow());
      }
    }
    return Optional.of(
        JSON.asJson(
            ImmutableMap.of(
                "kind",
                "APIResourceList",
                "apiVersion",
                "v1",
                "groupVersion",
                new GroupVersion(group, version).toString(),
                "resources",
                resources)));
  }
}
