package dev.restmapper.internal.mock.schema;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Removes the fields that a schema does not know, and the nulls that it has no use for. */
public final class Pruning {
  private final Consumer<String> unknown;

  private Pruning(Consumer<String> unknown) {
    this.unknown = unknown;
  }

  public static JsonObject prune(JsonObject object, OpenApi schema) {
    return Json.asObject(prune(object, schema, path -> {}));
  }

  /** The consumer is given the path of each unknown field. */
  public static Object prune(Object value, OpenApi schema, Consumer<String> unknown) {
    return new Pruning(unknown).prune("", value, schema, false);
  }

  /** A list that preserves unknown fields does so for its items. */
  private Object prune(String path, Object value, OpenApi schema, boolean inPreservingList) {
    boolean preserving = inPreservingList || schema.preservesUnknownFields();
    if (value instanceof List<?> items) {
      return IntStream.range(0, items.size())
          .mapToObj(i -> prune(path + "[" + i + "]", items.get(i), schema.items(), preserving))
          .toList();
    }
    return value instanceof JsonObject object
        ? object.mapValues((name, field) -> pruneField(path, name, field, schema, preserving))
        : value;
  }

  private @Nullable Object pruneField(
      String parent, String name, Object value, OpenApi schema, boolean preserving) {
    String path = OpenApi.join(parent, name);
    if (schema.isResourceField(name)) {
      return name.equals("metadata") ? pruneMetadata(path, value) : value;
    }
    OpenApi field = schema.field(name);
    if (field == null) {
      return preserving ? value : drop(path);
    }
    if (value.equals(Json.NULL)) {
      return field.isNullable() || field.defaultValue() != null ? value : null;
    }
    return prune(path, value, field, false);
  }

  private Object pruneMetadata(String path, Object metadata) {
    return metadata instanceof JsonObject fields
        ? fields.mapValues(
            (name, value) ->
                ObjectMetaType.SCHEMA.field(name) == null ? drop(path + "." + name) : value)
        : metadata;
  }

  private @Nullable Object drop(String path) {
    unknown.accept(path);
    return null;
  }
}
