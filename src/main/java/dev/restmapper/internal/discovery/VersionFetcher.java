package dev.restmapper.internal.discovery;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Fetches the own documents of groups and group versions, a few at a time. Not thread-safe.
 *
 * <p>These requests can reach an extension server, whose faults must not become those of the whole
 * read. The API server holds a request for a hung one for 5 s, so the read goes on without a reply
 * that is slow, and a later read collects it. Until then the group's other replies are kept and
 * used again; if they were asked for anew, one of them could be late for ever. A {@code
 * Retry-After} binds that one document.
 */
final class VersionFetcher {
  /** A request. It is late if it is handed over before its reply has come. */
  record Request(GroupVersion where, long sentAt, CompletableFuture<Reply> reply) {}

  private static final int PARALLEL = 8;
  private static final long PATIENCE_NANOS = SECONDS.toNanos(1);
  private static final long PATIENCE_IF_SLOW_BEFORE_NANOS = MILLISECONDS.toNanos(100);
  private static final int MOST_SLOW_REMEMBERED = 1024;

  private final Documents documents;
  private final Scheduler scheduler;
  private final Map<GroupVersion, Request> kept = new LinkedHashMap<>();
  private final Set<GroupVersion> late = new HashSet<>();
  private final Map<GroupVersion, Request> throttled = new HashMap<>();
  private final Set<GroupVersion> slowBefore = new HashSet<>();

  VersionFetcher(Documents documents, Scheduler scheduler) {
    this.documents = documents;
    this.scheduler = scheduler;
  }

  /** Begins a read, and returns the kept requests whose replies have come. */
  List<Request> collect() {
    List<Request> answered =
        kept.values().stream().filter(request -> request.reply().isDone()).toList();
    answered.forEach(request -> late.remove(request.where()));
    return answered;
  }

  /** Ends a read, and returns the groups with a late request. Only their requests are kept. */
  Set<String> endRead() {
    Set<String> groups = late.stream().map(GroupVersion::group).collect(toImmutableSet());
    kept.keySet().removeIf(where -> !groups.contains(where.group()));
    return groups;
  }

  boolean hasRepliesToCollect() {
    return kept.values().stream()
        .anyMatch(request -> late.contains(request.where()) && request.reply().isDone());
  }

  /**
   * Fetches documents, and hands over each request when it has its reply or is late. If {@code
   * receiver} throws, no more are sent, and the result fails.
   *
   * @param roundTripNanos how long the root documents took, as a measure of the server's speed
   */
  CompletableFuture<Void> fetch(
      List<GroupVersion> wanted, long roundTripNanos, Consumer<Request> receiver) {
    throttled
        .values()
        .removeIf(
            request ->
                scheduler.nanoTime() - request.sentAt()
                    >= request.reply().join().retryAfter.toNanos());
    Queue<GroupVersion> queue = new ArrayDeque<>(wanted);
    CompletableFuture<?>[] lanes = new CompletableFuture<?>[Math.min(PARALLEL, queue.size())];
    for (int i = 0; i < lanes.length; i++) {
      CompletableFuture<Void> lane = new CompletableFuture<>();
      lanes[i] = lane;
      fetchNext(queue, where -> fetchOne(where, roundTripNanos), receiver, lane);
    }
    return CompletableFuture.allOf(lanes);
  }

  private void fetchNext(
      Queue<GroupVersion> queue,
      Function<GroupVersion, CompletableFuture<Request>> fetchOne,
      Consumer<Request> receiver,
      CompletableFuture<Void> lane) {
    GroupVersion where = queue.poll();
    if (where == null) {
      lane.complete(null);
      return;
    }
    var unused =
        CompletableFuture.completedFuture(where)
            .thenCompose(fetchOne)
            .thenAcceptAsync(
                receiver.andThen(request -> fetchNext(queue, fetchOne, receiver, lane)), documents)
            .exceptionally(
                error -> {
                  queue.clear();
                  lane.completeExceptionally(error);
                  return null;
                });
  }

  private CompletableFuture<Request> fetchOne(GroupVersion where, long roundTripNanos) {
    Request earlier = kept.getOrDefault(where, throttled.get(where));
    if (earlier != null) {
      return CompletableFuture.completedFuture(earlier);
    }
    Request request =
        new Request(
            where,
            scheduler.nanoTime(),
            documents
                .get(where.path(), Documents.JSON, null)
                .thenCompose(reply -> fromApiServer(where, reply)));
    kept.put(where, request);
    CompletableFuture<Request> handedOver = new CompletableFuture<>();
    long patience =
        2 * roundTripNanos
            + (slowBefore.contains(where) ? PATIENCE_IF_SLOW_BEFORE_NANOS : PATIENCE_NANOS);
    Scheduler.Timer timer =
        where.isCore()
            ? Scheduler.Timer.NONE
            : scheduler.schedule(
                patience, () -> documents.execute(() -> leaveBehind(request, handedOver)));
    Futures.after(
        request.reply(),
        () -> {
          timer.cancel();
          noteThrottling(request);
          if (handedOver.complete(request)) {
            slowBefore.remove(where);
          }
        });
    return handedOver;
  }

  private void leaveBehind(Request request, CompletableFuture<Request> handedOver) {
    if (handedOver.complete(request)) {
      late.add(request.where());
      if (slowBefore.size() >= MOST_SLOW_REMEMBERED) {
        slowBefore.clear();
      }
      slowBefore.add(request.where());
    }
  }

  private void noteThrottling(Request request) {
    if (!request.reply().isCompletedExceptionally() && request.reply().join().code == 429) {
      throttled.put(request.where(), request);
    }
  }

  /**
   * A gateway that has lost its backend answers every path with a 404 of its own, but so does a
   * proxy that only replaces error pages. A path that is always served tells the two apart.
   */
  private CompletableFuture<Reply> fromApiServer(GroupVersion where, Reply reply) {
    if (!reply.isForeignNotFound()) {
      return CompletableFuture.completedFuture(reply);
    }
    return documents
        .get("/api")
        .thenApply(
            root -> {
              if (root.code != 200) {
                throw new ReadFailure(
                    "GET " + where.path() + " gave a 404 that is not the API server's");
              }
              return reply;
            });
  }
}
