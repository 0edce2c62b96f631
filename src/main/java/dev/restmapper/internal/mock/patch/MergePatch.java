package dev.restmapper.internal.mock.patch;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;

/** A JSON merge patch (RFC 7386): objects merge, null removes, and anything else replaces. */
public final class MergePatch {
  private MergePatch() {}

  public static JsonObject apply(JsonObject target, JsonObject patch) {
    return target
        .withAll(patch)
        .mapValues(
            (name, value) -> {
              if (patch.get(name) instanceof JsonObject nested) {
                return apply(target.object(name), nested);
              }
              if (patch.get(name) instanceof List) {
                return withoutNullFields(value);
              }
              return Json.NULL.equals(patch.get(name)) ? null : value;
            });
  }

  /** Unlike the RFC, a server also drops the null fields of the objects in a list. */
  private static Object withoutNullFields(Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(MergePatch::withoutNullFields).toList();
    }
    return value instanceof JsonObject object ? apply(JsonObject.EMPTY, object) : value;
  }
}
