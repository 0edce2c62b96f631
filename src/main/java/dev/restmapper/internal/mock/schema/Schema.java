package dev.restmapper.internal.mock.schema;

import com.google.common.base.Suppliers;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.mapping.GroupVersionKind;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The declared type of a value, as far as merging needs it.
 *
 * <p>It is a view of an OpenAPI schema, which comes from a CRD or from the table of built-in types.
 * {@code scripts/record-types} writes that table, in the same dialect and with only what is read
 * here. Where nothing is declared, an object merges field by field and a list is replaced whole.
 */
public final class Schema {
  public static final Schema UNDECLARED = new Schema(JsonObject.EMPTY, false);

  private static final Supplier<JsonObject> TABLE =
      Suppliers.memoize(() -> Json.parseResource(Schema.class, "types.json"));

  private final JsonObject node;
  private final boolean builtIn;

  private Schema(JsonObject node, boolean builtIn) {
    this.node = node;
    this.builtIn = builtIn;
  }

  public static Schema ofBuiltIn(GroupVersionKind kind) {
    return named(TABLE.get().text("kinds", kind.apiVersion() + " " + kind.kind()));
  }

  public static Schema ofCustom(OpenApi openApi) {
    return new Schema(openApi.json(), false);
  }

  private static Schema named(String type) {
    return new Schema(TABLE.get().object("types", type), true);
  }

  private Schema child(JsonObject declared) {
    return builtIn && declared.containsKey("$ref")
        ? new Schema(named(declared.text("$ref")).node.withAll(declared), true)
        : new Schema(declared, builtIn);
  }

  public Schema field(String name) {
    if (isMetadata(name)) {
      return named("meta.v1.ObjectMeta");
    }
    return child(
        declares(name) ? node.object("properties", name) : node.object("additionalProperties"));
  }

  private boolean isMetadata(String name) {
    return name.equals("metadata") && node.isTrue(OpenApi.EMBEDDED_RESOURCE);
  }

  /** Whether this is one of a fixed set of fields, and not an entry of a map. */
  public boolean declares(String name) {
    return node.object("properties").containsKey(name) || isMetadata(name);
  }

  public Schema items() {
    return child(node.object("items"));
  }

  /** Whether the value is an object whose fields can have different owners. */
  public boolean mergesFields(@Nullable Object value) {
    return value instanceof JsonObject && !node.text(OpenApi.MAP_TYPE).equals("atomic");
  }

  /** Whether the value is a list whose items can have different owners. */
  public boolean mergesItems(@Nullable Object value) {
    return value instanceof List && List.of("set", "map").contains(node.text(OpenApi.LIST_TYPE));
  }

  /** The fields that tell the items of this list apart. A set has none. */
  public List<String> keys() {
    return node.list(OpenApi.LIST_KEYS).stream().map(String::valueOf).toList();
  }

  /** The key fields of an item of this list, in the order of their names, with defaults. */
  public JsonObject keyOf(JsonObject item) {
    JsonObject key = JsonObject.EMPTY;
    for (String name : keys().stream().sorted().toList()) {
      key = key.with(name, item.getOrDefault(name, items().field(name).node.get("default")));
    }
    return key;
  }

  /** Whether a strategic merge patch merges this list, which it otherwise replaces. */
  public boolean patchMerges() {
    return node.text("x-kubernetes-patch-strategy").contains("merge");
  }

  /** The field by which such a patch matches items. It is empty for a list of scalars. */
  public String patchKey() {
    return node.text("x-kubernetes-patch-merge-key");
  }

  /** Whether a server leaves out a field of this type that has this value. */
  boolean omits(Object value) {
    boolean emptyMap = value.equals(JsonObject.EMPTY) && node.containsKey("additionalProperties");
    return builtIn && (emptyMap || value.equals(List.of()) || value.equals(Json.NULL));
  }

  /** The fields that a server's Go struct of this type has even when it is empty. */
  JsonObject zeroValue() {
    return (builtIn ? node.object("properties") : JsonObject.EMPTY)
        .mapValues(
            (name, field) -> {
              Object zero = Json.asObject(field).get("default");
              return zero instanceof JsonObject || zero instanceof List ? zero : null;
            });
  }
}
