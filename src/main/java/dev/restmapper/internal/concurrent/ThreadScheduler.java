package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One owner's share of the threads that all schedulers of the same name use. */
public final class ThreadScheduler implements Scheduler {
  private static final Logger log = LoggerFactory.getLogger(ThreadScheduler.class);
  private static final Map<String, SharedThreads> SHARED = new ConcurrentHashMap<>();

  private final SharedThreads threads;
  private final @Nullable ClassLoader ownersLoader = Thread.currentThread().getContextClassLoader();
  private volatile boolean shutDown;

  @GuardedBy("this")
  private final Map<Object, Timer> timers = new HashMap<>();

  public ThreadScheduler(String name) {
    threads = SHARED.computeIfAbsent(name, key -> new SharedThreads(key, UnaryOperator.identity()));
  }

  /** A scheduler that shares its threads with no other, and makes them through {@code wrapper}. */
  public ThreadScheduler(String name, UnaryOperator<ThreadFactory> wrapper) {
    threads = new SharedThreads(name, wrapper);
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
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
  public synchronized Timer schedule(long delayNanos, Runnable task) {
    if (shutDown) {
      return Timer.NONE;
    }
    Object key = new Object();
    Runnable unlessCancelled =
        () -> {
          if (cancel(key)) {
            run(task);
          }
        };
    timers.put(key, threads.schedule(delayNanos, unlessCancelled));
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
  public void execute(Runnable step) {
    threads.workers.execute(() -> runUnlessShutDown(step));
  }

  @Override
  public void send(Runnable request) {
    threads.requests.execute(() -> runUnlessShutDown(request));
  }

  @Override
  public void callBack(Runnable usersCode) {
    threads.cached.execute(() -> run(usersCode));
  }

  @Override
  public void callBackInTurn(Runnable usersCode) {
    threads.callbacks.execute(() -> run(usersCode));
  }

  private void runUnlessShutDown(Runnable task) {
    if (!shutDown) {
      run(task);
    }
  }

  private void run(Runnable task) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(ownersLoader);
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      log.error("A background task failed", e);
    } finally {
      thread.setContextClassLoader(before);
      Thread.interrupted(); // The next task on this thread is somebody else's.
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
  public synchronized void shutdown() {
    shutDown = true;
    timers.values().forEach(Timer::cancel);
    timers.clear();
  }
}
