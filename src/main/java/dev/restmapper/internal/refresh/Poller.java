package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.ReadScope;
import java.util.concurrent.atomic.AtomicBoolean;

/** Reads everything at intervals, from the first read on. */
final class Poller {
  /** With jitter, this keeps a legacy poll under one request a second. */
  private static final long NANOS_PER_LEGACY_REQUEST = MILLISECONDS.toNanos(1250);

  private final Reloader reloader;
  private final Scheduler scheduler;
  private final long intervalNanos;
  private final AtomicBoolean started = new AtomicBoolean();

  Poller(Reloader reloader, Scheduler scheduler, long intervalNanos) {
    this.reloader = reloader;
    this.scheduler = scheduler;
    this.intervalNanos = intervalNanos;
  }

  void start() {
    if (started.compareAndSet(false, true)) {
      scheduleNext();
    }
  }

  private void scheduleNext() {
    long interval =
        Math.max(
            intervalNanos, reloader.view().reading().legacyRequests() * NANOS_PER_LEGACY_REQUEST);
    // Jitter only shortens the wait, so that the interval stays an upper bound.
    long delay = (long) ((double) interval * (1 - 0.1 * scheduler.random()));
    scheduler.schedule(
        delay,
        () -> Futures.after(reloader.request(Cause.POLL, ReadScope.ALL), this::scheduleNext));
  }
}
