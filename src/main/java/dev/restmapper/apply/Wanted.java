package dev.restmapper.apply;

import static java.util.stream.Collectors.toSet;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The objects that an apply has put into the set, and that pruning therefore has to spare. */
final class Wanted {
  private final Set<ObjectRef> refs = new HashSet<>();
  private final Set<Stored.Identity> identities = new HashSet<>();

  void add(ObjectRef ref, @Nullable Stored stored) {
    refs.add(ref);
    if (stored != null) {
      identities.add(stored.identity());
    }
  }

  /** Also true of an object that is listed under its former group. */
  boolean contains(Stored object) {
    return refs.contains(object.ref()) || identities.contains(object.identity());
  }

  Set<Place> places() {
    return refs.stream().map(ObjectRef::place).collect(toSet());
  }
}
