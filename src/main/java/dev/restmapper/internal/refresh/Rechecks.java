package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.ReadScope;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns hints that discovery is changing into reads: one when a fixed window closes, then a series
 * of re-checks, because discovery trails its events and no further event comes.
 */
final class Rechecks {
  private static final long WINDOW_NANOS = MILLISECONDS.toNanos(100);

  /** The gaps double from one window, and add up to 6.3 s: past a multi-server cluster's 5 s. */
  private static final int SERIES = 6;

  private static final long SERIES_NANOS = WINDOW_NANOS * ((1 << SERIES) - 1);

  /** Rest for this many times a read's work, which keeps reads under a fifth of a core. */
  private static final int REST_FACTOR = 5;

  private final Reloader reloader;
  private final Scheduler scheduler;

  // Guarded by this.
  private final Map<String, Long> lastHintByGroup = new HashMap<>();
  private Cause cause = Cause.WATCH;
  private Scheduler.Timer timer = Scheduler.Timer.NONE;
  private long timers;
  private boolean reading;
  private boolean windowOpen;
  private long windowEnd;
  private long restEnd;
  private int step;

  /** A hint that names no group costs a full read at once, and one more at the end. */
  private int fullReadsDue;

  Rechecks(Reloader reloader, Scheduler scheduler) {
    this.reloader = reloader;
    this.scheduler = scheduler;
    restEnd = scheduler.read();
  }

  /** Notes that a group, or any group if null, is changing. */
  synchronized void hint(Cause why, @Nullable String group) {
    long now = scheduler.read();
    if (group == null || lastHintByGroup.size() >= ReadScope.MOST_NAMES) {
      fullReadsDue = 2;
    } else {
      lastHintByGroup.put(group, now);
    }
    if (!windowOpen) {
      cause = why;
      windowOpen = true;
      windowEnd = now + WINDOW_NANOS;
      if (!reading) {
        readAt(windowEnd);
      }
    }
  }

  private void readAt(long time) {
    long now = scheduler.read();
    long id = ++timers;
    timer.cancel();
    timer = scheduler.schedule(Math.max(time - now, restEnd - now), () -> read(id));
  }

  private synchronized void read(long id) {
    if (id != timers) {
      return;
    }
    if (windowOpen) {
      windowOpen = false;
      step = 0;
    }
    reading = true;
    long start = scheduler.read();
    boolean full = fullReadsDue == 2 || (fullReadsDue == 1 && step == SERIES);
    fullReadsDue -= full ? 1 : 0;
    ReadScope scope =
        full
            ? ReadScope.ALL
            : ReadScope.groups(lastHintByGroup.keySet()).plus(ReadScope.GROUP_LIST);
    if (reloader.isInUse()) {
      // If this fails, the reloader adds its scope to the next read.
      Futures.then(reloader.request(cause, scope), verdict -> done(start, verdict.error() == null));
    } else {
      done(start, true);
    }
  }

  private synchronized void done(long start, boolean worked) {
    long now = scheduler.read();
    reading = false;
    restEnd = now + REST_FACTOR * reloader.view().reading().workNanos();
    if (worked) {
      lastHintByGroup.values().removeIf(hinted -> start - hinted >= SERIES_NANOS);
    }
    if (windowOpen) {
      readAt(windowEnd);
    } else if (!worked) {
      step = 0;
      readAt(now + WINDOW_NANOS);
    } else if (step < SERIES) {
      readAt(now + (WINDOW_NANOS << step++));
    }
  }
}
