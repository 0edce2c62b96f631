package dev.restmapper.internal.mock;

import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.json.Json;
import dev.restmapper.internal.mock.json.JsonObject;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The objects that a request to a collection is about, and their list. */
final class Selection {
  /** Where a page begins: in the store as it was at the first page, after the last object sent. */
  private record Cursor(long revision, String after) {
    static Cursor decode(String token) {
      try {
        JsonObject fields =
            Json.parseObject(
                new String(Base64.getUrlDecoder().decode(token), StandardCharsets.UTF_8));
        return new Cursor(fields.number("revision"), fields.text("after"));
      } catch (IllegalArgumentException | ApiError e) {
        throw ApiError.badRequest("invalid continue token");
      }
    }

    String encode() {
      String json = Json.write(Map.of("revision", revision, "after", after));
      return Base64.getUrlEncoder()
          .withoutPadding()
          .encodeToString(json.getBytes(StandardCharsets.UTF_8));
    }
  }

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
    return store.in(type.table()).filter(this::includes).toList();
  }

  JsonObject page(Store store) {
    Cursor cursor = cursor(store);
    List<StoredObject> rest =
        store.at(type.table(), cursor.revision()).tailMap(cursor.after(), false).values().stream()
            .filter(this::includes)
            .toList();
    // A server answers resourceVersion=0 from its cache, which does not page.
    long limit = request.parameter("resourceVersion").equals("0") ? 0 : request.number("limit");
    if (limit <= 0 || limit >= rest.size()) {
      return list(rest, cursor.revision());
    }
    List<StoredObject> page = rest.subList(0, (int) limit);
    String last = page.get(page.size() - 1).key().position();
    boolean counted =
        (request.parameter("labelSelector") + request.parameter("fieldSelector")).isEmpty();
    return list(page, cursor.revision())
        .withMeta("continue", new Cursor(cursor.revision(), last).encode())
        .withMeta("remainingItemCount", counted ? rest.size() - limit : null);
  }

  private Cursor cursor(Store store) {
    if (!request.parameter("continue").isEmpty()) {
      return Cursor.decode(request.parameter("continue"));
    }
    long asked = request.number("resourceVersion");
    if (asked > store.revision()) {
      throw new ApiError(
          504,
          "Timeout",
          "Too large resource version: " + asked + ", current: " + store.revision(),
          ApiError.causes(List.of(Map.of("reason", "ResourceVersionTooLarge"))));
    }
    boolean exact = request.parameter("resourceVersionMatch").equals("Exact");
    return new Cursor(exact ? asked : store.revision(), "");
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
