package dev.restmapper.internal.mock;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps an operator that has yet to see a reset from undoing it, since the next test would find the
 * objects. It would make an owner's dependents again. And the Java Operator SDK adds its finalizer
 * by a server-side apply, which creates an object that is gone.
 */
final class LateWrites {
  private final Set<String> removedUids = new HashSet<>();
  private final Set<ObjectKey> removedWithNoFinalizer = new HashSet<>();

  void noteRemoved(List<StoredObject> removed) {
    for (StoredObject object : removed) {
      removedUids.add(object.uid());
      if (object.finalizers().isEmpty()) {
        removedWithNoFinalizer.add(object.key());
      }
    }
  }

  void refuseIfLate(StoredObject created) {
    if (created.ownerReferences().stream().anyMatch(ref -> removedUids.contains(ref.text("uid")))) {
      throw created.type().conflict(created.key().name(), "a reset of the mock removed its owner");
    }
    if (removedWithNoFinalizer.contains(created.key()) && isOnlyAnAppliedFinalizer(created)) {
      throw created
          .type()
          .conflict(
              created.key().name(), "a reset of the mock removed it before this finalizer came");
    }
  }

  private static boolean isOnlyAnAppliedFinalizer(StoredObject created) {
    return created.json().objects("metadata", "managedFields").stream()
        .filter(entry -> entry.text("operation").equals("Apply"))
        .map(entry -> entry.object("fieldsV1"))
        .anyMatch(
            owned ->
                owned.keySet().equals(Set.of("f:metadata"))
                    && owned.object("f:metadata").keySet().equals(Set.of("f:finalizers")));
  }
}
