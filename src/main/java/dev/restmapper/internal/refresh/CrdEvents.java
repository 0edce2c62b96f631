package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.toSet;

import dev.restmapper.internal.wire.StoredCrd;
import dev.restmapper.mapping.DiscoverySnapshot;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * What the watch last said of each CRD that has changed lately. A server that is cut off from etcd
 * can contradict that for longer than the re-checks last, and no event comes when it recovers.
 */
final class CrdEvents {
  /** A CRD that is never established is never listed either, so the reading has to end. */
  private static final long MEMORY_NANOS = MINUTES.toNanos(15);

  private record Event(String group, boolean exists, long time) {}

  private final Map<String, Event> byName = new HashMap<>();

  void saw(String group, String plural, boolean exists, long now) {
    byName.put(plural + "." + group, new Event(group, exists, now));
  }

  /** The groups in which a snapshot has a CRD that was deleted, or lacks one that was written. */
  Set<String> groupsAtOddsWith(DiscoverySnapshot snapshot, long now) {
    byName.values().removeIf(event -> now - event.time() >= MEMORY_NANOS);
    Set<String> groups = byName.values().stream().map(Event::group).collect(toSet());
    Set<String> listed =
        snapshot.mappings().stream()
            .filter(mapping -> groups.contains(mapping.gvr().group()))
            .map(StoredCrd::nameOf)
            .collect(toSet());
    return byName.entrySet().stream()
        .filter(last -> last.getValue().exists() != listed.contains(last.getKey()))
        .map(last -> last.getValue().group())
        .collect(toSet());
  }

  boolean isEmpty() {
    return byName.isEmpty();
  }
}
