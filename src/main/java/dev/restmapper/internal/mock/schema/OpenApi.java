package dev.restmapper.internal.mock.schema;

import com.google.common.collect.ImmutableSet;
import dev.restmapper.internal.json.JsonObject;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One node of a CRD's {@code openAPIV3Schema}. */
public record OpenApi(JsonObject json) {
  public static final String PRESERVE_UNKNOWN_FIELDS = "x-kubernetes-preserve-unknown-fields";
  public static final String EMBEDDED_RESOURCE = "x-kubernetes-embedded-resource";
  public static final String INT_OR_STRING = "x-kubernetes-int-or-string";
  public static final String LIST_TYPE = "x-kubernetes-list-type";
  public static final String LIST_KEYS = "x-kubernetes-list-map-keys";
  public static final String MAP_TYPE = "x-kubernetes-map-type";

  /** What a resource has without declaring it. */
  private static final ImmutableSet<String> RESOURCE_FIELDS =
      ImmutableSet.of("apiVersion", "kind", "metadata");

  /** The schema of a whole object. A version with none takes anything. */
  public static OpenApi ofVersion(JsonObject crdVersion) {
    JsonObject root = crdVersion.object("schema", "openAPIV3Schema");
    return new OpenApi(
        (root.isEmpty() ? JsonObject.of(Map.of(PRESERVE_UNKNOWN_FIELDS, true)) : root)
            .with(EMBEDDED_RESOURCE, true));
  }

  /** Empty if it has none. */
  public String type() {
    return json.text("type");
  }

  public JsonObject properties() {
    return json.object("properties");
  }

  /** The schema of a property or of a map's entry; null if the field is unknown. */
  public @Nullable OpenApi field(String name) {
    if (properties().containsKey(name)) {
      return new OpenApi(properties().object(name));
    }
    return json.containsKey("additionalProperties")
        ? new OpenApi(json.object("additionalProperties"))
        : null;
  }

  public OpenApi items() {
    return new OpenApi(json.object("items"));
  }

  public @Nullable Object defaultValue() {
    return json.get("default");
  }

  /** A node that says nothing, as under {@code additionalProperties: true}, takes null too. */
  public boolean isNullable() {
    return json.isEmpty() || json.isTrue("nullable");
  }

  public boolean preservesUnknownFields() {
    return json.isTrue(PRESERVE_UNKNOWN_FIELDS);
  }

  public boolean isResource() {
    return json.isTrue(EMBEDDED_RESOURCE);
  }

  public boolean isResourceField(String name) {
    return isResource() && RESOURCE_FIELDS.contains(name);
  }

  public String listType() {
    return json.text(LIST_TYPE);
  }

  public boolean hasKeyedItems() {
    return listType().equals("set") || listType().equals("map");
  }

  /** What tells an item of this set or map from the others. */
  public Object identityOf(Object item) {
    return listType().equals("map") && item instanceof JsonObject fields
        ? fields.mapValues((name, value) -> json.list(LIST_KEYS).contains(name) ? value : null)
        : item;
  }

  /** A path as the server spells it. That of the whole object is empty. */
  public static String join(String path, String field) {
    return path.isEmpty() ? field : path + "." + field;
  }
}
