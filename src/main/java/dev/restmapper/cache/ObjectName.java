package dev.restmapper.cache;

import dev.restmapper.mapping.GroupKind;
import org.jspecify.annotations.Nullable;

/** What tells an object from every other that exists at the same time. */
record ObjectName(GroupKind kind, @Nullable String namespace, String name) {
  static ObjectName of(CachedObject object) {
    return new ObjectName(object.gvk().groupKind(), object.namespace(), object.name());
  }
}
