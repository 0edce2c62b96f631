package dev.restmapper.internal.json;

import com.google.common.collect.ForwardingMap;
import com.google.common.collect.ImmutableMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * An immutable JSON object. Its readers take a path of field names, and give an empty value for a
 * field that is absent or of another type.
 */
public final class JsonObject extends ForwardingMap<String, Object> {
  public static final JsonObject EMPTY = new JsonObject(ImmutableMap.of());

  private final ImmutableMap<String, Object> fields;

  JsonObject(ImmutableMap<String, Object> fields) {
    this.fields = fields;
  }

  public static JsonObject of(Map<String, ?> fields) {
    return (JsonObject) Json.of(fields);
  }

  /** The start of an object of one kind. */
  public static JsonObject ofKind(String apiVersion, String kind) {
    return new JsonObject(ImmutableMap.of("apiVersion", apiVersion, "kind", kind));
  }

  @Override
  protected Map<String, Object> delegate() {
    return fields;
  }

  public @Nullable Object at(String... path) {
    Object value = this;
    for (String name : path) {
      value = Json.asObject(value).get(name);
    }
    return value;
  }

  public JsonObject object(String... path) {
    return Json.asObject(at(path));
  }

  public List<?> list(String... path) {
    return Json.asList(at(path));
  }

  public List<JsonObject> objects(String... path) {
    return list(path).stream().map(Json::asObject).toList();
  }

  public String text(String... path) {
    return at(path) instanceof String text ? text : "";
  }

  public long number(String... path) {
    return at(path) instanceof Long number ? number : 0;
  }

  public boolean isTrue(String... path) {
    return at(path) instanceof Boolean flag && flag;
  }

  /** A text field of {@code metadata}. */
  public String meta(String name) {
    return text("metadata", name);
  }

  /** A copy with one field set or, for null, removed. */
  public JsonObject with(String name, @Nullable Object value) {
    Map<String, Object> changed = new LinkedHashMap<>(fields);
    if (value == null) {
      changed.remove(name);
    } else {
      changed.put(name, Json.of(value));
    }
    return new JsonObject(ImmutableMap.copyOf(changed));
  }

  /** As {@link #with}, for a nested field. Its parents are added if there is a value to set. */
  public JsonObject withAt(List<String> path, @Nullable Object value) {
    String name = path.get(0);
    if (path.size() == 1) {
      return with(name, value);
    }
    return value == null && !(get(name) instanceof JsonObject)
        ? this
        : with(name, object(name).withAt(path.subList(1, path.size()), value));
  }

  public JsonObject withMeta(String name, @Nullable Object value) {
    return withAt(List.of("metadata", name), value);
  }

  /** A copy in which one nested field is as in another object, present or not. */
  public JsonObject withFieldOf(JsonObject source, String... path) {
    return withAt(List.of(path), source.at(path));
  }

  public JsonObject withAll(Map<String, ?> more) {
    Map<String, Object> changed = new LinkedHashMap<>(fields);
    changed.putAll(more);
    return of(changed);
  }

  /** A copy with each value replaced, and without the fields for which the function gives null. */
  public JsonObject mapValues(BiFunction<String, Object, @Nullable Object> function) {
    ImmutableMap.Builder<String, Object> changed = ImmutableMap.builder();
    fields.forEach(
        (name, value) -> {
          Object result = function.apply(name, value);
          if (result != null) {
            changed.put(name, Json.of(result));
          }
        });
    return new JsonObject(changed.buildOrThrow());
  }
}
