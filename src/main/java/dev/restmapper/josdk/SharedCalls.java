package dev.restmapper.josdk;

import com.google.common.base.Throwables;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.UncheckedExecutionException;
import java.util.Objects;

/** Reconciles that ask the same thing at the same time share one call, and its error. */
final class SharedCalls {
  private SharedCalls() {}

  static <K, V> V get(LoadingCache<K, V> calls, K key) {
    try {
      return calls.getUnchecked(key);
    } catch (UncheckedExecutionException e) {
      Throwables.throwIfUnchecked(Objects.requireNonNull(e.getCause()));
      throw e;
    }
  }
}
