package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.Bodies;
import java.util.List;
import java.util.stream.Stream;

/**
 * When an object goes. One that has finalizers is only marked, and so is a holder: a CRD or, with
 * garbage collection, a namespace. A marked object goes once it has no finalizer and holds nothing.
 */
final class Deletions {
  private final Store store;
  private boolean collecting;

  Deletions(Store store) {
    this.store = store;
  }

  boolean isCollecting() {
    return collecting;
  }

  void setCollecting(boolean on) {
    collecting = on;
  }

  /** Deletes as a request asks. Returns the object or, for most kinds if it is gone, a Status. */
  JsonObject delete(ResourceType type, StoredObject object, ApiRequest request) {
    return delete(type, object, options(request), request.isDryRun());
  }

  /** An eviction is a delete of its Pod, since no disruption budget has a status here. */
  JsonObject evict(StoredObject pod, ApiRequest request) {
    JsonObject options = Bodies.parseObject(request.body()).object("deleteOptions");
    var unused = delete(pod.type(), pod, options, request.isDryRun());
    return success().with("code", 201);
  }

  private static JsonObject success() {
    return JsonObject.ofKind("v1", "Status")
        .with("metadata", JsonObject.EMPTY)
        .with("status", "Success");
  }

  private JsonObject delete(
      ResourceType type, StoredObject object, JsonObject options, boolean dryRun) {
    String name = object.key().name();
    if (object.key().equals(Namespaces.DEFAULT)) {
      throw type.forbidden(name, "this namespace may not be deleted");
    }
    Preconditions.check(type, name, options.object("preconditions"), object.json());
    String policy =
        options.isTrue("orphanDependents") ? "Orphan" : options.text("propagationPolicy");
    StoredObject marked =
        marked(object, policy.isEmpty() ? Propagation.of(object) : Propagation.named(policy));
    if (!dryRun && options.list("dryRun").isEmpty()) {
      marked = save(object, marked);
    }
    if (stays(marked)) {
      return type.view(marked.json());
    }
    return KindRules.isReturnedWhenDeleted(type)
        ? object.withMeta("resourceVersion", Long.toString(store.revision())).json()
        : success().with("details", type.details(name).with("uid", object.uid()));
  }

  private static JsonObject options(ApiRequest request) {
    return request.body().isEmpty()
        ? JsonObject.EMPTY
            .with("propagationPolicy", request.parameter("propagationPolicy"))
            .with("orphanDependents", request.flag("orphanDependents"))
        : Bodies.parseObject(request.body());
  }

  void delete(StoredObject object, Propagation propagation) {
    save(object, marked(object, propagation));
  }

  private StoredObject save(StoredObject object, StoredObject marked) {
    if (!stays(marked)) {
      store.remove(object.key());
      return marked;
    }
    return marked.equals(object) ? object : store.put(marked);
  }

  private boolean stays(StoredObject marked) {
    return !marked.finalizers().isEmpty() || isHolder(marked);
  }

  private StoredObject marked(StoredObject object, Propagation propagation) {
    JsonObject json = object.json();
    if (collecting) {
      List<?> finalizers = propagation.finalizersFor(object);
      json = json.withMeta("finalizers", finalizers.isEmpty() ? null : finalizers);
    }
    if (!object.isTerminating()) {
      long generation = json.number("metadata", "generation");
      json =
          json.withMeta("deletionTimestamp", Json.now())
              .withMeta("deletionGracePeriodSeconds", 0)
              .withMeta("generation", generation == 0 ? null : generation + 1);
    }
    if (object.key().table().equals(ResourceType.NAMESPACES)) {
      json = json.withAt(List.of("status", "phase"), "Terminating");
    }
    return new StoredObject(object.type(), json);
  }

  private boolean isHolder(StoredObject object) {
    String table = object.key().table();
    return table.equals(ResourceType.CRDS) || (collecting && table.equals(ResourceType.NAMESPACES));
  }

  /** The objects of a CRD, or those in a namespace. */
  Stream<StoredObject> heldBy(StoredObject object) {
    String name = object.key().name();
    if (!isHolder(object)) {
      return Stream.empty();
    }
    return object.key().table().equals(ResourceType.CRDS)
        ? store.in(name, "").filter(held -> !held.type().builtIn())
        : store.all(name);
  }

  /** Whether it is marked, and nothing keeps it any longer. */
  boolean isDue(StoredObject object) {
    return object.isTerminating()
        && object.finalizers().isEmpty()
        && heldBy(object).findAny().isEmpty();
  }

  void refuseIfItsHolderIsGoing(StoredObject created) {
    for (ObjectKey key : List.of(created.key().itsCrd(), created.key().itsNamespace())) {
      StoredObject holder = store.get(key);
      if (holder != null && holder.isTerminating()) {
        String why = holder.type().kind() + " " + key.name() + " is being terminated";
        throw created.type().forbidden(created.key().name(), why);
      }
    }
  }
}
