package dev.restmapper.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.restmapper.internal.concurrent.Scheduler;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Runs everything on the test's thread, in simulated time. */
public final class FakeScheduler implements Scheduler {
  private record Task(long time, long order, Runnable body) {}

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(Comparator.comparingLong(Task::time).thenComparingLong(Task::order));
  private final Random random;
  private long now;
  private long stopwatchStart;
  private long order;
  private boolean shutDown;

  /** Lets a test throw in the middle of the code that asks for the time. */
  public Runnable onWallClock = () -> {};

  public FakeScheduler(long seed) {
    random = new Random(seed);
  }

  @Override
  public long nanoTime() {
    // Real nanoTime values can be negative.
    return now - 1_000_000_000_000L;
  }

  /** The time since the start, or since {@link #restartStopwatch}. */
  public long millis() {
    return (now - stopwatchStart) / 1_000_000;
  }

  public void restartStopwatch() {
    stopwatchStart = now;
  }

  @Override
  public Timer schedule(long delayNanos, Runnable body) {
    Task task = new Task(now + Math.max(0, delayNanos), order++, body);
    if (!shutDown) {
      tasks.add(task);
    }
    return () -> tasks.remove(task);
  }

  @Override
  public void execute(Runnable body) {
    schedule(0, body);
  }

  @Override
  public void callBack(Runnable usersCode) {
    tasks.add(new Task(now, order++, usersCode));
  }

  /** Runs what falls due in the next milliseconds. */
  public void advance(long millis) {
    runUntil(() -> false, now + MILLISECONDS.toNanos(millis));
  }

  private void runUntil(BooleanSupplier done, long end) {
    while (!done.getAsBoolean()) {
      if (tasks.isEmpty() || tasks.peek().time() > end) {
        now = Math.max(now, end);
        return;
      }
      Task task = tasks.remove();
      now = Math.max(now, task.time());
      task.body().run();
    }
  }

  @Override
  public <T> T await(CompletableFuture<T> future, long nanos) throws TimeoutException {
    runUntil(future::isDone, now + nanos);
    if (!future.isDone()) {
      throw new TimeoutException();
    }
    return future.join();
  }

  public int pendingTasks() {
    return tasks.size();
  }

  @Override
  public Instant wallClock() {
    onWallClock.run();
    return Instant.EPOCH.plusNanos(now);
  }

  @Override
  public double random() {
    return random.nextDouble();
  }

  @Override
  public void shutdown() {
    shutDown = true;
    tasks.clear();
  }
}
