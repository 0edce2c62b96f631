package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks that seldom block on a thread of the cached pool, so that a burst of them takes one
 * thread. While they do block, and so take more than a millisecond each, more threads join in.
 * Tasks must not throw.
 */
final class TaskQueue implements Executor {
  private static final int CHECK_MILLIS = 20;

  private final SharedThreads threads;

  @GuardedBy("this")
  private final Queue<Runnable> queue = new ArrayDeque<>();

  /** Whether a thread is on its way to the queue: none has found it empty since one was started. */
  @GuardedBy("this")
  private boolean served;

  @GuardedBy("this")
  private boolean checking;

  @GuardedBy("this")
  private int takenSinceCheck;

  TaskQueue(SharedThreads threads) {
    this.threads = threads;
  }

  @Override
  public synchronized void execute(Runnable task) {
    queue.add(task);
    if (!served) {
      addThread();
    }
    if (!checking) {
      checkLater();
    }
  }

  private synchronized void addThread() {
    served = true;
    threads.cached.execute(
        () -> {
          for (Runnable task = next(); task != null; task = next()) {
            task.run();
          }
        });
  }

  private synchronized @Nullable Runnable next() {
    takenSinceCheck++;
    served = served && !queue.isEmpty();
    return queue.poll();
  }

  private synchronized void checkLater() {
    checking = true;
    takenSinceCheck = 0;
    threads.schedule(MILLISECONDS.toNanos(CHECK_MILLIS), this::check);
  }

  private synchronized void check() {
    checking = false;
    if (!queue.isEmpty()) {
      if (takenSinceCheck < CHECK_MILLIS) {
        addThread();
      }
      checkLater();
    }
  }
}
