package dev.restmapper.internal.discovery;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.internal.concurrent.BoundedMap;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The deletions of CRDs that we know of from more than discovery. Thread-safe. */
public final class DeletedCrds {
  /** A report has to end, because nobody may tell us when its CRD is created again. */
  private static final long REPORT_NANOS = SECONDS.toNanos(10);

  private record Crd(String group, String plural) {}

  private final Scheduler clock;

  @GuardedBy("this")
  private final Map<Crd, Long> reportedAt = new HashMap<>();

  @GuardedBy("this")
  private final Map<GroupVersionResource, Evidence> removals = new BoundedMap<>(4096);

  public DeletedCrds(Scheduler clock) {
    this.clock = clock;
  }

  /** Notes that the watch, a write of our own or the user has reported a deletion. */
  public synchronized void deleted(String group, String plural) {
    long now = clock.nanoTime();
    reportedAt.values().removeIf(time -> now - time >= REPORT_NANOS);
    reportedAt.put(new Crd(group, plural), now);
  }

  /** Notes that a CRD, or any in the group if the plural is null, may have been created again. */
  public synchronized void written(String group, @Nullable String plural) {
    reportedAt
        .keySet()
        .removeIf(
            crd -> crd.group().equals(group) && (plural == null || crd.plural().equals(plural)));
  }

  synchronized boolean isReported(RestMapping mapping) {
    Long time = reportedAt.get(new Crd(mapping.gvr().group(), mapping.gvr().resource()));
    return time != null && clock.nanoTime() - time < REPORT_NANOS;
  }

  synchronized void removed(RestMapping mapping, Evidence evidence) {
    removals.put(mapping.gvr(), evidence);
  }

  /**
   * Whether more than discovery speaks for the last removal of a mapping. An APIService's kind has
   * no CRD even while it is served, so a CRD's word does not count against a live watch.
   */
  public synchronized boolean isConfirmed(RestMapping removed, boolean hasLiveWatch) {
    Evidence evidence = removals.get(removed.gvr());
    return evidence == Evidence.REPORTED_DELETED
        || isReported(removed)
        || (evidence == Evidence.CRD_AGREES && !hasLiveWatch);
  }
}
