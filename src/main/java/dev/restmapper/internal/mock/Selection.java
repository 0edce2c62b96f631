package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.LabelSelectors;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The objects that a request to a collection is about, and their list. */
final class Selection {
  private final ResourceType type;
  private final String namespace;
  private final ApiRequest request;
  private final Predicate<JsonObject> selectors;

  /** An empty namespace stands for all of them. */
  Selection(ResourceType type, String namespace, ApiRequest request) {
    this.type = type;
    this.namespace = namespace;
    this.request = request;
    this.selectors =
        LabelSelectors.parse(request.parameter("labelSelector"))
            .and(FieldSelectors.parse(request.parameter("fieldSelector"), type));
  }

  boolean includes(@Nullable StoredObject object) {
    return object != null
        && (namespace.isEmpty() || namespace.equals(object.key().namespace()))
        && selectors.test(object.json());
  }

  List<StoredObject> current(Store store) {
    return store.in(type.table(), namespace).filter(this::includes).toList();
  }

  List<StoredObject> at(Store store, long revision) {
    return store.at(type.table(), revision).stream().filter(this::includes).toList();
  }

  JsonObject list(List<StoredObject> objects, long revision) {
    JsonObject empty =
        request.wantsMetadataOnly()
            ? JsonObject.ofKind("meta.k8s.io/v1", "PartialObjectMetadataList")
            : JsonObject.ofKind(type.apiVersion(), type.kind() + "List");
    return empty
        .withMeta("resourceVersion", Long.toString(revision))
        .with("items", objects.stream().map(object -> present(object.json())).toList());
  }

  JsonObject present(JsonObject stored) {
    return request.present(type.view(stored));
  }
}
