package dev.restmapper.cache;

import com.google.common.collect.Iterables;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The events that one subscriber has yet to hear. Past a threshold, an event merges into the last
 * one that is queued for its object, so the queue grows with the objects and not with their
 * changes. Not thread-safe.
 *
 * <pre>
 * Queued    Then      Becomes
 * add       update    an add of the new state
 * add       delete    nothing
 * update    update    an update from the first state to the last
 * </pre>
 *
 * <p>An update stays before a delete, because a handler that cannot read the last state needs the
 * one before it.
 */
final class EventQueue {
  private static final long MERGE_BYTES = 8L << 20;

  /** About what an object's metadata and its event take, beside its JSON. */
  private static final long OVERHEAD_BYTES = 512;

  /** A place in the queue. It is equal only to itself. */
  private static final class Slot {
    CacheEvent event;

    Slot(CacheEvent event) {
      this.event = event;
    }
  }

  private final Set<Slot> slots = new LinkedHashSet<>();
  private final Map<ObjectName, Slot> lastOfObject = new HashMap<>();
  private long bytes;

  int size() {
    return slots.size();
  }

  void add(CacheEvent event) {
    ObjectName name = ObjectName.of(event.object());
    Slot last = lastOfObject.get(name);
    boolean mayMerge = bytes >= MERGE_BYTES;
    if (mayMerge && last != null && event.type() == CacheEvent.Type.UPDATED) {
      bytes += bytesOf(event) - bytesOf(last.event);
      last.event = merge(last.event, event);
    } else if (mayMerge
        && last != null
        && last.event.type() == CacheEvent.Type.ADDED
        && event.type() == CacheEvent.Type.DELETED) {
      remove(last);
    } else {
      Slot slot = new Slot(event);
      slots.add(slot);
      lastOfObject.put(name, slot);
      bytes += bytesOf(event);
    }
  }

  private static CacheEvent merge(CacheEvent queued, CacheEvent later) {
    return queued
        .previous()
        .map(first -> CacheEvent.updated(first, later.object()))
        .orElseGet(() -> CacheEvent.added(later.object(), queued.isInitial()));
  }

  @Nullable CacheEvent poll() {
    Slot first = Iterables.getFirst(slots, null);
    if (first == null) {
      return null;
    }
    remove(first);
    return first.event;
  }

  private void remove(Slot slot) {
    slots.remove(slot);
    lastOfObject.remove(ObjectName.of(slot.event.object()), slot);
    bytes -= bytesOf(slot.event);
  }

  private static long bytesOf(CacheEvent event) {
    return OVERHEAD_BYTES + event.object().bytes().length;
  }
}
