package dev.restmapper.internal.wire;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets a request past a server that is restarting, by sending it again. Such a server holds
 * requests for seconds after it has opened its port. Then it answers 403 for a moment, and 503 for
 * the groups that it has not loaded. Behind a balancer, the next request is likely to reach another
 * server. Thread-safe.
 */
public final class Hedging {
  /** With a balancer that picks at random, all five reach one of three servers 1 time in 243. */
  private static final int MOST_TRIES = 5;

  /**
   * Single tries can fall in step with a balancer that takes turns, and reach the same server each
   * time. So this round sends two together, which get different servers.
   */
  private static final int ROUND_WITH_TWO_TRIES = 3;

  private final Transport transport;
  private final Scheduler scheduler;
  private final Patience patience = new Patience();

  /** A second refusal in a row suggests that there is no other server to reach. */
  private final AtomicBoolean lastGroupWasRefused = new AtomicBoolean();

  public Hedging(Transport transport, Scheduler scheduler) {
    this.transport = transport;
    this.scheduler = scheduler;
  }

  /** Sends a request once, and notes how long its reply takes. */
  public CompletableFuture<Reply> getOnce(String path, String accept, @Nullable String etag) {
    long sentAt = scheduler.read();
    CompletableFuture<Reply> sent = transport.get(path, accept, etag);
    var unused =
        sent.thenAccept(reply -> patience.replyTook(path, reply, scheduler.read() - sentAt));
    return sent;
  }

  /**
   * Sends a request again while it is held. A request for a group's or a version's document is also
   * sent again after a 403 or a 503, unless the previous such request was refused too. Any other
   * reply or failure is the result, and drops the other tries.
   */
  public CompletableFuture<Reply> get(String path, String accept, @Nullable String etag) {
    Race race = new Race(path, () -> getOnce(path, accept, etag));
    race.sendRound(1);
    return race.result;
  }

  private boolean isFirstRefusalInARow(Reply reply) {
    boolean refused = reply.code == 403 || reply.code == 503;
    return !lastGroupWasRefused.getAndSet(refused) && refused;
  }

  /** The tries of one request. */
  private final class Race {
    final CompletableFuture<Reply> result = new CompletableFuture<>();
    private final AtomicInteger triesLeft = new AtomicInteger(MOST_TRIES);
    private final String path;
    private final Supplier<CompletableFuture<Reply>> request;

    Race(String path, Supplier<CompletableFuture<Reply>> request) {
      this.path = path;
      this.request = request;
    }

    /** Sends a try, and begins the next round if no reply comes in time. */
    void sendRound(int round) {
      if (result.isDone() || triesLeft.get() <= 0) {
        return;
      }
      // A transport may block while it signs a request, which a timer's thread must not.
      Scheduler.Timer timer =
          scheduler.schedule(
              patience.nanosFor(path), () -> scheduler.execute(() -> sendRound(round + 1)));
      Futures.after(result, timer::cancel);
      send();
      if (round == ROUND_WITH_TWO_TRIES) {
        send();
      }
    }

    private void send() {
      if (!result.isDone() && triesLeft.getAndDecrement() > 0) {
        CompletableFuture<Reply> sent = request.get();
        Futures.after(result, () -> sent.cancel(false));
        var unused = sent.whenComplete(this::take);
      }
    }

    private void take(Reply reply, @Nullable Throwable error) {
      if (error != null) {
        result.completeExceptionally(error);
      } else if (path.startsWith("/apis/") && isFirstRefusalInARow(reply) && triesLeft.get() > 0) {
        scheduler.execute(this::send);
      } else {
        result.complete(reply);
      }
    }
  }
}
