package dev.restmapper.cache;

import dev.restmapper.mapping.GroupKind;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A way to get at a kind's objects. Every read starts the kind, and counts as a use of it. */
interface StoreReads {
  /** Reads one namespace, or all for null. The reader may be run twice. */
  <T> T many(GroupKind kind, @Nullable String namespace, Function<ObjectIndex, T> reader);

  Optional<CachedObject> one(GroupKind kind, @Nullable String namespace, String name);
}
