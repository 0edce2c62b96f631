package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One timer thread while something is scheduled, and workers only while there is work. */
public final class ThreadScheduler extends Scheduler {
  private static final Logger log = LoggerFactory.getLogger(ThreadScheduler.class);
  private static final AtomicInteger INSTANCES = new AtomicInteger();

  private final ScheduledThreadPoolExecutor timer;
  private final ThreadPoolExecutor workers;

  public ThreadScheduler(String name) {
    String prefix = name + "-" + INSTANCES.incrementAndGet();
    var discard = new ThreadPoolExecutor.DiscardPolicy();
    timer = new ScheduledThreadPoolExecutor(1, daemons(prefix + "-timer"), discard);
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(1, SECONDS);
    timer.allowCoreThreadTimeOut(true);
    workers =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            50,
            MILLISECONDS,
            new SynchronousQueue<>(),
            daemons(prefix + "-worker-%d"),
            discard);
  }

  private static ThreadFactory daemons(String nameFormat) {
    // Whichever thread happens to start ours must not lend it another class loader.
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    ThreadFactory named =
        new ThreadFactoryBuilder().setDaemon(true).setNameFormat(nameFormat).build();
    return task -> {
      Thread thread = named.newThread(task);
      thread.setContextClassLoader(loader);
      return thread;
    };
  }

  @Override
  public long read() {
    return System.nanoTime();
  }

  @Override
  public Timer schedule(long delayNanos, Runnable task) {
    Future<?> scheduled = timer.schedule(() -> runLogged(task), delayNanos, NANOSECONDS);
    return () -> scheduled.cancel(false);
  }

  @Override
  public void execute(Runnable task) {
    workers.execute(() -> runLogged(task));
  }

  private static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException e) {
      log.error("A background task failed", e);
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
  public void shutdown() {
    timer.shutdownNow();
    workers.shutdownNow();
  }
}
