package dev.restmapper.internal.concurrent;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The JDK pools behind the schedulers of one name. Each thread ends when it has nothing to do. */
final class SharedThreads {
  private static final Logger log = LoggerFactory.getLogger(SharedThreads.class);
  private static final int WORKERS = 3;
  private static final long KEEP_ALIVE_MILLIS = 500;
  private static final long RETRY_NANOS = MILLISECONDS.toNanos(100);

  /** It gets its future before the timer's thread is started, because that can fail. */
  private record Timed(Runnable task, AtomicReference<Future<?>> future) implements Runnable {
    @Override
    public void run() {
      task.run();
    }
  }

  final Executor workers;
  final Executor cached;
  final Executor requests = new TaskQueue(this);
  final Executor callbacks = new TaskQueue(this);

  private final ScheduledThreadPoolExecutor timer;
  private final AtomicBoolean warned = new AtomicBoolean();

  SharedThreads(String name, UnaryOperator<ThreadFactory> wrapper) {
    timer =
        new ScheduledThreadPoolExecutor(1, wrapper.apply(daemons(name + "-timer"))) {
          @Override
          protected <V> RunnableScheduledFuture<V> decorateTask(
              Runnable task, RunnableScheduledFuture<V> future) {
            ((Timed) task).future().set(future);
            return future;
          }
        };
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(KEEP_ALIVE_MILLIS, MILLISECONDS);
    timer.allowCoreThreadTimeOut(true);
    ThreadFactory forSteps = wrapper.apply(daemons(name + "-worker"));
    workers = pool(WORKERS, WORKERS, new LinkedBlockingQueue<>(), forSteps);
    ThreadFactory forUsers = wrapper.apply(daemons(name + "-callback"));
    cached = pool(0, Integer.MAX_VALUE, new SynchronousQueue<>(), forUsers);
  }

  /** A shared thread keeps nothing of the thread that happened to start it. */
  private static ThreadFactory daemons(String prefix) {
    AtomicInteger count = new AtomicInteger();
    return body -> {
      Thread thread = new Thread(null, body, prefix + "-" + count.incrementAndGet(), 0, false);
      thread.setContextClassLoader(SharedThreads.class.getClassLoader());
      thread.setDaemon(true);
      return thread;
    };
  }

  private Executor pool(int core, int max, BlockingQueue<Runnable> queue, ThreadFactory threads) {
    var pool = new ThreadPoolExecutor(core, max, KEEP_ALIVE_MILLIS, MILLISECONDS, queue, threads);
    pool.allowCoreThreadTimeOut(true);
    return task -> submit(pool, task);
  }

  private void submit(Executor pool, Runnable task) {
    try {
      pool.execute(task);
    } catch (OutOfMemoryError noThread) {
      threadRefused(noThread);
      schedule(RETRY_NANOS, () -> submit(pool, task));
    }
  }

  Scheduler.Timer schedule(long delayNanos, Runnable task) {
    Timed timed = new Timed(task, new AtomicReference<>());
    try {
      var unused = timer.schedule(timed, delayNanos, NANOSECONDS);
    } catch (OutOfMemoryError noThread) {
      // The task is queued all the same, and the next call tries to start the thread again.
      threadRefused(noThread);
    }
    return () -> requireNonNull(timed.future().get()).cancel(false);
  }

  /** The JVM reports the system's limit on threads as an OutOfMemoryError. */
  private void threadRefused(OutOfMemoryError error) {
    if (warned.compareAndSet(false, true)) {
      log.warn("Cannot start a thread; background work waits until one starts", error);
    }
  }
}
