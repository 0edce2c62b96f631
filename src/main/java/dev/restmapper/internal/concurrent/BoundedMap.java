package dev.restmapper.internal.concurrent;

import java.util.LinkedHashMap;
import java.util.Map;

/** A map that forgets the entry which was used longest ago, once it is full. Not thread-safe. */
@SuppressWarnings("serial") // It is never serialized.
public final class BoundedMap<K, V> extends LinkedHashMap<K, V> {
  private final int maxSize;

  public BoundedMap(int maxSize) {
    super(16, 0.75f, true);
    this.maxSize = maxSize;
  }

  @Override
  protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
    return size() > maxSize;
  }
}
