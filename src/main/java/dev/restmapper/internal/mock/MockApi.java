package dev.restmapper.internal.mock;

import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.json.Json;
import dev.restmapper.internal.mock.json.JsonObject;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Optional;

/**
 * The resource API of the mock server, and the only way into it. One request runs at a time, under
 * the store's lock, and all that follows from it has happened by the time that it is answered.
 */
public final class MockApi {
  private final Store store = new Store();
  private final Catalog catalog = new Catalog(store);
  private final Pages pages = new Pages(store);
  private final Deletions deletions = new Deletions(store);
  private final GarbageCollector collector = new GarbageCollector(store, catalog, deletions);
  private Checkpoint start = Checkpoint.of(store, catalog);

  /** Everything that is served, in a server's order. */
  public List<RestMapping> mappings() {
    synchronized (store) {
      return catalog.mappings();
    }
  }

  /** Serves a kind that has no CRD. */
  public void declare(RestMapping mapping) {
    synchronized (store) {
      catalog.declare(mapping);
    }
  }

  /** Creates a CRD as a request would. */
  public void createCrd(String json) {
    ApiPath crds =
        new ApiPath(false, "apiextensions.k8s.io", "v1", "customresourcedefinitions", "", "", "");
    handle(crds, new ApiRequest("POST", "fieldManager=mock", header -> "", json));
  }

  public void setGarbageCollection(boolean on) {
    synchronized (store) {
      deletions.setCollecting(on);
      collector.lookAtEverything();
      collector.run();
    }
  }

  /** Makes the present objects and kinds the ones that a reset returns to. */
  public void keepOnReset() {
    synchronized (store) {
      start = Checkpoint.of(store, catalog);
    }
  }

  /** Returns to the objects of the start, finalizers or not, and to the default settings. */
  public void reset() {
    synchronized (store) {
      collector.disown(start.restore(store, catalog));
      setGarbageCollection(false);
    }
  }

  /**
   * Answers a request, unless nothing is served at its path.
   *
   * @throws ApiError if it is refused
   */
  public Optional<ApiReply> handle(ApiPath path, ApiRequest request) {
    synchronized (store) {
      try {
        return catalog
            .find(new GroupVersionResource(path.group(), path.version(), path.resource()))
            .filter(type -> fitsScope(type, path, request))
            .map(type -> route(type, path, request));
      } finally {
        collector.run();
      }
    }
  }

  private static boolean fitsScope(ResourceType type, ApiPath path, ApiRequest request) {
    boolean acrossNamespaces = !path.named() && request.method().equals("GET");
    return path.namespace().isEmpty()
        ? !type.mapping().isNamespaced() || acrossNamespaces
        : type.mapping().isNamespaced();
  }

  private ApiReply route(ResourceType type, ApiPath path, ApiRequest request) {
    String namespace = segment(path.namespace());
    String name = segment(path.name());
    Facet facet = Facet.of(type, path.subresource());
    String verb = verb(path, request);
    if (!allows(type, path, verb)) {
      throw new ApiError(
          405,
          "MethodNotAllowed",
          "the server does not allow this method on the requested resource");
    }
    if (Reviews.isOne(type)) {
      return new ApiReply.Document(201, Reviews.answer(type, Json.parseObject(request.body())));
    }
    return switch (verb) {
      case "get" ->
          ok(request.present(facet.show().apply(type.view(find(type, namespace, name).json()))));
      case "list" -> ok(pages.list(new Selection(type, namespace, request), request));
      case "watch" ->
          new Watch(store, catalog, type, new Selection(type, namespace, request), request);
      case "create" -> new Write(store, deletions, type, facet, namespace, request).create();
      case "update" -> new Write(store, deletions, type, facet, namespace, request).update(name);
      case "patch" -> new Write(store, deletions, type, facet, namespace, request).patch(name);
      case "delete" -> ok(deletions.delete(type, find(type, namespace, name), request));
      default -> ok(deleteAll(type, new Selection(type, namespace, request), request));
    };
  }

  /** Discovery leaves out some verbs of a CRD that is being deleted, but they still work. */
  private static boolean allows(ResourceType type, ApiPath path, String verb) {
    return !verb.isEmpty()
        && (!type.builtIn() || type.mapping().verbs().contains(verb))
        && (path.subresource().isEmpty() || !verb.equals("delete"));
  }

  private static String segment(String encoded) {
    return ApiRequest.decode(encoded.replace("+", "%2B"));
  }

  /** Empty if the method means nothing on that path. */
  private static String verb(ApiPath path, ApiRequest request) {
    return switch (request.method()) {
      case "GET" -> path.named() ? "get" : request.flag("watch") ? "watch" : "list";
      case "POST" -> path.named() ? "" : "create";
      case "PUT" -> path.named() ? "update" : "";
      case "PATCH" -> path.named() ? "patch" : "";
      case "DELETE" -> path.named() ? "delete" : "deletecollection";
      default -> "";
    };
  }

  private StoredObject find(ResourceType type, String namespace, String name) {
    StoredObject object = store.get(type.key(namespace, name));
    if (object == null) {
      throw type.notFound(name);
    }
    return object;
  }

  private JsonObject deleteAll(ResourceType type, Selection selection, ApiRequest request) {
    List<StoredObject> objects = selection.current(store);
    JsonObject list = selection.list(objects, store.revision());
    objects.forEach(object -> deletions.delete(type, object, request));
    return list;
  }

  private static ApiReply ok(JsonObject body) {
    return new ApiReply.Document(200, body);
  }
}
