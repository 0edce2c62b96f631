package dev.restmapper.apply;

import dev.restmapper.apply.ApplyResult.Action;
import dev.restmapper.apply.ApplyResult.Item;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.List;

/** An object as a server gave it, with the mapping that it was reached through. */
record Stored(RestMapping mapping, JsonObject json) {
  /** An object that two groups serve has one of these in both. Some APIs give no uid. */
  record Identity(String uid, String namespace, String name) {}

  /** The items of a list lack their kind. */
  static Stored of(RestMapping mapping, String json) {
    return new Stored(
        mapping,
        JsonObject.ofKind(mapping.gvk().apiVersion(), mapping.gvk().kind())
            .withAll(Json.parseObject(json)));
  }

  ObjectRef ref() {
    return new ObjectRef(mapping.gvk().groupKind(), json.meta("namespace"), json.meta("name"));
  }

  Identity identity() {
    return new Identity(json.meta("uid"), json.meta("namespace"), json.meta("name"));
  }

  String label(String key) {
    return json.text("metadata", "labels", key);
  }

  String annotation(String key) {
    return json.text("metadata", "annotations", key);
  }

  boolean isTerminating() {
    return !json.meta("deletionTimestamp").isEmpty();
  }

  /** The label alone proves nothing, because controllers copy labels to what they make. */
  boolean isMemberOf(String setId, String fieldManager) {
    return label(SetRecord.PART_OF).equals(setId)
        && json.objects("metadata", "managedFields").stream()
            .anyMatch(
                entry ->
                    entry.text("manager").equals(fieldManager)
                        && entry.text("operation").equals("Apply")
                        && entry.text("subresource").isEmpty());
  }

  /**
   * What an apply can change. A server raises the resourceVersion and the generation for an empty
   * list that it does not store, and controllers change the status at any time.
   */
  JsonObject content() {
    JsonObject content =
        json.withMeta("resourceVersion", null)
            .withMeta("generation", null)
            .withMeta("managedFields", null);
    return mapping.subresources().contains("status") ? content.with("status", null) : content;
  }

  GenericKubernetesResource toResource() {
    return Json.convert(json, GenericKubernetesResource.class);
  }

  Item toItem(Action action, List<String> warnings, String reason) {
    return new Item(ref(), mapping.gvk().version(), action, this, warnings, reason);
  }
}
