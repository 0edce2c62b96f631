package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.schema.ObjectMetaType;
import dev.restmapper.internal.mock.schema.Pruning;
import dev.restmapper.internal.mock.schema.Shapes;
import dev.restmapper.internal.mock.validation.Causes;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Reads what one write sent into its type. A custom kind loses its unknown fields, and {@code
 * fieldValidation} says whether that is worth nothing, a warning or a refusal.
 */
final class Decoding {
  private final ResourceType type;
  private final boolean hasSchema;
  private final boolean isPatch;
  private final String validation;
  private final Set<String> unknownFields = new TreeSet<>();

  Decoding(ResourceType type, Facet facet, ApiRequest request) {
    this.type = type;
    this.hasSchema = !type.builtIn() && !facet.subresource().equals("scale");
    this.isPatch = request.method().equals("PATCH");
    this.validation = request.parameter("fieldValidation");
    Causes.requireOption("fieldValidation", validation, List.of("", "Ignore", "Strict", "Warn"));
  }

  /** For the body of a create or an update, or the result of a patch. */
  JsonObject decode(JsonObject sent) {
    JsonObject known =
        sent.object("metadata")
            .mapValues((name, value) -> ObjectMetaType.SCHEMA.field(name) == null ? null : value);
    List<String> misfits = Shapes.misfits(known, ObjectMetaType.SCHEMA);
    if (!misfits.isEmpty()) {
      throw unreadable("metadata" + misfits.get(0));
    }
    if (!hasSchema) {
      return sent;
    }
    JsonObject pruned = Json.asObject(Pruning.prune(sent, type.openApi(), unknownFields::add));
    if (validation.equals("Strict") && !unknownFields.isEmpty()) {
      throw unreadable("strict decoding error: " + String.join(", ", warnings()));
    }
    return pruned;
  }

  private ApiError unreadable(String why) {
    if (isPatch) {
      return Causes.refusal(type.groupKind(), "", causes -> causes.invalid("patch", "", why));
    }
    return ApiError.badRequest(
        "%s in version \"%s\" cannot be handled as a %s: %s"
            .formatted(type.kind(), type.mapping().gvk().version(), type.kind(), why));
  }

  /** An apply may have no unknown field, whatever {@code fieldValidation} says. */
  void checkApplied(JsonObject sent) {
    List<String> misfits = hasSchema ? Shapes.misfits(sent, type.openApi()) : List.of();
    if (!misfits.isEmpty()) {
      throw new ApiError(
          500,
          "InternalError",
          "failed to create typed patch object: " + String.join(", ", misfits));
    }
  }

  List<String> warnings() {
    return validation.equals("Ignore")
        ? List.of()
        : unknownFields.stream().map(path -> "unknown field " + Json.write(path)).toList();
  }
}
