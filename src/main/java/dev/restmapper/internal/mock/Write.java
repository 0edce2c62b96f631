package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.apply.Ownership;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.json.Bodies;
import dev.restmapper.internal.mock.schema.Forms;
import dev.restmapper.internal.mock.validation.Causes;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * One create, update, patch or apply. Each works out the whole object that the client wants, has
 * its owners recorded, is validated, and ends in {@link #commit}. The live object of a create is
 * empty.
 */
final class Write {
  private static final String APPLY = "application/apply-patch+yaml";

  private final Cluster cluster;
  private final ResourceType type;
  private final Facet facet;
  private final Authorization authorization;
  private final ApiRequest request;
  private final Identity identity;
  private final Decoding decoding;
  private final Ownership ownership;

  Write(Cluster cluster, ResourceType type, Facet facet, Authorization authorization) {
    this.cluster = cluster;
    this.type = type;
    this.facet = facet;
    this.authorization = authorization;
    this.request = authorization.request();
    this.identity = new Identity(type, facet, authorization.path().namespace());
    this.decoding = new Decoding(type, facet, request);
    this.ownership =
        Ownership.now(type.schema(), type.apiVersion(), facet.subresource(), request.manager());
  }

  ApiReply.Document create() {
    JsonObject sent = decoding.decode(Bodies.parseObject(request.body()));
    String name = identity.nameFor(sent, taken -> !live(taken).isEmpty());
    JsonObject object = replaced(JsonObject.EMPTY, identity.stamp(sent, name));
    if (Preconditions.hasVersion(sent) && !request.isDryRun()) {
      throw new ApiError(
          500, "InternalError", "resourceVersion should not be set on objects to be created");
    }
    if (!live(name).isEmpty()) {
      throw type.alreadyExists(name);
    }
    return commit(JsonObject.EMPTY, object);
  }

  ApiReply.Document update(String name) {
    JsonObject sent = decoding.decode(Bodies.parseObject(request.body()));
    return replace(identity.stamp(sent, name), target(name, KindTraits.isCreatedByPut(type)));
  }

  ApiReply.Document patch(String name) {
    if (request.contentType().equals(APPLY)) {
      return apply(name);
    }
    UnaryOperator<JsonObject> patch = Patches.of(request, type);
    JsonObject live = target(name, false);
    return replace(
        identity.stamp(decoding.decode(patch.apply(facet.show().apply(live))), name), live);
  }

  private ApiReply.Document replace(JsonObject sent, JsonObject live) {
    Preconditions.check(type, sent.meta("name"), sent.object("metadata"), live);
    if (!live.isEmpty() && !facet.subresource().equals("scale")) {
      Preconditions.requireVersion(type, sent);
    }
    return commit(live, replaced(live, sent));
  }

  /** Defaults come before the owners, and so belong to the writer. */
  private JsonObject replaced(JsonObject live, JsonObject sent) {
    JsonObject wanted = KindRules.withSecretData(type, accept(live, withDefaults(sent)));
    return validated(live, ownership.update(live, wanted));
  }

  private ApiReply.Document apply(String name) {
    if (request.parameter("fieldManager").isEmpty()) {
      throw Causes.refusal(
          Causes.OPTIONS,
          "",
          causes -> causes.required("fieldManager", "is required for apply patch"));
    }
    JsonObject body = Bodies.parseObject(request.body());
    if (body.text("apiVersion").isEmpty() || body.text("kind").isEmpty()) {
      throw ApiError.badRequest("an applied object must have apiVersion and kind");
    }
    if (body.at("metadata", "managedFields") instanceof List) {
      throw ApiError.badRequest("metadata.managedFields must be nil");
    }
    JsonObject sent = identity.stamp(body, name);
    JsonObject live = target(name, true);
    decoding.checkApplied(sent);
    Preconditions.check(type, name, sent.object("metadata"), live);
    JsonObject blank = JsonObject.ofKind(type.apiVersion(), type.kind());
    JsonObject merged =
        ownership.apply(live, sent, object -> accept(blank, object), request.flag("force"));
    // A server does not prune the result of an apply, so validation refuses a null in it.
    JsonObject wanted = withServersMetadata(live, withDefaults(merged));
    return commit(live, validated(live, KindRules.withSecretData(type, wanted)));
  }

  private JsonObject live(String name) {
    StoredObject stored = cluster.store.get(type.key(identity.namespace(), name));
    return stored == null ? JsonObject.EMPTY : type.view(stored.json());
  }

  /** The live object. Some writes create one that is missing, if their user may do that too. */
  private JsonObject target(String name, boolean creates) {
    JsonObject live = live(name);
    if (live.isEmpty()) {
      if (!creates || !facet.subresource().isEmpty()) {
        throw type.notFound(name);
      }
      authorization.require("create");
    }
    return live;
  }

  private JsonObject withDefaults(JsonObject object) {
    return object.text("kind").equals(type.kind())
        ? cluster.workloads.withReplicas(type, KindRules.withDefaults(type, object))
        : object;
  }

  /** What the path lets a client change. */
  private JsonObject accept(JsonObject live, JsonObject sent) {
    return withServersMetadata(live, facet.accept().apply(live, sent));
  }

  /** A deletionTimestamp that an update adds is left in, for validation to refuse. */
  private static JsonObject withServersMetadata(JsonObject live, JsonObject object) {
    JsonObject result = object;
    for (String field :
        List.of(
            "uid",
            "resourceVersion",
            "generation",
            "creationTimestamp",
            "deletionGracePeriodSeconds")) {
      result = result.withFieldOf(live, "metadata", field);
    }
    return live.isEmpty() || !live.meta("deletionTimestamp").isEmpty()
        ? result.withFieldOf(live, "metadata", "deletionTimestamp")
        : result;
  }

  private JsonObject validated(JsonObject live, JsonObject wanted) {
    authorization.refuseEscalation(live, wanted);
    JsonObject object = KindRules.withStatus(type, facet, facet.stored(type, live, wanted));
    Validation.check(type, facet, live, object);
    return type.name().equals(ResourceType.CRDS) ? cluster.crds.withAcceptedNames(object) : object;
  }

  private ApiReply.Document commit(JsonObject live, JsonObject valid) {
    JsonObject json = type.view(KindRules.withGeneration(type, live, valid));
    StoredObject object = new StoredObject(type, json);
    if (live.isEmpty()) {
      cluster.deletions.refuseIfItsHolderIsGoing(object);
      cluster.lateWrites.refuseIfLate(object);
      object =
          object
              .withMeta("uid", UUID.randomUUID().toString())
              .withMeta("creationTimestamp", ownership.time());
    } else if (comparable(live).equals(comparable(json))) {
      object = new StoredObject(type, live);
    }
    if (!request.isDryRun() && !object.json().equals(live)) {
      if (cluster.deletions.isDue(object)) {
        cluster.store.remove(object.key());
      } else {
        object = cluster.store.put(object);
      }
    }
    JsonObject shown = request.present(facet.show().apply(object.json()));
    return new ApiReply.Document(live.isEmpty() ? 201 : 200, shown, decoding.warnings());
  }

  /** Two objects are the same if they differ only in empty parts and in their managers' times. */
  private List<Object> comparable(JsonObject object) {
    return List.of(
        Forms.padded(object.withMeta("managedFields", null), type.schema()),
        object.objects("metadata", "managedFields").stream()
            .map(entry -> entry.with("time", entry.containsKey("time")))
            .collect(Collectors.toSet()));
  }
}
