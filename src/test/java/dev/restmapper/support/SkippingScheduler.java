package dev.restmapper.support;

import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.ThreadScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;

/** Real threads and time, which a test can also move forward. */
public final class SkippingScheduler implements Scheduler {
  private record Pending(long due, Runnable task) {}

  private final Scheduler real = new ThreadScheduler("restmapper-cache");
  private final Map<Object, Pending> pending = new ConcurrentHashMap<>();
  private final AtomicLong skipped = new AtomicLong();

  /** How many tasks have been given to workers. */
  public final AtomicLong tasks = new AtomicLong();

  /** Runs on the thread that hands users' code over, with whatever locks that thread has. */
  public volatile Runnable beforeCallBack = () -> {};

  /** Moves the clock on, and runs the timers that have fallen due. */
  public void skip(Duration time) {
    skipped.addAndGet(time.toNanos());
    Map.copyOf(pending)
        .forEach(
            (key, timer) -> {
              if (timer.due() - nanoTime() <= 0) {
                fire(key);
              }
            });
  }

  private void fire(Object key) {
    Pending timer = pending.remove(key);
    if (timer != null) {
      timer.task().run();
    }
  }

  @Override
  public long nanoTime() {
    return real.nanoTime() + skipped.get();
  }

  @Override
  public Timer schedule(long delayNanos, Runnable task) {
    Object key = new Object();
    pending.put(key, new Pending(nanoTime() + delayNanos, task));
    real.schedule(delayNanos, () -> fire(key));
    return () -> pending.remove(key);
  }

  @Override
  public void execute(Runnable task) {
    tasks.incrementAndGet();
    real.execute(task);
  }

  @Override
  public void callBack(Runnable usersCode) {
    beforeCallBack.run();
    real.callBack(usersCode);
  }

  @Override
  public <T> T await(CompletableFuture<T> future, long nanos)
      throws InterruptedException, TimeoutException {
    return real.await(future, nanos);
  }

  @Override
  public Instant wallClock() {
    return real.wallClock();
  }

  @Override
  public double random() {
    return real.random();
  }

  @Override
  public void shutdown() {
    real.shutdown();
  }
}
