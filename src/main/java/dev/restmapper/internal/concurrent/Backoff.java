package dev.restmapper.internal.concurrent;

import java.time.Duration;

/** Delays that double with each failure, with jitter. Not thread-safe. */
public final class Backoff {
  private final Scheduler scheduler;
  private final long firstNanos;
  private final long longestNanos;
  private long nextNanos;

  public Backoff(Scheduler scheduler, Duration first, Duration longest) {
    this.scheduler = scheduler;
    firstNanos = first.toNanos();
    longestNanos = longest.toNanos();
    nextNanos = firstNanos;
  }

  /** Returns the delay after one more failure: half to all of the current step. */
  public long nextNanos() {
    long step = nextNanos;
    nextNanos = Math.min(longestNanos, 2 * step);
    return (long) ((double) step * (1 + scheduler.random()) / 2);
  }

  /** Another with the same steps, at the first of them. */
  public Backoff fresh() {
    return new Backoff(scheduler, Duration.ofNanos(firstNanos), Duration.ofNanos(longestNanos));
  }

  public void reset() {
    nextNanos = firstNanos;
  }
}
