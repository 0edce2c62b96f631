package dev.restmapper.examples;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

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
    Table table = new Table("NAME", "SHORTNAMES", "APIVERSION", "NAMESPACED", "KIND");
    for (RestMapping m : found) {
      table.add(
          m.gvr().resource(),
          String.join(",", m.shortNames()),
          m.gvk().apiVersion(),
          String.valueOf(m.isNamespaced()),
          m.gvk().kind());
    }
    table.print(out);
    return found.size() >= names.size();
  }
}
