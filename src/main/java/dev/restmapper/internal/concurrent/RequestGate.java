package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Lets a few requests wait for their answers at a time, so that hundreds of kinds do not start at
 * once. A request gives up its turn after a moment even if it has no answer, so that kinds whose
 * requests hang cannot hold up the others. A request that waits for its turn holds no thread.
 */
public final class RequestGate {
  private static final int TURNS = 16;
  private static final long TURN_NANOS = MILLISECONDS.toNanos(200);

  private record Waiting(CompletableFuture<?> answered, Runnable send) {}

  private final Scheduler scheduler;

  @GuardedBy("this")
  private final Queue<Waiting> queue = new ArrayDeque<>();

  @GuardedBy("this")
  private int taken;

  public RequestGate(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Runs {@code send} when its turn comes, unless {@code answered} is done by then. */
  public synchronized void enter(CompletableFuture<?> answered, Runnable send) {
    queue.add(new Waiting(answered, send));
    admitLocked();
  }

  @GuardedBy("this")
  private void admitLocked() {
    while (taken < TURNS && !queue.isEmpty()) {
      Waiting next = queue.remove();
      taken++;
      scheduler.send(() -> takeTurn(next));
    }
  }

  private void takeTurn(Waiting request) {
    CompletableFuture<Boolean> over = new CompletableFuture<>();
    Scheduler.Timer limit = scheduler.schedule(TURN_NANOS, () -> over.complete(true));
    Futures.after(over, limit::cancel);
    Futures.after(over, this::endTurn);
    Futures.after(request.answered(), () -> over.complete(true));
    if (!request.answered().isDone()) {
      request.send().run();
    }
  }

  private synchronized void endTurn() {
    taken--;
    admitLocked();
  }
}
