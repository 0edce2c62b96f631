package dev.restmapper.testing;

import static java.util.stream.Collectors.joining;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;

/** Records the roles that operators bind to, and the bindings that every user has. */
final class DefaultRoles {
  static final Path FILE =
      Path.of("src/main/resources/dev/restmapper/internal/mock/rbac/defaults.json");

  private static final String BOUND =
      "cluster-admin|system:(basic-user|discovery|public-info-viewer)";
  private static final String UNBOUND =
      "(system:aggregate-to-)?(admin|edit|view)|system:auth-delegator";

  private DefaultRoles() {}

  static String recordFrom(KubernetesClient client) {
    return "{\"recordedFrom\":\"Kubernetes %s.%s\",\n\"clusterroles\":%s,\n\"clusterrolebindings\":%s}\n"
        .formatted(
            client.getKubernetesVersion().getMajor(),
            client.getKubernetesVersion().getMinor(),
            list(client, "clusterroles", BOUND + "|" + UNBOUND),
            list(client, "clusterrolebindings", BOUND));
  }

  private static String list(KubernetesClient client, String resource, String names) {
    return Json.parseObject(client.raw("/apis/rbac.authorization.k8s.io/v1/" + resource))
        .objects("items")
        .stream()
        .filter(object -> object.meta("name").matches(names))
        .map(
            object ->
                object
                    .with(
                        "rules", object.containsKey("aggregationRule") ? null : object.get("rules"))
                    .with(
                        "metadata",
                        JsonObject.EMPTY
                            .with("name", object.meta("name"))
                            .with("labels", object.at("metadata", "labels"))))
        .map(Json::write)
        .collect(joining(",\n", "[\n", "\n]"));
  }
}
