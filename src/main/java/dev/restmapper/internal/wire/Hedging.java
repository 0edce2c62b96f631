package dev.restmapper.internal.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.EvictingQueue;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets a request past a server that is restarting, by sending it again. Such a server holds
 * requests for seconds after it has opened its port, and then answers 503 for the groups that it
 * has not loaded. Behind a balancer, the next request is likely to reach another server.
 * Thread-safe.
 */
public final class Hedging {
  private static final long PATIENCE_NANOS = MILLISECONDS.toNanos(150);

  /** Five fit in a second, and 1 time in 243 do all of them reach the same one of three servers. */
  private static final int MOST_TRIES = 5;

  private final Transport transport;
  private final Scheduler scheduler;

  /** Two, because one slow reply may have come from the server that is restarting. */
  private final Queue<Long> lastReplyNanos = EvictingQueue.create(2);

  /** A second 503 in a row suggests that there is no other server to reach. */
  private final AtomicBoolean lastGroupWasRefused = new AtomicBoolean();

  public Hedging(Transport transport, Scheduler scheduler) {
    this.transport = transport;
    this.scheduler = scheduler;
  }

  /** Sends a request once, and notes how long its reply takes. */
  public CompletableFuture<Reply> getOnce(String path, String accept, @Nullable String etag) {
    long sentAt = scheduler.read();
    CompletableFuture<Reply> sent = transport.get(path, accept, etag);
    var unused = sent.thenRun(() -> replyTook(scheduler.read() - sentAt));
    return sent;
  }

  /**
   * Sends a request again while it is held, and after a 503 for a group that does not follow
   * another. Any other reply or failure is the result, and drops the other tries.
   */
  public CompletableFuture<Reply> get(String path, String accept, @Nullable String etag) {
    Race race = new Race(() -> getOnce(path, accept, etag), path.startsWith("/apis/"));
    race.send(1);
    return race.result;
  }

  private synchronized void replyTook(long nanos) {
    lastReplyNanos.add(nanos);
  }

  /** It grows with the replies' times, so a server that is merely slow gets no extra requests. */
  private synchronized long patienceNanos() {
    return PATIENCE_NANOS + 2 * lastReplyNanos.stream().min(Long::compare).orElse(0L);
  }

  private boolean isFirstRefusalInARow(Reply reply) {
    boolean refused = reply.code == 503;
    return !lastGroupWasRefused.getAndSet(refused) && refused;
  }

  /** The tries of one request. */
  private final class Race {
    final CompletableFuture<Reply> result = new CompletableFuture<>();
    private final Supplier<CompletableFuture<Reply>> request;
    private final boolean namesGroup;

    Race(Supplier<CompletableFuture<Reply>> request, boolean namesGroup) {
      this.request = request;
      this.namesGroup = namesGroup;
    }

    void send(int number) {
      AtomicBoolean mayBeFollowed = new AtomicBoolean(number < MOST_TRIES);
      Runnable sendNext =
          () -> {
            if (mayBeFollowed.getAndSet(false) && !result.isDone()) {
              send(number + 1);
            }
          };
      // A transport may block while it signs a request, which a timer's thread must not.
      Scheduler.Timer patience =
          scheduler.schedule(patienceNanos(), () -> scheduler.execute(sendNext));
      CompletableFuture<Reply> sent = request.get();
      Futures.after(
          result,
          () -> {
            patience.cancel();
            sent.cancel(false);
          });
      var unused =
          sent.whenComplete(
              (reply, error) -> {
                if (error != null) {
                  result.completeExceptionally(error);
                } else if (namesGroup && isFirstRefusalInARow(reply) && number < MOST_TRIES) {
                  scheduler.execute(sendNext);
                } else {
                  result.complete(reply);
                }
              });
    }
  }
}
