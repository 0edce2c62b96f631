package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.validation.Causes;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * The kind and namespace that a path gives to what is written there.
 *
 * @param namespace empty for a cluster-scoped type
 */
record Identity(ResourceType type, Facet facet, String namespace) {
  private static final int MAX_GENERATED_LENGTH = 63;
  private static final int SUFFIX_LENGTH = 5;

  /** The name that a new object has, or one that is free and begins with its generateName. */
  String nameFor(JsonObject sent, Predicate<String> taken) {
    if (!sent.meta("name").isEmpty()) {
      return sent.meta("name");
    }
    String prefix = sent.meta("generateName");
    if (prefix.isEmpty()) {
      throw Causes.refusal(
          type.groupKind(),
          "",
          causes -> causes.required("metadata.name", "name or generateName is required"));
    }
    String name =
        prefix.substring(0, Math.min(prefix.length(), MAX_GENERATED_LENGTH - SUFFIX_LENGTH))
            + UUID.randomUUID().toString().substring(0, SUFFIX_LENGTH);
    return taken.test(name) ? nameFor(sent, taken) : name;
  }

  /** Gives an object the identity that the path has, and refuses one that claims another. */
  JsonObject stamp(JsonObject sent, String name) {
    JsonObject kind = facet.show().apply(JsonObject.ofKind(type.apiVersion(), type.kind()));
    requireSame("API version", sent.text("apiVersion"), kind.text("apiVersion"));
    requireSame("kind", sent.text("kind"), kind.text("kind"));
    requireSame("name", sent.meta("name"), name);
    if (!namespace.isEmpty()) {
      requireSame("namespace", sent.meta("namespace"), namespace);
    }
    return sent.withFieldOf(kind, "apiVersion")
        .withFieldOf(kind, "kind")
        .withMeta("name", name)
        .withMeta("namespace", namespace.isEmpty() ? null : namespace);
  }

  private static void requireSame(String what, String sent, String inPath) {
    if (!sent.isEmpty() && !sent.equals(inPath)) {
      throw ApiError.badRequest(
          "the %s of the object (%s) does not match the %s on the URL (%s)"
              .formatted(what, sent, what, inPath));
    }
  }
}
