package dev.restmapper;

import dev.restmapper.internal.refresh.MapperState;
import dev.restmapper.internal.refresh.ReadHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A mapper's health and counters at one moment. The counters start when it is built. */
public final class MapperStatus {
  private final WatchState watchState;
  private final ReadHistory.Totals totals;
  private final MapperState state;

  MapperStatus(WatchState watchState, MapperState state, ReadHistory.Totals totals) {
    this.watchState = watchState;
    this.totals = totals;
    this.state = state;
  }

  /** {@return the state of the CRD watch} */
  public WatchState watchState() {
    return watchState;
  }

  /** {@return when the last good read ended; empty before the first} */
  public Optional<Instant> lastRead() {
    return Optional.ofNullable(totals.lastRead());
  }

  /** {@return why the latest read failed; empty again once one works} */
  public Optional<Throwable> lastError() {
    return Optional.ofNullable(state.last().error());
  }

  /** {@return how many lookups a loaded snapshot could not answer} */
  public long misses() {
    return totals.misses();
  }

  /** {@return how many of those misses the reload limit refused, or made wait their turn} */
  public long throttledMisses() {
    return totals.throttledMisses();
  }

  /**
   * Counts the reads, good or failed, by what first asked for each.
   *
   * @return counts for {@code load}, {@code miss}, {@code refresh}, {@code reset}, {@code
   *     invalidate}, {@code poll}, {@code watch}, {@code await} and {@code retry}
   */
  public Map<String, Long> reloads() {
    return totals.reads();
  }

  /** {@return how many of the {@link #reloads()} failed, under the same keys} */
  public Map<String, Long> failedReloads() {
    return totals.failedReads();
  }

  /** {@return the time spent in all reads} */
  public Duration reloadTime() {
    return totals.readTime();
  }

  /** {@return how many mappings the snapshot has} */
  public int mappingCount() {
    return state.snapshot().mappings().size();
  }

  /** {@return the API groups that are served, even those with no resources} */
  public Set<String> groups() {
    return state.last().catalog().groups();
  }

  /** {@return the group versions that the snapshot could not read} */
  public Set<String> unavailableGroupVersions() {
    return state.snapshot().unavailableGroupVersions();
  }

  @Override
  public String toString() {
    return "MapperStatus[watch=%s, mappings=%s, unavailable=%s, lastRead=%s, lastError=%s]"
        .formatted(
            watchState,
            mappingCount(),
            unavailableGroupVersions(),
            totals.lastRead(),
            state.last().error());
  }
}
