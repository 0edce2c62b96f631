package dev.restmapper.internal.mock;

import com.google.common.collect.ImmutableList;
import dev.restmapper.internal.mock.validation.Causes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a delete does with an object's dependents. A finalizer holds the owner meanwhile. */
enum Propagation {
  ORPHAN("Orphan", ImmutableList.of("orphan")),
  FOREGROUND("Foreground", ImmutableList.of("foregroundDeletion")),
  BACKGROUND("Background", ImmutableList.of());

  private final String policy;

  private final ImmutableList<String> finalizer;

  Propagation(String policy, ImmutableList<String> finalizer) {
    this.policy = policy;
    this.finalizer = finalizer;
  }

  static Propagation named(String policy) {
    List<String> policies = Stream.of(values()).map(value -> value.policy).toList();
    Causes.requireOption("propagationPolicy", policy, policies);
    return values()[policies.indexOf(policy)];
  }

  /** The policy that an object's finalizers ask for. */
  static Propagation of(StoredObject object) {
    return Stream.of(values())
        .filter(value -> object.finalizers().containsAll(value.finalizer))
        .findFirst()
        .orElse(BACKGROUND);
  }

  /** An object's finalizers, with this policy's in place of any other's. */
  List<?> finalizersFor(StoredObject object) {
    if (of(object) == this) {
      return object.finalizers();
    }
    List<Object> finalizers = new ArrayList<>(object.finalizers());
    Stream.of(values()).forEach(value -> finalizers.removeAll(value.finalizer));
    finalizers.addAll(finalizer);
    return finalizers;
  }
}
