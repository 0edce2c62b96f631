package dev.restmapper.internal.concurrent;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;

/** Time, chance and threads, so that a test can replace all three. */
public abstract class Scheduler extends Ticker implements Executor {
  /** A scheduled task. */
  public interface Timer {
    Timer NONE = () -> {};

    void cancel();
  }

  /** Runs a short task later. It must not block, and must not call users' code. */
  public abstract Timer schedule(long delayNanos, Runnable task);

  /** Runs a task that may block. After {@link #shutdown}, tasks are dropped. */
  @Override
  public abstract void execute(Runnable task);

  /** Runs users' code, apart from our own tasks. {@link #shutdown} does not affect it. */
  public abstract void callBack(Runnable usersCode);

  /** Blocks the caller for a result. */
  public abstract <T> T await(CompletableFuture<T> future, long nanos)
      throws InterruptedException, TimeoutException;

  public abstract Instant wallClock();

  /** Returns a number from 0 up to 1. */
  public abstract double random();

  /** Drops the timers and interrupts the running tasks, other than the caller's own. */
  public abstract void shutdown();

  /** Converts a duration, capped at a century so that sums of times cannot overflow. */
  public static long nanos(Duration duration) {
    return Comparators.min(duration, Duration.ofDays(36_500)).toNanos();
  }
}
