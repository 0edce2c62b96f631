package dev.restmapper.internal.concurrent;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;

/** Time, chance and threads, so that a test can replace all three. */
public interface Scheduler extends Executor {
  /** A scheduled task. */
  interface Timer {
    Timer NONE = () -> {};

    void cancel();
  }

  long nanoTime();

  Instant wallClock();

  /** Returns a number from 0 up to 1. */
  double random();

  /** Runs a short task later. It must not block, and must not call users' code. */
  Timer schedule(long delayNanos, Runnable task);

  /** Runs one of our own steps. It must not block, and must not call users' code. */
  @Override
  void execute(Runnable step);

  /** Runs a step that sends a request, which the client's interceptors can make block. */
  default void send(Runnable request) {
    execute(request);
  }

  /** Runs users' code on a thread that it has to itself. */
  void callBack(Runnable usersCode);

  /** Runs users' code that comes in thousands and seldom blocks, such as a future's callbacks. */
  default void callBackInTurn(Runnable usersCode) {
    callBack(usersCode);
  }

  /** Blocks the caller for a result. */
  <T> T await(CompletableFuture<T> future, long nanos)
      throws InterruptedException, TimeoutException;

  /** Drops the timers, steps and requests that have not begun. Users' code is left alone. */
  void shutdown();

  /** Converts a duration, capped at a century so that sums of times cannot overflow. */
  static long nanos(Duration duration) {
    return Comparators.min(duration, Duration.ofDays(36_500)).toNanos();
  }
}
