package dev.restmapper.internal.watch;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.internal.concurrent.Scheduler;
import java.util.concurrent.Executor;

/**
 * A timer whose task runs in order with its owner's other work. Once that work has cleared it or
 * set it anew, the old task does not run, even if it was already due.
 */
final class Alarm {
  private final Scheduler scheduler;
  private final Executor inOrder;

  @GuardedBy("this")
  private Scheduler.Timer timer = Scheduler.Timer.NONE;

  @GuardedBy("this")
  private long setting;

  Alarm(Scheduler scheduler, Executor inOrder) {
    this.scheduler = scheduler;
    this.inOrder = inOrder;
  }

  synchronized void set(long delayNanos, Runnable task) {
    clear();
    long own = setting;
    Runnable unlessCleared =
        () -> {
          if (isStill(own)) {
            task.run();
          }
        };
    timer = scheduler.schedule(delayNanos, () -> inOrder.execute(unlessCleared));
  }

  synchronized void clear() {
    setting++;
    timer.cancel();
  }

  private synchronized boolean isStill(long own) {
    return setting == own;
  }
}
