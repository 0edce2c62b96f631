package dev.restmapper.client;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.function.Function;

/** Works a value out once for all the items that have the same kind and class. */
final class PerKind<T> {
  private final Function<HasMetadata, T> function;
  private final Table<GroupVersionKind, Class<?>, T> values = HashBasedTable.create();

  PerKind(Function<HasMetadata, T> function) {
    this.function = function;
  }

  /** It is synchronized for the caller who makes a stream of resources parallel. */
  synchronized T of(HasMetadata item) {
    return values
        .row(Manifest.kindOf(item))
        .computeIfAbsent(item.getClass(), type -> function.apply(item));
  }

  synchronized void forget(GroupVersionKind kind) {
    values.row(kind).clear();
  }
}
