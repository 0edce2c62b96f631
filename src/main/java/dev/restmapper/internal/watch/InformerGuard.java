package dev.restmapper.internal.watch;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs one fabric8 informer and reports when it stops working.
 *
 * <p>Left alone, an informer whose watch is refused or gone retries for ever, up to 32 s apart, and
 * says that it is running. The guard gives it a few seconds to reconnect and then stops it, so that
 * its owner can find the cause and start another.
 */
public final class InformerGuard {
  /** Reports come one at a time. One may still be under way when {@link #stop} returns. */
  public interface Owner {
    /** The informer has listed and is watching. */
    void watching();

    /** The watch is down, and the informer is trying to reconnect. */
    void reconnecting();

    /** The informer has been stopped. No report follows. */
    void lost(Throwable cause);
  }

  private static final long CHECK_NANOS = MILLISECONDS.toNanos(500);
  private static final int CHECKS_TO_RECONNECT = 6;

  private final SharedIndexInformer<?> informer;
  private final Scheduler scheduler;
  private final Owner owner;
  private final AtomicBoolean stopped = new AtomicBoolean();
  private int failedChecks;

  public InformerGuard(SharedIndexInformer<?> informer, Scheduler scheduler, Owner owner) {
    this.informer = informer;
    this.scheduler = scheduler;
    this.owner = owner;
  }

  /**
   * Whether back-off may start over. A watch that opens and soon ends costs a whole list each time.
   */
  public static boolean wasHealthy(long beganNanos, Ticker ticker) {
    return ticker.read() - beganNanos >= SECONDS.toNanos(30);
  }

  /** Starts the informer, unless the guard has been stopped. It sends the list request. */
  public void start() {
    try {
      informer.exceptionHandler((started, error) -> false);
      Futures.then(
          informer
              .start()
              .toCompletableFuture()
              .handle((started, error) -> Optional.ofNullable(error)),
          error -> error.ifPresentOrElse(this::lose, this::started));
    } catch (RuntimeException e) {
      lose(e);
    }
  }

  private void started() {
    if (!stopped.get()) {
      owner.watching();
      scheduler.schedule(CHECK_NANOS, this::check);
    }
  }

  private void check() {
    if (stopped.get()) {
      return;
    }
    if (isWatching()) {
      if (failedChecks > 0) {
        owner.watching();
      }
      failedChecks = 0;
    } else if (!informer.isRunning() || ++failedChecks > CHECKS_TO_RECONNECT) {
      lose(new KubernetesClientException("the watch ended and did not reconnect"));
      return;
    } else if (failedChecks == 1) {
      owner.reconnecting();
    }
    scheduler.schedule(CHECK_NANOS, this::check);
  }

  private boolean isWatching() {
    try {
      return informer.isRunning() && informer.isWatching();
    } catch (NullPointerException stoppedMeanwhile) {
      // fabric8 clears the watch before its flag.
      return false;
    }
  }

  private void lose(Throwable cause) {
    if (stop()) {
      owner.lost(Futures.causeOf(cause));
    }
  }

  /** Stops the informer, and returns whether this call did it. */
  public boolean stop() {
    boolean first = stopped.compareAndSet(false, true);
    informer.stop();
    return first;
  }
}
