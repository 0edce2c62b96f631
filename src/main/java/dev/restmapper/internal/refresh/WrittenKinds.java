package dev.restmapper.internal.refresh;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toSet;

import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.ReadResult;
import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.StoredCrd;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The CRDs and APIServices that a wrapped client has just written. Discovery trails a write, so a
 * lookup that would find the written kind waits until discovery shows it as written. A write is
 * forgotten after 10 s, or once it has been shown for so long that no server can still lack it.
 */
final class WrittenKinds {
  private static final long TIMEOUT_NANOS = Reloader.WRITE_TIMEOUT.toNanos();

  /** A healthy server lists a CRD sooner, so there a write costs no read of the CRD. */
  private static final long OVERDUE_NANOS = MILLISECONDS.toNanos(200);

  /** A write. That of an APIService has a version in place of mappings. */
  private static final class Write {
    final GroupVersion where;
    final Catalog expected;
    final long time;
    @Nullable String refusal;

    Write(GroupVersion where, List<RestMapping> mappings, long time) {
      this.where = where;
      expected = new Catalog(DiscoverySnapshot.of(mappings), Map.of(), Set.of(where.group()));
      this.time = time;
    }

    List<RestMapping> mappings() {
      return expected.snapshot().mappings();
    }

    boolean isShownIn(ReadResult result) {
      DiscoverySnapshot snapshot = result.catalog().snapshot();
      if (!where.isWholeGroup()) {
        return snapshot.mappings().stream().anyMatch(m -> GroupVersion.of(m).equals(where));
      }
      return mappings().stream().allMatch(written -> isShown(written, result));
    }

    boolean concerns(PendingLookup lookup) {
      if (lookup.role == PendingLookup.Role.REFRESH) {
        return where.isWholeGroup();
      }
      return where.isWholeGroup()
          ? lookup.scope.includes(where.group()) && !lookup.misses(expected)
          : !Collections.disjoint(lookup.scope.named(), List.of(where, where.wholeGroup()));
    }
  }

  private final long maxServerLag;
  private final Map<String, Write> byName = new HashMap<>();
  private final Set<Write> unshown = new HashSet<>();

  WrittenKinds(long maxServerLag) {
    this.maxServerLag = maxServerLag;
  }

  /** A re-created CRD can still be listed with its old plural or scope. */
  private static boolean isShown(RestMapping written, ReadResult result) {
    return PendingLookup.hitsOf(c -> c.snapshot().mappingFor(written.gvr()), result.catalog())
        .stream()
        .map(RestMapping.class::cast)
        .anyMatch(
            listed ->
                listed.gvk().equals(written.gvk())
                    && listed.isNamespaced() == written.isNamespaced()
                    && !result.doubts().leaving().contains(listed));
  }

  void add(String name, GroupVersion where, List<RestMapping> mappings, ReadResult last, long now) {
    remove(name);
    // A mapper that nobody uses makes no reads, which would otherwise do this.
    byName.values().removeIf(old -> now - old.time >= TIMEOUT_NANOS);
    unshown.removeIf(old -> now - old.time >= TIMEOUT_NANOS);
    Write write = new Write(where, mappings, now);
    byName.put(name, write);
    if (!write.isShownIn(last)) {
      unshown.add(write);
    }
  }

  boolean isEmpty() {
    return byName.isEmpty();
  }

  void remove(String name) {
    unshown.remove(byName.remove(name));
  }

  void readEnded(ReadResult result, long now) {
    unshown.clear();
    for (Iterator<Write> writes = byName.values().iterator(); writes.hasNext(); ) {
      Write write = writes.next();
      boolean shown = write.isShownIn(result);
      write.mappings().stream()
          .filter(result.notComing()::containsKey)
          .findFirst()
          .ifPresent(mapping -> write.refusal = describe(mapping, result));
      if (now - write.time >= (shown ? maxServerLag : TIMEOUT_NANOS) || "".equals(write.refusal)) {
        writes.remove();
      } else if (shown) {
        write.refusal = null;
      } else if (write.refusal == null) {
        unshown.add(write);
      }
    }
  }

  /** Returns an empty text if the CRD is gone. */
  private static String describe(RestMapping refused, ReadResult result) {
    String reason = requireNonNull(result.notComing().get(refused));
    return reason.isEmpty()
        ? ""
        : Text.oneLine(
            "%s is not served, because the server refused the names of its CRD %s. %s"
                .formatted(refused.gvk(), StoredCrd.nameOf(refused), reason));
  }

  /** The writes from before a lookup's call that it has to wait for. */
  private Stream<Write> awaitedBy(PendingLookup lookup, long now) {
    return unshown.stream()
        .filter(write -> write.time <= lookup.calledAt && now - write.time < TIMEOUT_NANOS)
        .filter(write -> write.concerns(lookup));
  }

  boolean holdsUp(PendingLookup lookup, long now) {
    return !unshown.isEmpty() && awaitedBy(lookup, now).findAny().isPresent();
  }

  /** The mappings that a lookup waits for, and whose CRDs may have been refused. */
  Stream<RestMapping> overdueFor(PendingLookup lookup, long now) {
    return awaitedBy(lookup, now)
        .filter(write -> now - write.time >= OVERDUE_NANOS)
        .flatMap(write -> write.mappings().stream());
  }

  /** The server's reason for refusing a CRD that a lookup would have found, or null. */
  @Nullable String refusalFor(PendingLookup lookup, long now) {
    for (Write write : byName.values()) {
      if (write.refusal != null && now - write.time < TIMEOUT_NANOS && write.concerns(lookup)) {
        return write.refusal;
      }
    }
    return null;
  }

  boolean concern(PendingLookup lookup) {
    return byName.values().stream().anyMatch(write -> write.concerns(lookup));
  }

  Set<String> unshownGroups() {
    return unshown.stream().map(write -> write.where.group()).collect(toSet());
  }

  /** When lookups next stop waiting for a write that is not shown. */
  long nextTimeout() {
    return unshown.stream()
        .mapToLong(write -> write.time + TIMEOUT_NANOS)
        .min()
        .orElse(ReadSchedule.NEVER);
  }
}
