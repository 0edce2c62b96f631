package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One owner's share of threads that all schedulers of the same name use: a timer, workers, and
 * threads for users' callbacks. Each of them ends when it has nothing to do.
 */
public final class ThreadScheduler extends Scheduler {
  private record Threads(SharedTimer timer, WorkerPool workers, WorkerPool callbacks) {
    static Threads named(String name, UnaryOperator<ThreadFactory> wrapper) {
      SharedTimer timer = new SharedTimer(wrapper.apply(daemons(name + "-timer")));
      return new Threads(
          timer,
          new WorkerPool(wrapper.apply(daemons(name + "-worker-%d")), timer),
          new WorkerPool(wrapper.apply(daemons(name + "-callback-%d")), timer));
    }

    private static ThreadFactory daemons(String nameFormat) {
      return new ThreadFactoryBuilder()
          .setThreadFactory(ThreadScheduler::newThread)
          .setDaemon(true)
          .setNameFormat(nameFormat)
          .build();
    }
  }

  private static final Map<String, Threads> SHARED = new ConcurrentHashMap<>();

  private final Threads threads;
  private final @Nullable ClassLoader ownersLoader = Thread.currentThread().getContextClassLoader();

  // Guarded by this.
  private final Map<Object, Timer> timers = new HashMap<>();
  private final Set<Thread> running = new HashSet<>();
  private boolean shutDown;

  public ThreadScheduler(String name) {
    threads = SHARED.computeIfAbsent(name, key -> Threads.named(name, UnaryOperator.identity()));
  }

  /** A scheduler that shares its threads with no other, and makes them through {@code wrapper}. */
  public ThreadScheduler(String name, UnaryOperator<ThreadFactory> wrapper) {
    threads = Threads.named(name, wrapper);
  }

  /** A shared thread keeps nothing of the thread that happened to start it. */
  private static Thread newThread(Runnable body) {
    Thread thread = new Thread(null, body, "restmapper", 0, false);
    thread.setContextClassLoader(ThreadScheduler.class.getClassLoader());
    return thread;
  }

  @Override
  public long read() {
    return System.nanoTime();
  }

  @Override
  public synchronized Timer schedule(long delayNanos, Runnable task) {
    if (shutDown) {
      return Timer.NONE;
    }
    Object key = new Object();
    Runnable unlessCancelled =
        () -> {
          if (cancel(key)) {
            task.run();
          }
        };
    timers.put(key, threads.timer().schedule(delayNanos, unlessCancelled));
    return () -> cancel(key);
  }

  /** Returns whether the timer was still pending. */
  private synchronized boolean cancel(Object key) {
    Timer timer = timers.remove(key);
    if (timer != null) {
      timer.cancel();
    }
    return timer != null;
  }

  @Override
  public void execute(Runnable task) {
    threads.workers().execute(() -> runInterruptibly(task));
  }

  private void runInterruptibly(Runnable task) {
    synchronized (this) {
      if (shutDown) {
        return;
      }
      running.add(Thread.currentThread());
    }
    try {
      runWithOwnersLoader(task);
    } finally {
      synchronized (this) {
        running.remove(Thread.currentThread());
      }
    }
  }

  @Override
  public void callBack(Runnable usersCode) {
    threads.callbacks().execute(() -> runWithOwnersLoader(usersCode));
  }

  private void runWithOwnersLoader(Runnable task) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(ownersLoader);
    try {
      task.run();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  @Override
  public <T> T await(CompletableFuture<T> future, long nanos)
      throws InterruptedException, TimeoutException {
    try {
      return future.get(nanos, NANOSECONDS);
    } catch (ExecutionException e) {
      throw new CompletionException(e.getCause());
    }
  }

  @Override
  public Instant wallClock() {
    return Instant.now();
  }

  @Override
  public double random() {
    return ThreadLocalRandom.current().nextDouble();
  }

  @Override
  public synchronized void shutdown() {
    shutDown = true;
    timers.values().forEach(Timer::cancel);
    timers.clear();
    running.remove(Thread.currentThread());
    running.forEach(Thread::interrupt);
    running.clear();
  }
}
