package dev.restmapper.internal.concurrent;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Future;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One timer thread, which lives only while something is scheduled. */
final class SharedTimer {
  private static final Logger log = LoggerFactory.getLogger(SharedTimer.class);

  private final ScheduledThreadPoolExecutor executor;
  private final AtomicBoolean warned = new AtomicBoolean();

  SharedTimer(ThreadFactory threads) {
    executor =
        new ScheduledThreadPoolExecutor(1, threads) {
          /** Gives a task its future before the thread is started, which may fail. */
          @Override
          protected <V> RunnableScheduledFuture<V> decorateTask(
              Runnable task, RunnableScheduledFuture<V> future) {
            ((Task) task).future = future;
            return future;
          }
        };
    executor.setRemoveOnCancelPolicy(true);
    executor.setKeepAliveTime(1, SECONDS);
    executor.allowCoreThreadTimeOut(true);
  }

  Scheduler.Timer schedule(long delayNanos, Runnable task) {
    Task queued = new Task(task);
    try {
      var unused = executor.schedule(queued, delayNanos, NANOSECONDS);
    } catch (OutOfMemoryError noThread) {
      // The executor has queued the task, and the next call tries to start the thread again.
      threadRefused(noThread);
    }
    return queued;
  }

  private static final class Task implements Runnable, Scheduler.Timer {
    private final Runnable body;
    private volatile @Nullable Future<?> future;

    Task(Runnable body) {
      this.body = body;
    }

    @Override
    public void run() {
      try {
        body.run();
      } catch (RuntimeException | Error e) {
        log.error("A background task failed", e);
      }
    }

    @Override
    public void cancel() {
      requireNonNull(future).cancel(false);
    }
  }

  /** The JVM reports the system's limit on threads as an OutOfMemoryError. */
  void threadRefused(OutOfMemoryError error) {
    if (warned.compareAndSet(false, true)) {
      log.warn("Cannot start a thread; background work waits until one starts", error);
    }
  }
}
