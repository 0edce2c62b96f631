package dev.restmapper.josdk;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs tasks one at a time, until it is stopped. That interrupts the one which is under way. */
final class InterruptibleTasks implements Executor {
  private final Executor inOrder;

  @GuardedBy("this")
  private @Nullable Thread running;

  @GuardedBy("this")
  private boolean stopped;

  InterruptibleTasks(Executor threads) {
    inOrder = MoreExecutors.newSequentialExecutor(threads);
  }

  @Override
  public void execute(Runnable task) {
    inOrder.execute(
        () -> {
          try {
            if (setRunning(Thread.currentThread())) {
              task.run();
            }
          } finally {
            setRunning(null);
          }
        });
  }

  /** Returns false once it is stopped. */
  private synchronized boolean setRunning(@Nullable Thread thread) {
    running = thread;
    return !stopped;
  }

  synchronized void stop() {
    stopped = true;
    if (running != null && !running.equals(Thread.currentThread())) {
      running.interrupt();
    }
  }
}
