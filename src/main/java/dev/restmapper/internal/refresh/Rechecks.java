package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.primitives.Longs;
import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.internal.discovery.ReadScope;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns hints that discovery is changing into times to read: one when a window closes that the
 * first hint opened, and then a series of re-checks, because discovery trails its events and no
 * further event comes.
 */
final class Rechecks {
  private static final long MIN_WINDOW_NANOS = MILLISECONDS.toNanos(8);

  /**
   * Four come within a second; the last is past the 5 s that several servers take to list a CRD.
   */
  private static final long[] AFTER_WINDOW_MILLIS = {50, 150, 400, 850, 2400, 6400};

  private static final long SERIES_NANOS = MILLISECONDS.toNanos(Longs.max(AFTER_WINDOW_MILLIS));

  /**
   * The first few reads of a burst come at once, and the later ones 100 ms apart. Re-checks count
   * too, because they fall between the windows of hints that come at a slower pace.
   */
  private final TokenBucket reads = new TokenBucket(3, MILLISECONDS.toNanos(100));

  private final Map<String, Long> lastHintByGroup = new HashMap<>();
  private Cause cause = Cause.WATCH;
  private long windowEnd = ReadSchedule.NEVER;
  private long seriesStart = -SERIES_NANOS;
  private long lastRead;
  private boolean reading;
  private long restEnd;

  /** A hint that names no group costs a full read at once, and one more at the end. */
  private int fullReadsDue;

  /** Notes that a group, or any group if null, is changing. */
  void hint(Cause why, @Nullable String group, long now) {
    if (group == null || lastHintByGroup.size() >= StaleGroups.MAX_GROUPS) {
      fullReadsDue = 2;
    } else {
      lastHintByGroup.put(group, now);
    }
    if (!isWindowOpen()) {
      cause = why;
      windowEnd = now + Math.max(MIN_WINDOW_NANOS, reads.nanosUntilToken(now));
    }
  }

  Cause cause() {
    return cause;
  }

  boolean isWindowOpen() {
    return windowEnd != ReadSchedule.NEVER;
  }

  long nextRead() {
    if (isWindowOpen()) {
      return Math.max(windowEnd, restEnd);
    }
    for (long millis : AFTER_WINDOW_MILLIS) {
      long time = seriesStart + MILLISECONDS.toNanos(millis);
      if (time > lastRead) {
        return Math.max(time, restEnd);
      }
    }
    return ReadSchedule.NEVER;
  }

  /** Notes that the read that was due has begun, and returns what it has to cover. */
  ReadScope readBegan(long now) {
    var unused = reads.tryTake(now);
    restEnd = now + reads.nanosUntilToken(now);
    if (isWindowOpen()) {
      seriesStart = windowEnd;
      windowEnd = ReadSchedule.NEVER;
    }
    lastRead = now;
    reading = true;
    boolean full = fullReadsDue == 2 || (fullReadsDue == 1 && now >= seriesStart + SERIES_NANOS);
    fullReadsDue -= full ? 1 : 0;
    ReadScope scope = full ? ReadScope.ALL : ReadScope.groups(lastHintByGroup.keySet());
    lastHintByGroup.values().removeIf(hinted -> now - hinted >= SERIES_NANOS);
    return scope;
  }

  /** Notes the end of any read. If it was one of the series and failed, the series starts again. */
  void readEnded(boolean worked, long now) {
    if (reading) {
      reading = false;
      windowEnd = worked ? windowEnd : Math.min(windowEnd, now);
    }
  }
}
