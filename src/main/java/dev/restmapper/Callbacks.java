package dev.restmapper;

import dev.restmapper.internal.concurrent.Scheduler;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs users' code: on their executor if they gave one, and otherwise on threads that are kept
 * apart from those that read. Their executor is called from such a thread too, because it may block
 * or run the task in place. A task that it refuses is still run, or a future would never complete.
 */
final class Callbacks {
  private static final Logger log = LoggerFactory.getLogger(Callbacks.class);

  private final Scheduler scheduler;
  private final Executor usersExecutor;
  private final AtomicBoolean warned = new AtomicBoolean();

  Callbacks(Scheduler scheduler, Executor usersExecutor) {
    this.scheduler = scheduler;
    this.usersExecutor = usersExecutor;
  }

  /** Runs a listener, which may be busy for long. */
  void runListener(Runnable task) {
    scheduler.callBack(onUsersExecutor(task));
  }

  /** Completes a future, of which thousands can end together. */
  void complete(Runnable task) {
    scheduler.callBackInTurn(onUsersExecutor(task));
  }

  private Runnable onUsersExecutor(Runnable task) {
    AtomicBoolean taken = new AtomicBoolean();
    Runnable once =
        () -> {
          if (taken.compareAndSet(false, true)) {
            task.run();
          }
        };
    return () -> {
      try {
        usersExecutor.execute(once);
      } catch (RuntimeException | OutOfMemoryError refused) {
        if (warned.compareAndSet(false, true)) {
          log.warn(
              "The mapper's executor refused a callback, so it runs on a thread of the mapper's",
              refused);
        }
        once.run();
      }
    };
  }
}
