package dev.restmapper.internal.mock.patch;

import dev.restmapper.internal.mock.json.Json;
import dev.restmapper.internal.mock.json.JsonObject;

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
              return Json.NULL.equals(patch.get(name)) ? null : value;
            });
  }
}
