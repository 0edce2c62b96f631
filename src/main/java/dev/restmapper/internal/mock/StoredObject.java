package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.JsonObject;
import java.util.List;

/** An object, and the type through which it was last written. */
record StoredObject(ResourceType type, JsonObject json) {
  ObjectKey key() {
    return type.key(json.meta("namespace"), json.meta("name"));
  }

  String uid() {
    return json.meta("uid");
  }

  boolean isTerminating() {
    return !json.meta("deletionTimestamp").isEmpty();
  }

  List<?> finalizers() {
    return json.list("metadata", "finalizers");
  }

  List<JsonObject> ownerReferences() {
    return json.objects("metadata", "ownerReferences");
  }

  StoredObject withMeta(String name, Object value) {
    return new StoredObject(type, json.withMeta(name, value));
  }
}
