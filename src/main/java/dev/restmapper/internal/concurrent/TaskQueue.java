package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks that seldom block, one after another on a thread of the cached pool, so that a burst
 * of them takes one thread. A task that does block keeps that thread, and the queue moves on to
 * another. Tasks must not throw.
 */
final class TaskQueue implements Executor {
  private static final long STALL_NANOS = MILLISECONDS.toNanos(20);

  private final SharedThreads threads;

  @GuardedBy("this")
  private final Queue<Runnable> queue = new ArrayDeque<>();

  /** Stands for the thread that may take the next task; null while there is none. */
  @GuardedBy("this")
  private @Nullable Object runner;

  @GuardedBy("this")
  private boolean moved;

  @GuardedBy("this")
  private boolean checking;

  TaskQueue(SharedThreads threads) {
    this.threads = threads;
  }

  @Override
  public synchronized void execute(Runnable task) {
    queue.add(task);
    if (runner == null) {
      startRunner();
    }
    if (!checking) {
      checkLater();
    }
  }

  private synchronized void startRunner() {
    Object own = new Object();
    runner = own;
    threads.cached.execute(
        () -> {
          for (Runnable task = next(own); task != null; task = next(own)) {
            task.run();
          }
        });
  }

  private synchronized @Nullable Runnable next(Object own) {
    if (!own.equals(runner)) {
      return null;
    }
    moved = true;
    runner = queue.isEmpty() ? null : own;
    return queue.poll();
  }

  private synchronized void checkLater() {
    checking = true;
    moved = false;
    threads.schedule(STALL_NANOS, this::check);
  }

  private synchronized void check() {
    checking = false;
    if (!queue.isEmpty()) {
      if (!moved) {
        startRunner();
      }
      checkLater();
    }
  }
}
