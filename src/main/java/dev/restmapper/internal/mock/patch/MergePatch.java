package dev.restmapper.internal.mock.patch;

import dev.restmapper.internal.mock.json.Json;
import dev.restmapper.internal.mock.json.JsonObject;
import java.util.Map;

/** A JSON merge patch (RFC 7386): objects merge, null removes, and anything else replaces. */
public final class MergePatch {
  private MergePatch() {}

  public static JsonObject apply(JsonObject target, JsonObject patch) {
    JsonObject result = target;
    for (Map.Entry<String, Object> field : patch.entrySet()) {
      Object value =
          field.getValue() instanceof JsonObject nested
              ? apply(target.object(field.getKey()), nested)
              : field.getValue();
      result = result.with(field.getKey(), value.equals(Json.NULL) ? null : value);
    }
    return result;
  }
}
