package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;

import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the mapping that a read is to use, and checks the read's arguments against it. */
record KindLookup(CacheContext context, WatchedKinds kinds) {
  private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

  /** For a read of one namespace, or of all for null. A miss makes the mapper reload. */
  RestMapping forMany(GroupKind kind, @Nullable String namespace) {
    kinds.checkOpen();
    if (namespace != null) {
      checkNamespace(namespace);
    }
    RestMapping mapping =
        context
            .spec(kind)
            .findPinned(context.mapper(), kind)
            .orElseGet(() -> context.mapper().mappingFor(kind));
    checkArgument(
        namespace == null || mapping.isNamespaced(),
        "%s is cluster-scoped, so it takes no namespace",
        kind);
    return mapping;
  }

  RestMapping forOne(GroupKind kind, @Nullable String namespace) {
    RestMapping mapping = forMany(kind, namespace);
    checkArgument(
        namespace != null || !mapping.isNamespaced(),
        "%s is namespaced, so it needs a namespace",
        kind);
    return mapping;
  }

  static boolean isNamespace(String namespace) {
    return NAMESPACE.matcher(namespace).matches();
  }

  static String checkNamespace(String namespace) {
    checkArgument(isNamespace(namespace), "A namespace must be a lower-case DNS label");
    return namespace;
  }
}
