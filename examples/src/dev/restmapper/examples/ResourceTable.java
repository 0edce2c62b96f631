package dev.restmapper.examples;

import com.google.common.base.Strings;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prints mappings as {@code kubectl api-resources} does. */
final class ResourceTable {
  private ResourceTable() {}

  /** Prints what the names resolve to, or every resource, and returns whether all resolved. */
  static boolean print(
      DynamicRestMapper mapper, List<String> names, PrintStream out, PrintStream err) {
    DiscoverySnapshot snapshot = mapper.snapshot();
    List<RestMapping> found = new ArrayList<>();
    for (String name : names) {
      try {
        found.add(snapshot.resolve(name));
      } catch (KubernetesClientException | IllegalArgumentException e) {
        err.println(e.getMessage());
      }
    }
    if (names.isEmpty()) {
      found.addAll(snapshot.preferred());
      snapshot.unavailableGroupVersions().forEach(down -> err.println("Could not read " + down));
    }
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("NAME", "SHORTNAMES", "APIVERSION", "NAMESPACED", "KIND")));
    for (RestMapping m : found) {
      rows.add(
          List.of(
              m.gvr().resource(),
              String.join(",", m.shortNames()),
              m.gvk().apiVersion(),
              String.valueOf(m.isNamespaced()),
              m.gvk().kind()));
    }
    int[] widths =
        IntStream.range(0, 5)
            .map(
                column ->
                    rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .toArray();
    for (List<String> row : rows) {
      out.println(
          IntStream.range(0, 5)
              .mapToObj(column -> Strings.padEnd(row.get(column), widths[column], ' '))
              .collect(Collectors.joining("   "))
              .stripTrailing());
    }
    return found.size() >= names.size();
  }
}
