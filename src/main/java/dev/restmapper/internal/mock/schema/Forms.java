package dev.restmapper.internal.mock.schema;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.function.BiFunction;

/** Rewrites an object into the forms in which a server stores and compares it. */
public final class Forms {
  private Forms() {}

  /** Without the nulls, empty lists and empty maps that a server does not store. */
  public static JsonObject trimmed(JsonObject object, Schema schema) {
    return object.mapValues(
        (name, value) -> {
          Schema field = schema.field(name);
          Object trimmed = inside(value, field, Forms::trimmed);
          return field.omits(trimmed) ? null : trimmed;
        });
  }

  /**
   * With the empty parts that a server's Go structs always have, such as a container's {@code
   * resources}. Whether a write adds a field, and so owns it, is decided on this form.
   */
  public static JsonObject padded(JsonObject object, Schema schema) {
    return schema
        .zeroValue()
        .withAll(object)
        .mapValues((name, value) -> inside(value, schema.field(name), Forms::padded));
  }

  /**
   * With the defaults of list keys, such as a port's {@code protocol}. An item is named by all its
   * keys in {@code managedFields}, and a reader finds it by them.
   */
  public static JsonObject withListKeys(JsonObject object, Schema schema) {
    return object.mapValues(
        (name, value) -> {
          Schema field = schema.field(name);
          Object filled = inside(value, field, Forms::withListKeys);
          return field.mergesItems(filled)
              ? Json.asList(filled).stream()
                  .map(item -> item instanceof JsonObject o ? o.withAll(field.keyOf(o)) : item)
                  .toList()
              : filled;
        });
  }

  /** Rewrites the objects in a value. One that is replaced whole stays as it was sent. */
  private static Object inside(
      Object value, Schema schema, BiFunction<JsonObject, Schema, JsonObject> rewrite) {
    if (schema.mergesItems(value)) {
      return Json.asList(value).stream()
          .map(item -> inside(item, schema.items(), rewrite))
          .toList();
    }
    return schema.mergesFields(value) ? rewrite.apply((JsonObject) value, schema) : value;
  }
}
