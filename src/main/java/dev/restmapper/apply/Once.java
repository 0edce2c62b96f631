package dev.restmapper.apply;

import static java.util.Objects.requireNonNullElseGet;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Works each value out once, while the other threads that want it wait. If that throws, the next
 * thread tries its own way.
 */
final class Once<K, V> {
  private final Map<K, Object> locks = new ConcurrentHashMap<>();
  private final Map<K, V> values = new ConcurrentHashMap<>();

  V get(K key, Supplier<V> compute) {
    // The map's own computeIfAbsent would make unrelated keys wait for a request.
    synchronized (locks.computeIfAbsent(key, absent -> new Object())) {
      V value = requireNonNullElseGet(values.get(key), compute);
      values.put(key, value);
      return value;
    }
  }

  Optional<V> ifKnown(K key) {
    return Optional.ofNullable(values.get(key));
  }
}
