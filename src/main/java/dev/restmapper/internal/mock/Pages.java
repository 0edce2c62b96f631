package dev.restmapper.internal.mock;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Answers lists. A continue token names the rest of a list, as it was at its first page. */
final class Pages {
  private static final int TOKENS_KEPT = 100;
  private static final String TOKEN_PREFIX = "page-";

  private record Rest(long revision, List<StoredObject> objects) {}

  private final Store store;
  private final Cache<String, Rest> byToken =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(TOKENS_KEPT).build();

  Pages(Store store) {
    this.store = store;
  }

  JsonObject list(Selection selection, ApiRequest request) {
    String token = request.parameter("continue");
    Rest rest = token.isEmpty() ? whole(selection, request) : continued(token);
    List<StoredObject> objects = rest.objects();
    // A server answers resourceVersion=0 from its cache, which does not page.
    long limit = request.parameter("resourceVersion").equals("0") ? 0 : request.number("limit");
    if (limit <= 0 || limit >= objects.size()) {
      return selection.list(objects, rest.revision());
    }
    String next = TOKEN_PREFIX + UUID.randomUUID();
    byToken.put(next, new Rest(rest.revision(), objects.subList((int) limit, objects.size())));
    boolean counted =
        (request.parameter("labelSelector") + request.parameter("fieldSelector")).isEmpty();
    return selection
        .list(objects.subList(0, (int) limit), rest.revision())
        .withMeta("continue", next)
        .withMeta("remainingItemCount", counted ? objects.size() - limit : null);
  }

  private Rest whole(Selection selection, ApiRequest request) {
    long asked = request.number("resourceVersion");
    if (asked > store.revision()) {
      throw new ApiError(
          504,
          "Timeout",
          "Too large resource version: " + asked + ", current: " + store.revision(),
          ApiError.causes(List.of(Map.of("reason", "ResourceVersionTooLarge"))));
    }
    return request.parameter("resourceVersionMatch").equals("Exact")
        ? new Rest(asked, selection.at(store, asked))
        : new Rest(store.revision(), selection.current(store));
  }

  private Rest continued(String token) {
    Rest rest = byToken.getIfPresent(token);
    if (rest == null) {
      throw token.startsWith(TOKEN_PREFIX)
          ? ApiError.expired("the continue token is too old")
          : ApiError.badRequest("invalid continue token");
    }
    return rest;
  }
}
