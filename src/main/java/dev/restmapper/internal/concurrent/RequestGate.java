package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Caps the requests that wait for their answers, so that hundreds of kinds cannot pile theirs onto
 * a slow server. A request that waits for its turn holds no thread.
 *
 * <p>Kinds whose requests hang must not use up the cap, so it is split into three lanes.
 *
 * <pre>
 * Lane       For                                              Order          At a time
 * ordinary   any request                                      oldest first   32
 * hung       a path whose last request took 5 s or more       oldest first   16
 * spare      a request that has just found its lane full      newest first   16
 * </pre>
 *
 * <p>The spare lane is for the time before a request is known to hang. It admits the next request
 * when the last one has its answer or has waited a second, and none that has been queued for long.
 * So a burst takes only a few of its places, while quick requests pass one after another.
 */
public final class RequestGate {
  private static final long HUNG_NANOS = SECONDS.toNanos(5);
  private static final long SPARE_TURN_NANOS = SECONDS.toNanos(1);
  private static final long SPARE_MAX_QUEUED_NANOS = MILLISECONDS.toNanos(2500);

  private record Waiting(String path, long since, CompletableFuture<?> answered, Runnable send) {}

  private static final class Lane {
    int free;

    Lane(int places) {
      free = places;
    }
  }

  private final Scheduler scheduler;
  private final Lane ordinary = new Lane(32);
  private final Lane hung = new Lane(16);
  private final Lane spare = new Lane(16);

  @GuardedBy("this")
  private final Deque<Waiting> queue = new ArrayDeque<>();

  @GuardedBy("this")
  private final Deque<Waiting> hungQueue = new ArrayDeque<>();

  @GuardedBy("this")
  private final Set<String> hungPaths = Collections.newSetFromMap(new BoundedMap<>(4096));

  @GuardedBy("this")
  private boolean spareTurnTaken;

  public RequestGate(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Runs {@code send} when its turn comes, unless {@code answered} is done by then. */
  public synchronized void enter(String path, CompletableFuture<?> answered, Runnable send) {
    (hungPaths.remove(path) ? hungQueue : queue)
        .add(new Waiting(path, scheduler.nanoTime(), answered, send));
    admitLocked();
  }

  @GuardedBy("this")
  private void admitLocked() {
    while (ordinary.free > 0 && !queue.isEmpty()) {
      sendLocked(queue.removeFirst(), ordinary);
    }
    while (hung.free > 0 && !hungQueue.isEmpty()) {
      sendLocked(hungQueue.removeFirst(), hung);
    }
    if (!spareTurnTaken
        && spare.free > 0
        && !queue.isEmpty()
        && scheduler.nanoTime() - queue.getLast().since() < SPARE_MAX_QUEUED_NANOS) {
      spareTurnTaken = true;
      Waiting newest = queue.removeLast();
      sendLocked(newest, spare);
      scheduler.execute(() -> timeSpareTurn(newest.answered()));
    }
  }

  @GuardedBy("this")
  private void sendLocked(Waiting request, Lane lane) {
    lane.free--;
    scheduler.send(
        () -> {
          long sentAt = scheduler.nanoTime();
          Futures.after(request.answered(), () -> leave(request, lane, sentAt));
          if (!request.answered().isDone()) {
            request.send().run();
          }
        });
  }

  private synchronized void leave(Waiting request, Lane lane, long sentAt) {
    lane.free++;
    if (scheduler.nanoTime() - sentAt >= HUNG_NANOS) {
      hungPaths.add(request.path());
    }
    admitLocked();
  }

  private void timeSpareTurn(CompletableFuture<?> answered) {
    CompletableFuture<Boolean> over = new CompletableFuture<>();
    Futures.after(over, scheduler.schedule(SPARE_TURN_NANOS, () -> over.complete(true))::cancel);
    Futures.after(over, this::endSpareTurn);
    Futures.after(answered, () -> over.complete(true));
  }

  private synchronized void endSpareTurn() {
    spareTurnTaken = false;
    admitLocked();
  }
}
