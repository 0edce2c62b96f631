package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks on a few threads, and adds threads only in place of those whose tasks block.
 *
 * <p>The JDK's pools either have a fixed size, where a few blocked listeners would delay all
 * others, or start a thread for each task of a burst. This one looks at its threads every few
 * milliseconds for as long as tasks are queued. That check also tries again to start a thread that
 * the system refused, so no task is lost.
 */
final class WorkerPool implements Executor {
  private static final Logger log = LoggerFactory.getLogger(WorkerPool.class);

  private static final int UNBLOCKED_THREADS = 3;
  private static final long CHECK_NANOS = MILLISECONDS.toNanos(10);
  private static final long KEEP_ALIVE_NANOS = MILLISECONDS.toNanos(250);

  /** A thread that waits for I/O looks busy, so any task that takes this long counts as blocked. */
  private static final long LONG_TASK_NANOS = SECONDS.toNanos(1);

  private final ThreadFactory threads;
  private final SharedTimer timer;

  // Guarded by this.
  private final Queue<Runnable> queue = new ArrayDeque<>();
  private final Map<Thread, Long> taskStartByUnblockedThread = new HashMap<>();
  private final Set<Thread> unblocked = new HashSet<>();
  private int idle;
  private boolean checkScheduled;

  WorkerPool(ThreadFactory threads, SharedTimer timer) {
    this.threads = threads;
    this.timer = timer;
  }

  @Override
  public synchronized void execute(Runnable task) {
    queue.add(task);
    notifyAll();
    startThreadsLocked();
  }

  private void startThreadsLocked() {
    int wanted = Math.min(queue.size() - idle, UNBLOCKED_THREADS - unblocked.size());
    try {
      for (int i = 0; i < wanted; i++) {
        Thread thread = threads.newThread(this::work);
        thread.start();
        unblocked.add(thread);
      }
    } catch (OutOfMemoryError noThread) {
      timer.threadRefused(noThread);
    }
    if (queue.size() > idle && !checkScheduled) {
      checkScheduled = true;
      timer.schedule(CHECK_NANOS, this::replaceBlockedThreads);
    }
  }

  private synchronized void replaceBlockedThreads() {
    checkScheduled = false;
    long now = System.nanoTime();
    taskStartByUnblockedThread.forEach(
        (thread, start) -> {
          Thread.State state = thread.getState();
          boolean waits = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
          if (now - start >= (waits ? CHECK_NANOS : LONG_TASK_NANOS)) {
            unblocked.remove(thread);
          }
        });
    taskStartByUnblockedThread.keySet().retainAll(unblocked);
    startThreadsLocked();
  }

  private void work() {
    for (Runnable task = nextTask(); task != null; task = nextTask()) {
      try {
        task.run();
      } catch (Throwable e) {
        log.error("A background task failed", e);
      }
    }
  }

  /** Returns null when the thread is to end. */
  private synchronized @Nullable Runnable nextTask() {
    Thread self = Thread.currentThread();
    taskStartByUnblockedThread.remove(self);
    if (unblocked.add(self) && unblocked.size() > UNBLOCKED_THREADS) {
      // It was blocked, and another thread has taken its place.
      unblocked.remove(self);
      return null;
    }
    long end = System.nanoTime() + KEEP_ALIVE_NANOS;
    idle++;
    while (queue.isEmpty() && end - System.nanoTime() > 0) {
      try {
        NANOSECONDS.timedWait(this, end - System.nanoTime());
      } catch (InterruptedException meantForTheLastTask) {
        // Only a task is ever interrupted, and that one has ended.
      }
    }
    idle--;
    if (queue.isEmpty()) {
      unblocked.remove(self);
      return null;
    }
    Thread.interrupted(); // Clears an interrupt that was meant for the last task.
    taskStartByUnblockedThread.put(self, System.nanoTime());
    return queue.remove();
  }
}
