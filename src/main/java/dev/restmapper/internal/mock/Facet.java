package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * The side of an object that one path gives access to: the object itself, or a subresource.
 *
 * @param subresource empty for the object itself
 * @param show what a client sees of an object
 * @param accept the live object, changed as far as this path lets what a client sent change it
 */
record Facet(
    String subresource, UnaryOperator<JsonObject> show, BinaryOperator<JsonObject> accept) {

  static Facet of(ResourceType type, String subresource) {
    if (subresource.isEmpty()) {
      return whole("", (live, sent) -> acceptObject(type, live, sent));
    }
    // A kind that a test declared has no CRD that could say whether it has a status.
    boolean declared = !type.builtIn() && type.crdVersion().isEmpty();
    if (!type.has(subresource) && !(declared && subresource.equals("status"))) {
      throw new ApiError(404, "NotFound", type.name() + " has no subresource " + subresource);
    }
    return switch (subresource) {
      case "status", "approval" ->
          whole(subresource, (live, sent) -> acceptStatus(type, live, sent));
      case "ephemeralcontainers", "finalize", "resize" ->
          whole(subresource, (live, sent) -> live.withFieldOf(sent, "spec"));
      case "scale" -> new Facet(subresource, new Scale(type)::show, new Scale(type)::accept);
      default ->
          throw new ApiError(
              405,
              "MethodNotAllowed",
              "the mock server has no %s/%s; give it a reply with expect()"
                  .formatted(type.name(), subresource));
    };
  }

  /**
   * What is stored of an accepted object. The status of a custom kind lets a client claim metadata,
   * as on a real server, but not change it.
   */
  JsonObject stored(ResourceType type, JsonObject live, JsonObject accepted) {
    return subresource.equals("status") && !type.builtIn()
        ? live.withFieldOf(accepted, "status").withFieldOf(accepted, "metadata", "managedFields")
        : accepted;
  }

  private static Facet whole(String subresource, BinaryOperator<JsonObject> accept) {
    return new Facet(subresource, UnaryOperator.identity(), accept);
  }

  private static JsonObject acceptObject(ResourceType type, JsonObject live, JsonObject sent) {
    boolean newNode = live.isEmpty() && type.name().equals("nodes");
    return type.has("status") && !newNode ? sent.withFieldOf(live, "status") : sent;
  }

  private static JsonObject acceptStatus(ResourceType type, JsonObject live, JsonObject sent) {
    JsonObject accepted = sent.withFieldOf(live, "spec");
    return switch (type.name()) {
      case "deployments.apps" -> accepted.withFieldOf(live, "metadata", "labels");
      case "pods" -> accepted.withFieldOf(live, "metadata", "ownerReferences");
      default -> accepted;
    };
  }
}
