package dev.restmapper.internal.mock;

import dev.restmapper.internal.mock.apply.Ownership;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.json.Json;
import dev.restmapper.internal.mock.json.JsonObject;
import dev.restmapper.internal.mock.schema.Forms;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * One create, update, patch or apply. Each works out the whole object that the client wants, has
 * its owners recorded, and ends in {@link #commit}. The live object of a create is empty.
 */
final class Write {
  private static final String APPLY = "application/apply-patch+yaml";
  private static final int NAME_SUFFIX_LENGTH = 5;

  private final Store store;
  private final Deletions deletions;
  private final ResourceType type;
  private final Facet facet;
  private final String namespace;
  private final ApiRequest request;
  private final Ownership ownership;

  Write(
      Store store,
      Deletions deletions,
      ResourceType type,
      Facet facet,
      String namespace,
      ApiRequest request) {
    this.store = store;
    this.deletions = deletions;
    this.type = type;
    this.facet = facet;
    this.namespace = namespace;
    this.request = request;
    this.ownership =
        Ownership.now(type.schema(), type.apiVersion(), facet.subresource(), request.manager());
  }

  ApiReply.Document create() {
    JsonObject sent = Json.parseObject(request.body());
    String name =
        sent.meta("name").isEmpty() ? freeName(sent.meta("generateName")) : sent.meta("name");
    JsonObject identified = identify(sent, name);
    if (!live(name).isEmpty()) {
      throw type.alreadyExists(name);
    }
    return replace(JsonObject.EMPTY, identified.withMeta("uid", null));
  }

  private String freeName(String prefix) {
    if (prefix.isEmpty()) {
      throw ApiError.invalid(type.kind() + " is invalid: name or generateName is required");
    }
    String name = prefix + UUID.randomUUID().toString().substring(0, NAME_SUFFIX_LENGTH);
    return live(name).isEmpty() ? name : freeName(prefix);
  }

  ApiReply.Document update(String name) {
    JsonObject sent = identify(Json.parseObject(request.body()), name);
    return replace(existing(name), sent);
  }

  ApiReply.Document patch(String name) {
    if (request.contentType().equals(APPLY)) {
      return apply(name);
    }
    UnaryOperator<JsonObject> patch = Patches.of(request, type);
    JsonObject live = existing(name);
    return replace(live, identify(patch.apply(facet.show().apply(live)), name));
  }

  private ApiReply.Document replace(JsonObject live, JsonObject sent) {
    Preconditions.check(type, sent.meta("name"), sent.object("metadata"), live);
    JsonObject wanted = KindRules.withSecretData(type, accept(live, sent));
    return commit(live, ownership.update(live, wanted));
  }

  private ApiReply.Document apply(String name) {
    if (request.parameter("fieldManager").isEmpty()) {
      throw ApiError.invalid("fieldManager is required for an apply");
    }
    JsonObject body = Json.parseObject(request.body());
    if (body.text("apiVersion").isEmpty() || body.text("kind").isEmpty()) {
      throw ApiError.badRequest("an applied object must have apiVersion and kind");
    }
    if (body.at("metadata", "managedFields") instanceof List) {
      throw ApiError.badRequest("metadata.managedFields must be nil");
    }
    JsonObject sent = identify(body, name);
    JsonObject live = facet.subresource().isEmpty() ? live(name) : existing(name);
    Preconditions.check(type, sent.meta("name"), sent.object("metadata"), live);
    JsonObject blank = JsonObject.ofKind(type.apiVersion(), type.kind());
    JsonObject merged =
        ownership.apply(live, sent, object -> accept(blank, object), request.flag("force"));
    return commit(live, KindRules.withSecretData(type, merged));
  }

  private JsonObject live(String name) {
    StoredObject stored = store.get(type.key(namespace, name));
    return stored == null ? JsonObject.EMPTY : type.view(stored.json());
  }

  private JsonObject existing(String name) {
    JsonObject live = live(name);
    if (live.isEmpty()) {
      throw type.notFound(name);
    }
    return live;
  }

  /** Gives an object the identity that the path has, and refuses one that claims another. */
  private JsonObject identify(JsonObject sent, String name) {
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

  /** What the path lets a client change, with the metadata that only the server sets. */
  private JsonObject accept(JsonObject live, JsonObject sent) {
    JsonObject accepted = facet.accept().apply(live, sent);
    for (String field :
        List.of(
            "uid",
            "resourceVersion",
            "generation",
            "creationTimestamp",
            "deletionTimestamp",
            "deletionGracePeriodSeconds")) {
      accepted = accepted.withFieldOf(live, "metadata", field);
    }
    return accepted;
  }

  private ApiReply.Document commit(JsonObject live, JsonObject wanted) {
    JsonObject json = KindRules.withStatus(type, facet.stored(type, live, wanted));
    json = KindRules.withGeneration(type, live, json);
    StoredObject object = new StoredObject(type, json);
    if (live.isEmpty()) {
      deletions.refuseIfItsHolderIsGoing(object);
      object =
          object
              .withMeta("uid", UUID.randomUUID().toString())
              .withMeta("creationTimestamp", ownership.time());
    } else if (comparable(live).equals(comparable(json))) {
      object = new StoredObject(type, live);
    }
    if (!request.isDryRun() && !object.json().equals(live)) {
      if (deletions.isDue(object)) {
        store.remove(object.key());
      } else {
        object = store.put(object);
      }
    }
    JsonObject shown = request.present(facet.show().apply(object.json()));
    return new ApiReply.Document(live.isEmpty() ? 201 : 200, shown);
  }

  /** Two objects are the same if they differ only in empty parts and in their managers' times. */
  private List<Object> comparable(JsonObject object) {
    return List.of(
        Forms.padded(object.withMeta("managedFields", null), type.schema()),
        object.objects("metadata", "managedFields").stream()
            .map(entry -> entry.with("time", null))
            .collect(Collectors.toSet()));
  }
}
