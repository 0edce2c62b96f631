package dev.restmapper.internal.mock;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import dev.restmapper.mapping.RestMapping;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** The objects and the declared kinds at one moment, to which a reset returns. */
record Checkpoint(List<StoredObject> objects, List<RestMapping> declared) {
  /** A kind's watches end with its CRD, so that is the first to come and the last to go. */
  private static final Comparator<StoredObject> CRDS_LAST =
      comparing(object -> object.key().table().equals(ResourceType.CRDS));

  static Checkpoint of(Store store, Catalog catalog) {
    return new Checkpoint(store.all("").sorted(CRDS_LAST.reversed()).toList(), catalog.declared());
  }

  /** Undoes the changes since, with events for the watches. Returns the objects that it removed. */
  List<StoredObject> restore(Store store, Catalog catalog) {
    Set<String> kept = objects.stream().map(StoredObject::uid).collect(toSet());
    List<StoredObject> added =
        store.all("").filter(object -> !kept.contains(object.uid())).sorted(CRDS_LAST).toList();
    added.forEach(object -> store.remove(object.key()));
    for (StoredObject object : objects) {
      StoredObject now = store.get(object.key());
      if (now == null
          || !now.withMeta("resourceVersion", "").equals(object.withMeta("resourceVersion", ""))) {
        store.put(object);
      }
    }
    catalog.declareOnly(declared);
    return added;
  }
}
