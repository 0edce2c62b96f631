package dev.restmapper.internal.refresh;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import dev.restmapper.internal.discovery.Completeness.State;
import dev.restmapper.internal.discovery.ReadResult;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.wire.GroupVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts reads and misses, and logs what each read decided and when something starts to fail or
 * recovers.
 */
public final class ReadHistory {
  private static final Logger log = LoggerFactory.getLogger(ReadHistory.class);

  /** The counters at one moment. The maps have every cause, by its lower-case name. */
  public record Totals(
      long misses,
      long throttledMisses,
      Map<String, Long> reads,
      Map<String, Long> failedReads,
      Duration readTime,
      @Nullable Instant lastRead) {}

  private final LongAdder misses = new LongAdder();
  private final LongAdder throttledMisses = new LongAdder();
  private final Map<Cause, Long> reads = new EnumMap<>(Cause.class);
  private final Map<Cause, Long> failedReads = new EnumMap<>(Cause.class);
  private Duration readTime = Duration.ZERO;
  private @Nullable Instant lastRead;

  public void countMiss() {
    misses.increment();
  }

  void countThrottledMiss() {
    throttledMisses.increment();
  }

  synchronized void record(Cause cause, ReadResult result, long nanos, Instant now) {
    reads.merge(cause, 1L, Long::sum);
    readTime = readTime.plusNanos(nanos);
    if (result.error() == null) {
      lastRead = now;
    } else {
      failedReads.merge(cause, 1L, Long::sum);
    }
  }

  public synchronized Totals totals() {
    return new Totals(
        misses.sum(),
        throttledMisses.sum(),
        byName(reads),
        byName(failedReads),
        readTime,
        lastRead);
  }

  private static Map<String, Long> byName(Map<Cause, Long> counts) {
    ImmutableMap.Builder<String, Long> named = ImmutableMap.builder();
    for (Cause cause : Cause.values()) {
      named.put(Ascii.toLowerCase(cause.name()), counts.getOrDefault(cause, 0L));
    }
    return named.buildOrThrow();
  }

  static void logRead(long number, ReadResult before, ReadResult after, int answered) {
    Throwable error = after.error();
    if (log.isDebugEnabled()) {
      log.debug(
          "Read {} of discovery {}. It leaves {} mappings where there were {}, answers {} callers, and"
              + " is {}known to be complete. Groups kept until their absence is proven: {}",
          number,
          error == null ? "worked" : "failed: " + error.getMessage(),
          after.catalog().snapshot().mappings().size(),
          before.catalog().snapshot().mappings().size(),
          answered,
          after.completeness().whyNot() == null ? "" : "not ",
          ReadScope.groups(after.doubts().groups()));
    }
    if (error != null && before.error() == null) {
      log.warn("Cannot read API discovery; any last mappings are kept: {}", error.getMessage());
    } else if (error == null && before.error() != null) {
      log.info("API discovery is readable again");
    }
    Throwable incomplete = after.completeness().whyNot();
    State check = after.completeness().state();
    if (incomplete != null
        && check != before.completeness().state()
        && (check == State.STARTING || check == State.REFUSED)) {
      log.warn("API discovery was read, but may lack groups: {}", incomplete.getMessage());
    }
    Map<GroupVersion, Throwable> wasDown = before.catalog().failures();
    Map<GroupVersion, Throwable> isDown = after.catalog().failures();
    Set<GroupVersion> lost = Sets.difference(isDown.keySet(), wasDown.keySet());
    if (!lost.isEmpty()) {
      log.warn(
          "Discovery of {} is unavailable; any last mappings are kept: {}",
          lost,
          requireNonNull(isDown.get(lost.iterator().next())).getMessage());
    }
    Set<GroupVersion> back = Sets.difference(wasDown.keySet(), isDown.keySet());
    if (!back.isEmpty()) {
      log.info("Discovery of {} is no longer unavailable", back);
    }
  }
}
