package dev.restmapper.internal.mock.schema;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fills in a schema's defaults: for absent properties, and for nulls that are not allowed. */
public final class Defaulting {
  private Defaulting() {}

  public static JsonObject fill(JsonObject object, OpenApi schema) {
    JsonObject missing =
        schema
            .properties()
            .mapValues(
                (name, property) ->
                    object.containsKey(name) ? null : Json.asObject(property).get("default"));
    return (missing.isEmpty() ? object : object.withAll(missing))
        .mapValues((name, value) -> fillValue(value, schema.field(name)));
  }

  private static Object fillValue(Object given, @Nullable OpenApi schema) {
    if (schema == null) {
      return given;
    }
    Object fallback = schema.defaultValue();
    Object value =
        fallback != null && given.equals(Json.NULL) && !schema.isNullable() ? fallback : given;
    if (value instanceof List<?> items) {
      return items.stream().map(item -> fillValue(item, schema.items())).toList();
    }
    return value instanceof JsonObject object ? fill(object, schema) : value;
  }
}
