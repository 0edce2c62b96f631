package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.json.Bodies;
import dev.restmapper.internal.mock.patch.JsonPatch;
import dev.restmapper.internal.mock.patch.MergePatch;
import dev.restmapper.internal.mock.patch.StrategicPatch;
import dev.restmapper.internal.mock.schema.Forms;
import java.util.List;
import java.util.function.UnaryOperator;

/** Picks what a patch that is not an apply does to an object, by its content type. */
final class Patches {
  private Patches() {}

  static UnaryOperator<JsonObject> of(ApiRequest request, ResourceType type) {
    String contentType = request.contentType();
    if (contentType.equals("application/json-patch+json")) {
      return object -> jsonPatch(object, Bodies.parseList(request.body()), type);
    }
    if (contentType.equals("application/merge-patch+json")) {
      return object -> MergePatch.apply(object, Bodies.parseObject(request.body()));
    }
    if (contentType.equals("application/strategic-merge-patch+json") && type.builtIn()) {
      return object ->
          StrategicPatch.apply(object, Bodies.parseObject(request.body()), type.schema());
    }
    throw new ApiError(
        415, "UnsupportedMediaType", type.name() + " cannot be patched with " + contentType);
  }

  private static JsonObject jsonPatch(JsonObject object, List<?> operations, ResourceType type) {
    try {
      return JsonPatch.apply(object, operations);
    } catch (ApiError e) {
      // A path may lead through an empty part that the object would have on a real server.
      return JsonPatch.apply(Forms.padded(object, type.schema()), operations);
    }
  }
}
