package dev.restmapper.cache;

import dev.restmapper.internal.watch.Selection;
import dev.restmapper.mapping.GroupKind;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads whatever a kind's store has, with no lookup and no wait. A closed cache has nothing. */
record LastKnownReads(WatchedKinds kinds) implements StoreReads {
  @Override
  public <T> T many(GroupKind kind, @Nullable String namespace, Function<ObjectIndex, T> reader) {
    String toWatch = namespace != null && Selection.isNamespace(namespace) ? namespace : null;
    return kinds
        .useInBackground(kind)
        .map(cache -> cache.readLastKnown(toWatch, reader))
        .orElseGet(() -> reader.apply(new ObjectIndex()));
  }

  @Override
  public Optional<CachedObject> one(GroupKind kind, @Nullable String namespace, String name) {
    return many(kind, namespace, objects -> objects.get(namespace, name));
  }
}
