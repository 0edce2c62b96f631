package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;

import dev.restmapper.internal.watch.Selection;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the mapping that a read is to use, and checks the read's arguments against it. */
record KindLookup(CacheContext context, WatchedKinds kinds) {

  /** For a read of one namespace, or of all for null. A miss makes the mapper reload. */
  RestMapping forMany(GroupKind kind, @Nullable String namespace) {
    kinds.checkOpen();
    if (namespace != null) {
      checkNamespace(namespace);
    }
    RestMapping mapping = find(kind);
    checkArgument(
        namespace == null || mapping.isNamespaced(),
        "%s is cluster-scoped, so it takes no namespace",
        kind);
    return mapping;
  }

  private RestMapping find(GroupKind kind) {
    try {
      return context
          .spec(kind)
          .findChosen(context.mapper(), kind)
          .orElseGet(() -> context.mapper().mappingFor(kind));
    } catch (NoMatchException absent) {
      Optional.ofNullable(kinds.ifStarted(kind)).ifPresent(KindCache::checkAbsence);
      throw absent;
    }
  }

  RestMapping forOne(GroupKind kind, @Nullable String namespace) {
    RestMapping mapping = forMany(kind, namespace);
    checkArgument(
        namespace != null || !mapping.isNamespaced(),
        "%s is namespaced, so it needs a namespace",
        kind);
    return mapping;
  }

  static String checkNamespace(String namespace) {
    checkArgument(Selection.isNamespace(namespace), "A namespace must be a lower-case DNS label");
    return namespace;
  }
}
