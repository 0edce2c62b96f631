package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.function.BooleanSupplier;

/** Notices that a client has been closed, for which fabric8's public API has no callback. */
public final class CloseCheck {
  private static final long GAP_NANOS = SECONDS.toNanos(1);

  private CloseCheck() {}

  /** Looks once a second, until the client is closed or the scheduler is shut down. */
  public static void whenClosed(BooleanSupplier isClosed, Scheduler scheduler, Runnable action) {
    scheduler.schedule(
        GAP_NANOS,
        () -> {
          if (isClosed.getAsBoolean()) {
            action.run();
          } else {
            whenClosed(isClosed, scheduler, action);
          }
        });
  }
}
