package dev.restmapper.cache;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Runs a few blocking probes at a time, with no thread for those that wait. */
final class ProbeQueue implements Executor {
  static final int PARALLEL = 4;

  private final Executor threads;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private int running;

  ProbeQueue(Executor threads) {
    this.threads = threads;
  }

  @Override
  public synchronized void execute(Runnable probe) {
    waiting.add(probe);
    startNext();
  }

  private void startNext() {
    if (running < PARALLEL && !waiting.isEmpty()) {
      Runnable probe = waiting.remove();
      running++;
      threads.execute(
          () -> {
            try {
              probe.run();
            } finally {
              ended();
            }
          });
    }
  }

  private synchronized void ended() {
    running--;
    startNext();
  }
}
