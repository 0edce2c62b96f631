package dev.restmapper.internal.wire;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.restmapper.mapping.DiscoverySnapshot;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Writes a snapshot in the saved form, which docs/offline.md describes. Users store these files, so
 * {@link SnapshotReader} has to go on reading whatever this class has ever written.
 */
public final class SnapshotWriter {
  /** The annotation that gives the place in the snapshot of each of a group's resources. */
  static final String POSITIONS = "restmapper.dev/positions";

  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  private final DiscoverySnapshot snapshot;

  /** For each group and version, in the document's order, the positions of its mappings. */
  private final Map<String, Map<String, List<Integer>>> groups = new LinkedHashMap<>();

  private SnapshotWriter(DiscoverySnapshot snapshot) {
    this.snapshot = snapshot;
    groups.put("", new LinkedHashMap<>());
    for (int i = 0; i < snapshot.mappings().size(); i++) {
      entry(GroupVersion.of(snapshot.mappings().get(i))).add(i);
    }
    for (String down : new TreeSet<>(snapshot.unavailableGroupVersions())) {
      entry(GroupVersion.parse(down));
    }
    groups.values().removeIf(Map::isEmpty);
  }

  /** Returns the document, with one line for each group so that a change is easy to review. */
  public static String write(DiscoverySnapshot snapshot) {
    return new SnapshotWriter(snapshot).document();
  }

  private List<Integer> entry(GroupVersion where) {
    return groups
        .computeIfAbsent(where.group(), name -> new LinkedHashMap<>())
        .computeIfAbsent(where.version(), name -> new ArrayList<>());
  }

  private String document() {
    List<Integer> written =
        groups.values().stream().flatMap(group -> positions(group).stream()).toList();
    boolean inOrder = IntStream.range(0, written.size()).allMatch(i -> written.get(i) == i);
    return groups.entrySet().stream()
        .map(group -> JSON.asJson(group(group.getKey(), group.getValue(), inOrder)))
        .collect(
            joining(
                ",\n",
                """
                {"kind":"APIGroupDiscoveryList","apiVersion":"apidiscovery.k8s.io/v2",\
                "metadata":{},"items":[
                """,
                "\n]}\n"));
  }

  private static List<Integer> positions(Map<String, List<Integer>> versions) {
    return versions.values().stream().flatMap(List::stream).toList();
  }

  private Map<String, Object> group(
      String name, Map<String, List<Integer>> versions, boolean inOrder) {
    Map<String, Object> metadata = new LinkedHashMap<>();
    if (!name.isEmpty()) {
      metadata.put("name", name);
    }
    if (!inOrder) {
      String positions = positions(versions).stream().map(String::valueOf).collect(joining(","));
      metadata.put("annotations", Map.of(POSITIONS, positions));
    }
    return ImmutableMap.of(
        "metadata",
        metadata,
        "versions",
        versions.entrySet().stream()
            .map(version -> version(new GroupVersion(name, version.getKey()), version.getValue()))
            .toList());
  }

  private Map<String, Object> version(GroupVersion where, List<Integer> positions) {
    return ImmutableMap.of(
        "version",
        where.version(),
        "resources",
        Lists.transform(
            positions, i -> DiscoveryDocuments.aggregatedResource(snapshot.mappings().get(i))),
        "freshness",
        snapshot.unavailableGroupVersions().contains(where.toString()) ? "Stale" : "Current");
  }
}
