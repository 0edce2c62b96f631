package dev.restmapper.cache;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One change to the cache. Reads see it by the time that it is delivered. */
public final class CacheEvent {
  /** What happened to the object. */
  public enum Type {
    /** It is new to the listener. */
    ADDED,
    /** It changed, or is now cached in another version. */
    UPDATED,
    /** It is gone, its kind is gone, or it no longer matches the kind's selectors. */
    DELETED
  }

  private final Type type;
  private final CachedObject object;
  private final @Nullable CachedObject previous;

  /** Whether the cache learned of it from a list, and did not see it happen. */
  private final boolean unseen;

  private CacheEvent(
      Type type, CachedObject object, @Nullable CachedObject previous, boolean unseen) {
    this.type = type;
    this.object = object;
    this.previous = previous;
    this.unseen = unseen;
  }

  static CacheEvent added(CachedObject object, boolean initial) {
    return new CacheEvent(Type.ADDED, object, null, initial);
  }

  static CacheEvent updated(CachedObject before, CachedObject after) {
    return new CacheEvent(Type.UPDATED, after, before, false);
  }

  static CacheEvent deleted(CachedObject object, boolean finalStateUnknown) {
    return new CacheEvent(Type.DELETED, object, null, finalStateUnknown);
  }

  /** {@return what happened} */
  public Type type() {
    return type;
  }

  /** {@return the object after the change; for a delete, its last known state} */
  public CachedObject object() {
    return object;
  }

  /** {@return the object before an update; empty for an add or a delete} */
  public Optional<CachedObject> previous() {
    return Optional.ofNullable(previous);
  }

  /** {@return whether it adds what was there already: from a kind's first list, or replayed} */
  public boolean isInitial() {
    return type == Type.ADDED && unseen;
  }

  boolean isFinalStateUnknown() {
    return type == Type.DELETED && unseen;
  }

  @Override
  public String toString() {
    return type + " " + object;
  }
}
