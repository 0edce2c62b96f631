package dev.restmapper.examples;

import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.Snapshots;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesResourceUtil;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks manifests against a release of Kubernetes and their own CRDs, with no cluster. */
final class ManifestCheck {
  private static final int ALL_SERVED = 0;
  private static final int SOME_NOT_SERVED = 1;
  private static final int CANNOT_CHECK = 2;

  private record Item(String file, HasMetadata object) {
    String name() {
      return nullToEmpty(KubernetesResourceUtil.getName(object));
    }
  }

  private final List<Item> items = new ArrayList<>();
  private final Map<String, CustomResourceDefinition> crdsByName = new LinkedHashMap<>();
  private final List<String> unusableFiles = new ArrayList<>();

  private ManifestCheck() {}

  /** Prints each object's resource and scope, and returns the exit status. */
  static int run(String version, List<String> paths, PrintStream out, PrintStream err) {
    try {
      DiscoverySnapshot builtIn = Snapshots.builtIn(version);
      ManifestCheck check = new ManifestCheck();
      try (KubernetesClient parser = parser()) {
        ManifestFiles.in(paths).forEach(file -> check.read(file, parser));
      }
      check.unusableFiles.forEach(fault -> err.println(Table.oneLine(fault)));
      if (check.items.isEmpty()) {
        err.println("The files hold no objects that can be checked.");
        return CANNOT_CHECK;
      }
      int status =
          check.report(builtIn.plus(DiscoverySnapshot.fromCrds(check.crdsByName.values())), out);
      return check.unusableFiles.isEmpty() ? status : CANNOT_CHECK;
    } catch (IllegalArgumentException e) {
      err.println(e.getMessage());
      return CANNOT_CHECK;
    }
  }

  /** A client that only parses, so nothing is ever sent to its address. */
  private static KubernetesClient parser() {
    Config nowhere = new ConfigBuilder(Config.empty()).withMasterUrl("http://127.0.0.1:1").build();
    return MappedKubernetesClient.wrap(new KubernetesClientBuilder().withConfig(nowhere).build());
  }

  private void read(String file, KubernetesClient parser) {
    try (InputStream in = new FileInputStream(file)) {
      for (HasMetadata object : parser.load(in).items()) {
        Item item = new Item(file, object);
        if (object instanceof CustomResourceDefinition crd) {
          // An invalid CRD throws here, where its file is known. Of two with one name the later
          // wins, as it would in an apply.
          DiscoverySnapshot.fromCrds(List.of(crd));
          crdsByName.put(item.name(), crd);
        }
        items.add(item);
      }
    } catch (IOException | RuntimeException e) {
      unusableFiles.add("Cannot check " + file + ": " + e.getMessage());
    }
  }

  private int report(DiscoverySnapshot served, PrintStream out) {
    Table table = new Table("FILE", "APIVERSION", "KIND", "NAME", "RESOURCE", "SCOPE");
    List<String> advice = new ArrayList<>();
    for (Item item : items) {
      String apiVersion = item.object().getApiVersion();
      String kind = item.object().getKind();
      try {
        RestMapping mapping = served.mappingFor(apiVersion, kind);
        String scope = mapping.isNamespaced() ? "Namespaced" : "Cluster";
        table.add(item.file(), apiVersion, kind, item.name(), mapping.gvr().resource(), scope);
      } catch (NoMatchException | IllegalArgumentException miss) {
        table.add(item.file(), apiVersion, kind, item.name(), "NOT SERVED", "");
        boolean hasNamesake = served.mappings().stream().anyMatch(m -> m.gvk().kind().equals(kind));
        advice.add(
            "%s, \"%s\": %s%s"
                .formatted(
                    item.file(),
                    item.name(),
                    miss.getMessage(),
                    hasNamesake ? "" : " No group serves a kind of that name."));
      }
    }
    table.print(out);
    out.println();
    advice.forEach(line -> out.println(Table.oneLine(line)));
    out.println("Served: " + (items.size() - advice.size()) + " of " + items.size());
    if (!unusableFiles.isEmpty()) {
      out.println("Files that could not be checked: " + unusableFiles.size());
    }
    return advice.isEmpty() ? ALL_SERVED : SOME_NOT_SERVED;
  }
}
