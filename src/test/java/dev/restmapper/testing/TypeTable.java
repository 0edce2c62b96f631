package dev.restmapper.testing;

import static java.util.stream.Collectors.joining;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.BuiltInKinds;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.KubeApiServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Records the mock server's table of built-in types from a real server's OpenAPI. It keeps what
 * merging needs: objects, lists that merge, and the defaults of list keys. Nothing inside a value
 * that is replaced whole is kept.
 */
public final class TypeTable {
  static final Path FILE =
      Path.of("src/main/resources/dev/restmapper/internal/mock/schema/types.json");

  private static final String MAP_TYPE = "x-kubernetes-map-type";
  private static final String LIST_TYPE = "x-kubernetes-list-type";
  private static final String LIST_KEYS = "x-kubernetes-list-map-keys";
  private static final String PATCH_KEY = "x-kubernetes-patch-merge-key";
  private static final String PATCH_STRATEGY = "x-kubernetes-patch-strategy";

  private final Map<String, JsonObject> openApi = new HashMap<>();
  private final Map<String, JsonObject> types = new TreeMap<>();
  private final Map<String, String> kinds = new TreeMap<>();

  private TypeTable() {}

  public static void main(String[] args) throws Exception {
    try (KubeApiServer server = new KubeApiServer()) {
      server.start();
      Files.writeString(FILE, recordFrom(server.admin()));
      Files.writeString(DefaultRoles.FILE, DefaultRoles.recordFrom(server.admin()));
    }
  }

  static String recordFrom(KubernetesClient client) {
    TypeTable table = new TypeTable();
    for (GroupVersion version :
        BuiltInKinds.all().stream().map(GroupVersion::of).distinct().toList()) {
      Json.parseObject(client.raw("/openapi/v3" + version.path()))
          .object("components", "schemas")
          .forEach((name, schema) -> table.openApi.put(name, Json.asObject(schema)));
    }
    BuiltInKinds.all().stream().map(RestMapping::gvk).forEach(table::addKind);
    return "{\"recordedFrom\":\"Kubernetes %s.%s\",\n\"kinds\":%s,\n\"types\":%s}\n"
        .formatted(
            client.getKubernetesVersion().getMajor(),
            client.getKubernetesVersion().getMinor(),
            oneALine(table.kinds),
            oneALine(table.types));
  }

  private static String oneALine(Map<String, ?> entries) {
    return entries.entrySet().stream()
        .map(entry -> Json.write(entry.getKey()) + ":" + Json.write(entry.getValue()))
        .collect(joining(",\n", "{\n", "\n}"));
  }

  private void addKind(GroupVersionKind gvk) {
    var wanted = Map.of("group", gvk.group(), "version", gvk.version(), "kind", gvk.kind());
    String name =
        openApi.keySet().stream()
            .filter(
                type -> openApi.get(type).list("x-kubernetes-group-version-kind").contains(wanted))
            .findFirst()
            .orElseThrow();
    kinds.put(gvk.apiVersion() + " " + gvk.kind(), addType(name));
  }

  /** Returns its name in the table: the last three parts, such as {@code core.v1.Pod}. */
  private String addType(String name) {
    String shortName = name.replaceFirst("^.*\\.([^.]+\\.[^.]+\\.[^.]+)$", "$1");
    if (types.putIfAbsent(shortName, JsonObject.EMPTY) == null) {
      JsonObject type = openApi.get(name);
      JsonObject fields =
          type.object("properties")
              .mapValues(
                  (field, schema) ->
                      isKeyWithDefault(field, Json.asObject(schema))
                          ? JsonObject.EMPTY.withFieldOf(Json.asObject(schema), "default")
                          : compact(Json.asObject(schema), type.list("required").contains(field)));
      types.put(shortName, JsonObject.EMPTY.with("properties", fields.isEmpty() ? null : fields));
    }
    return shortName;
  }

  private boolean isKeyWithDefault(String field, JsonObject schema) {
    return !schema.text("default").isEmpty()
        && openApi.values().stream()
            .flatMap(type -> type.object("properties").values().stream())
            .anyMatch(property -> Json.asObject(property).list(LIST_KEYS).contains(field));
  }

  /** Null for a scalar, or a list that is replaced whole. */
  private JsonObject compact(JsonObject schema, boolean required) {
    if (schema.text("type").equals("array")) {
      return compactList(schema, required);
    }
    JsonObject target = schema.containsKey("allOf") ? schema.objects("allOf").get(0) : schema;
    String name = target.text("$ref").replace("#/components/schemas/", "");
    JsonObject resolved = openApi.getOrDefault(name, JsonObject.EMPTY).withAll(schema);
    if (!resolved.text("type").equals("object")) {
      return null;
    }
    JsonObject kept = JsonObject.EMPTY.withFieldOf(schema, "default");
    if (resolved.containsKey("additionalProperties")) {
      JsonObject values = compact(resolved.object("additionalProperties"), false);
      kept = kept.with("additionalProperties", values == null ? JsonObject.EMPTY : values);
    }
    // An object with no declared content is raw JSON, which a server does not look into.
    boolean raw = !resolved.containsKey("properties") && !kept.containsKey("additionalProperties");
    if (resolved.text(MAP_TYPE).equals("atomic") || (raw && name.endsWith("RawExtension"))) {
      return kept.with(MAP_TYPE, "atomic");
    }
    return name.isEmpty() ? kept : kept.with("$ref", addType(name));
  }

  private JsonObject compactList(JsonObject schema, boolean required) {
    boolean patchMerges = schema.text(PATCH_STRATEGY).contains("merge");
    List<?> keys =
        schema.containsKey(LIST_TYPE) || !schema.containsKey(PATCH_KEY)
            ? schema.list(LIST_KEYS)
            : List.of(schema.text(PATCH_KEY));
    Object type =
        schema.getOrDefault(LIST_TYPE, !patchMerges ? "atomic" : keys.isEmpty() ? "set" : "map");
    if (type.equals("atomic") && !patchMerges) {
      return null;
    }
    JsonObject items = compact(schema.object("items"), false);
    return JsonObject.EMPTY
        .with(LIST_TYPE, type)
        .with(LIST_KEYS, keys.isEmpty() ? null : keys)
        .with(PATCH_STRATEGY, patchMerges ? "merge" : null)
        .with(PATCH_KEY, patchMerges ? schema.get(PATCH_KEY) : null)
        .with("default", required ? List.of() : null)
        .with("items", items == null ? null : items.with("default", null));
  }
}
