package dev.restmapper.internal.mock;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.apply.Ownership;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Does what a cluster's controllers do after a delete, before the request is answered.
 *
 * <p>A change puts the object and its relatives on a list: its owners, its dependents, its
 * namespace and its CRD. Each is then looked at once, and takes at most one step, which is a change
 * too. A CRD always takes its objects with it; the rest happens only while collection is on.
 */
final class GarbageCollector {
  private enum Owner {
    /** Also one that cannot be looked up, because its kind or its scope is wrong. */
    PRESENT,
    AWAITING_DEPENDENTS,
    GONE
  }

  private final Store store;
  private final Catalog catalog;
  private final Deletions deletions;
  private final SetMultimap<String, ObjectKey> dependentsByUid = LinkedHashMultimap.create();
  private final Set<ObjectKey> pending = new LinkedHashSet<>();

  /** The objects that have changed themselves. If one is a marked holder, it is then emptied. */
  private final Set<ObjectKey> unswept = new HashSet<>();

  /** Deleted owners by uid. Their kind may be gone too by the time that anybody asks. */
  private final Map<String, ObjectKey> deletedOwners = new HashMap<>();

  GarbageCollector(Store store, Catalog catalog, Deletions deletions) {
    this.store = store;
    this.catalog = catalog;
    this.deletions = deletions;
    store.observe(this::follow);
  }

  private void follow(Store.Change change) {
    ObjectKey key = change.key();
    StoredObject before = change.before();
    StoredObject after = change.after();
    if (before != null) {
      pending.addAll(dependentsByUid.get(before.uid()));
      if (after == null && dependentsByUid.containsKey(before.uid())) {
        deletedOwners.put(before.uid(), key);
      }
      for (JsonObject reference : before.ownerReferences()) {
        dependentsByUid.remove(reference.text("uid"), key);
        ownerKey(key, reference).ifPresent(pending::add);
      }
      pending.addAll(List.of(key.itsNamespace(), key.itsCrd()));
    }
    if (after != null) {
      after.ownerReferences().forEach(reference -> dependentsByUid.put(reference.text("uid"), key));
      pending.add(key);
      unswept.add(key);
    }
  }

  void lookAtEverything() {
    store.all("").forEach(object -> pending.add(object.key()));
    unswept.addAll(pending);
  }

  /** Takes steps until none is left. */
  void run() {
    while (!pending.isEmpty()) {
      ObjectKey key = pending.iterator().next();
      pending.remove(key);
      StoredObject object = store.get(key);
      if (object != null && object.isTerminating()) {
        finishDeleting(object);
      } else if (object != null && deletions.isCollecting()) {
        checkOwners(object);
      }
    }
    unswept.clear();
  }

  private void finishDeleting(StoredObject object) {
    if (unswept.remove(object.key())) {
      deletions
          .heldBy(object)
          .filter(held -> !held.isTerminating())
          .toList()
          .forEach(held -> deletions.delete(held, Propagation.BACKGROUND));
    }
    if (deletions.isDue(object)) {
      store.remove(object.key());
    } else if (deletions.isCollecting() && Propagation.of(object) == Propagation.ORPHAN) {
      orphanDependents(object);
    } else if (deletions.isCollecting() && Propagation.of(object) == Propagation.FOREGROUND) {
      if (dependents(object).noneMatch(dependent -> blocks(dependent, object))) {
        edit(object, "finalizers", Propagation.BACKGROUND.finalizersFor(object));
      }
    }
  }

  private void orphanDependents(StoredObject owner) {
    List<StoredObject> dependents = dependents(owner).toList();
    for (StoredObject dependent : dependents) {
      keepOwners(dependent, reference -> !reference.text("uid").equals(owner.uid()));
    }
    if (dependents.isEmpty()) {
      edit(owner, "finalizers", Propagation.BACKGROUND.finalizersFor(owner));
    }
    pending.add(owner.key());
  }

  private static boolean blocks(StoredObject dependent, StoredObject owner) {
    return dependent.ownerReferences().stream()
        .anyMatch(ref -> ref.text("uid").equals(owner.uid()) && ref.isTrue("blockOwnerDeletion"));
  }

  private void checkOwners(StoredObject object) {
    List<Owner> owners = object.ownerReferences().stream().map(ref -> owner(object, ref)).toList();
    if (owners.stream().allMatch(Owner.PRESENT::equals)) {
      return;
    }
    if (owners.contains(Owner.PRESENT)) {
      keepOwners(object, reference -> owner(object, reference) == Owner.PRESENT);
    } else if (owners.contains(Owner.AWAITING_DEPENDENTS)
        && dependentsByUid.containsKey(object.uid())) {
      deletions.delete(withoutCycle(object), Propagation.FOREGROUND);
    } else {
      deletions.delete(object, Propagation.of(object));
    }
  }

  /** Owners that wait for each other would wait for ever, so this object stops blocking its own. */
  private StoredObject withoutCycle(StoredObject object) {
    if (dependents(object).noneMatch(GarbageCollector::awaitsDependents)) {
      return object;
    }
    List<JsonObject> references = new ArrayList<>(object.ownerReferences());
    references.replaceAll(reference -> reference.with("blockOwnerDeletion", false));
    return edit(object, "ownerReferences", references);
  }

  private Owner owner(StoredObject dependent, JsonObject reference) {
    Optional<ObjectKey> key = ownerKey(dependent.key(), reference);
    if (key.isEmpty()) {
      // A cluster-scoped object cannot name a namespaced owner, so it outlives that: a real leak.
      ObjectKey deleted = deletedOwners.get(reference.text("uid"));
      return deleted != null
              && List.of("", dependent.key().namespace()).contains(deleted.namespace())
          ? Owner.GONE
          : Owner.PRESENT;
    }
    StoredObject owner = store.get(key.get());
    if (owner == null || !owner.uid().equals(reference.text("uid"))) {
      return Owner.GONE;
    }
    return awaitsDependents(owner) ? Owner.AWAITING_DEPENDENTS : Owner.PRESENT;
  }

  private static boolean awaitsDependents(StoredObject object) {
    return object.isTerminating() && Propagation.of(object) == Propagation.FOREGROUND;
  }

  private Optional<ObjectKey> ownerKey(ObjectKey dependent, JsonObject reference) {
    return catalog
        .find(reference.text("apiVersion"), reference.text("kind"))
        .filter(type -> !type.mapping().isNamespaced() || !dependent.namespace().isEmpty())
        .map(type -> type.key(dependent.namespace(), reference.text("name")));
  }

  private Stream<StoredObject> dependents(StoredObject owner) {
    return dependentsByUid.get(owner.uid()).stream().map(store::get).filter(Objects::nonNull);
  }

  private void keepOwners(StoredObject object, Predicate<JsonObject> kept) {
    edit(object, "ownerReferences", object.ownerReferences().stream().filter(kept).toList());
  }

  /** Changes a list in an object's metadata, as an update by the controller manager would. */
  private StoredObject edit(StoredObject object, String field, List<?> items) {
    ResourceType type = object.type();
    JsonObject edited =
        Ownership.now(type.schema(), type.apiVersion(), "", "kube-controller-manager")
            .update(object.json(), object.json().withMeta(field, items));
    StoredObject result = new StoredObject(type, edited);
    if (deletions.isDue(result)) {
      store.remove(result.key());
      return result;
    }
    return store.put(result);
  }
}
