package dev.restmapper.support;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionVersion;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionVersionBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** CRDs and their objects, for tests. */
public final class Crds {
  private static final AtomicInteger GROUPS = new AtomicInteger();

  private Crds() {}

  public static String newGroup() {
    return "g" + GROUPS.incrementAndGet() + ".example.com";
  }

  /** A namespaced Widget in v1. */
  public static CustomResourceDefinition widgets(String group) {
    return of(group, "Widget", "widgets", true, "v1");
  }

  /** The first version is stored; one that starts with a minus is not served. */
  public static CustomResourceDefinition of(
      String group, String kind, String plural, boolean namespaced, String... versions) {
    List<CustomResourceDefinitionVersion> declared = new ArrayList<>();
    for (String version : versions) {
      declared.add(
          new CustomResourceDefinitionVersionBuilder()
              .withName(version.replace("-", ""))
              .withServed(!version.startsWith("-"))
              .withStorage(declared.isEmpty())
              .withNewSubresources()
              .withNewStatus()
              .endStatus()
              .endSubresources()
              .withNewSchema()
              .withNewOpenAPIV3Schema()
              .withType("object")
              .withXKubernetesPreserveUnknownFields(true)
              .endOpenAPIV3Schema()
              .endSchema()
              .build());
    }
    return new CustomResourceDefinitionBuilder()
        .withNewMetadata()
        .withName(plural + "." + group)
        .endMetadata()
        .withNewSpec()
        .withGroup(group)
        .withScope(namespaced ? "Namespaced" : "Cluster")
        .withNewNames()
        .withKind(kind)
        .withPlural(plural)
        .endNames()
        .withVersions(declared)
        .endSpec()
        .build();
  }

  /** The mapping of a CRD's first served version. */
  public static RestMapping mapping(CustomResourceDefinition crd) {
    return DiscoverySnapshot.fromCrds(List.of(crd)).mappings().get(0);
  }

  /** Installs CRDs, four to a group. The last gets an object named "only". */
  public static List<CustomResourceDefinition> installMany(KubernetesClient client, int count) {
    String suffix = newGroup();
    List<CustomResourceDefinition> crds =
        IntStream.range(0, count)
            .mapToObj(i -> of("n" + i / 4 + "." + suffix, "Thing" + i, "things" + i, true, "v1"))
            .toList();
    crds.forEach(crd -> client.resource(crd).create());
    crds.subList(Math.max(0, count - 2), count).forEach(crd -> awaitListed(client, crd, true));
    put(client, crds.get(count - 1), "default", "only");
    return crds;
  }

  public static GenericKubernetesResource object(
      String apiVersion, String kind, String namespace, String name) {
    return new GenericKubernetesResourceBuilder()
        .withApiVersion(apiVersion)
        .withKind(kind)
        .withNewMetadata()
        .withName(name)
        .withNamespace(namespace)
        .endMetadata()
        .build();
  }

  /** Creates a CRD, and waits until both forms of discovery list it. */
  public static void install(KubernetesClient client, CustomResourceDefinition crd) {
    client.resource(crd).create();
    awaitListed(client, crd, true);
  }

  public static void uninstall(KubernetesClient client, CustomResourceDefinition crd) {
    client.resource(crd).delete();
    Waits.until(() -> client.resource(crd).get() == null);
    awaitListed(client, crd, false);
  }

  private static void awaitListed(
      KubernetesClient client, CustomResourceDefinition crd, boolean listed) {
    RestMapping mapping = mapping(crd);
    try (var mapper = DynamicRestMapper.builder(client).pollInterval(Duration.ZERO).build()) {
      Waits.until(
          () ->
              mapper.refresh().mappings().stream().anyMatch(m -> m.gvr().equals(mapping.gvr()))
                  == listed);
    }
  }

  /** Writes an object through its CRD's own names. An apply is spared the server's 2 s stall. */
  public static void put(
      KubernetesClient client, CustomResourceDefinition crd, String namespace, String name) {
    RestMapping mapping = mapping(crd);
    client
        .genericKubernetesResources(mapping.toContext())
        .resource(object(mapping.gvk().apiVersion(), mapping.gvk().kind(), namespace, name))
        .serverSideApply();
  }
}
