package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import java.util.UUID;

/** What a server does for Namespaces. */
final class Namespaces {
  static final ObjectKey DEFAULT = new ObjectKey(ResourceType.NAMESPACES, "", "default");

  private Namespaces() {}

  static StoredObject defaultOne() {
    JsonObject namespace =
        JsonObject.ofKind("v1", "Namespace")
            .withMeta("name", DEFAULT.name())
            .withMeta("uid", UUID.randomUUID().toString())
            .withMeta("creationTimestamp", Json.now());
    ResourceType type =
        BuiltInKinds.all().stream()
            .filter(mapping -> mapping.gvk().kind().equals("Namespace"))
            .map(ResourceType::ofBuiltIn)
            .findFirst()
            .orElseThrow();
    return new StoredObject(type, withPhase(withNameLabel(namespace)));
  }

  static JsonObject withNameLabel(JsonObject namespace) {
    return namespace.withAt(
        List.of("metadata", "labels", "kubernetes.io/metadata.name"), namespace.meta("name"));
  }

  static JsonObject withPhase(JsonObject namespace) {
    return namespace.text("status", "phase").isEmpty()
        ? namespace.withAt(List.of("status", "phase"), "Active")
        : namespace;
  }
}
