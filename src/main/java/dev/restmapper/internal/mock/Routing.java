package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.json.Bodies;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.mapping.GroupVersionResource;
import java.util.List;
import java.util.Optional;

/** Takes one request for objects to what answers it. */
final class Routing {
  private final Cluster cluster;
  private final ApiPath path;
  private final ApiRequest request;
  private final Authorization authorization;

  Routing(Cluster cluster, ApiPath encoded, ApiRequest request) {
    this.cluster = cluster;
    this.path =
        new ApiPath(
            encoded.core(),
            encoded.group(),
            encoded.version(),
            encoded.resource(),
            segment(encoded.namespace()),
            segment(encoded.name()),
            encoded.subresource());
    this.request = request;
    this.authorization = new Authorization(cluster.roles, path, request);
  }

  private static String segment(String encoded) {
    return ApiRequest.decode(encoded.replace("+", "%2B"));
  }

  /** Empty if nothing is served at the path. A user without the right does not learn that. */
  Optional<ApiReply> answer() {
    authorization.require(verb());
    return cluster
        .catalog
        .find(new GroupVersionResource(path.group(), path.version(), path.resource()))
        .filter(this::fitsScope)
        .map(this::route);
  }

  private boolean fitsScope(ResourceType type) {
    boolean acrossNamespaces = !path.named() && request.method().equals("GET");
    return path.namespace().isEmpty()
        ? !type.mapping().isNamespaced() || acrossNamespaces
        : type.mapping().isNamespaced();
  }

  private ApiReply route(ResourceType type) {
    String verb = verb();
    cluster.failures.throwIfPlanned(type, verb, path.name());
    if (verb.equals("create") && type.has("eviction") && path.subresource().equals("eviction")) {
      return new ApiReply.Document(201, cluster.deletions.evict(find(type), request));
    }
    Facet facet = Facet.of(type, path.subresource());
    if (!allows(type, verb)) {
      throw new ApiError(
          405,
          "MethodNotAllowed",
          "the server does not allow this method on the requested resource");
    }
    if (Reviews.isOne(type)) {
      JsonObject review = Bodies.parseObject(request.body());
      return new ApiReply.Document(
          201, new Reviews(cluster.roles).answer(type, review, request.user()));
    }
    return switch (verb) {
      case "get" -> ok(request.present(facet.show().apply(type.view(find(type).json()))));
      case "list" -> ok(cluster.pages.list(selection(type), request));
      case "watch" -> new Watch(cluster.store, cluster.catalog, type, selection(type), request);
      case "create" -> new Write(cluster, type, facet, authorization).create();
      case "update" -> new Write(cluster, type, facet, authorization).update(path.name());
      case "patch" -> new Write(cluster, type, facet, authorization).patch(path.name());
      case "delete" -> ok(cluster.deletions.delete(type, find(type), request));
      default -> ok(deleteAll(type));
    };
  }

  /** Discovery leaves out some verbs of a CRD that is being deleted, but they still work. */
  private boolean allows(ResourceType type, String verb) {
    return !verb.isEmpty()
        && (!type.builtIn() || type.mapping().verbs().contains(verb))
        && (!path.named() || !verb.equals("create"))
        && (path.subresource().isEmpty() || !verb.equals("delete"));
  }

  /** Empty if the method means nothing on that path. */
  private String verb() {
    return switch (request.method()) {
      case "GET" -> path.named() ? "get" : request.flag("watch") ? "watch" : "list";
      case "POST" -> "create";
      case "PUT" -> path.named() ? "update" : "";
      case "PATCH" -> path.named() ? "patch" : "";
      case "DELETE" -> path.named() ? "delete" : "deletecollection";
      default -> "";
    };
  }

  private Selection selection(ResourceType type) {
    return new Selection(type, path.namespace(), request);
  }

  private StoredObject find(ResourceType type) {
    StoredObject object = cluster.store.get(type.key(path.namespace(), path.name()));
    if (object == null) {
      throw type.notFound(path.name());
    }
    return object;
  }

  private JsonObject deleteAll(ResourceType type) {
    Selection selection = selection(type);
    List<StoredObject> objects = selection.current(cluster.store);
    JsonObject list = selection.list(objects, cluster.store.revision());
    objects.forEach(object -> cluster.deletions.delete(type, object, request));
    return list;
  }

  private static ApiReply ok(JsonObject body) {
    return new ApiReply.Document(200, body);
  }
}
