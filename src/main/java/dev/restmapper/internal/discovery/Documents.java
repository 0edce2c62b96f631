package dev.restmapper.internal.discovery;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.wire.Contents;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.JsonBodies;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Transport;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.internal.wire.WireParser;
import dev.restmapper.mapping.RestMapping;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Fetches and decodes documents. All that goes wrong is a {@link ReadFailure}.
 *
 * <p>It is also the executor of a read. Each reply is handed over on it, one at a time and never on
 * an HTTP thread, so the classes of this package need no locks and hold no thread while they wait.
 */
final class Documents implements Executor {
  /** Leaves a request to the transport's own timeout. */
  static final long NO_TIMEOUT = 0;

  private static final String JSON = "application/json";
  private static final int PARALLEL = 8;

  /** Without it, a document that hangs would hold up every read in turn. */
  private static final long PAUSE_AFTER_TIMEOUT_NANOS = SECONDS.toNanos(5);

  /** A path that is not to be asked for until some time. */
  private record Pause(String reason, long until) {}

  private final Transport transport;
  private final Scheduler scheduler;
  private final long briefTimeoutNanos;
  private final Executor inOrder;
  private final Queue<CompletableFuture<Reply>> inFlight = new ConcurrentLinkedQueue<>();
  private final Map<String, Pause> pauses = new HashMap<>();
  private volatile boolean cancelled;

  Documents(Transport transport, Scheduler scheduler, long briefTimeoutNanos) {
    this.transport = transport;
    this.scheduler = scheduler;
    this.briefTimeoutNanos = briefTimeoutNanos;
    inOrder = MoreExecutors.newSequentialExecutor(scheduler);
  }

  @Override
  public void execute(Runnable step) {
    inOrder.execute(step);
  }

  CompletableFuture<Reply> get(String path) {
    return get(path, JSON, null, NO_TIMEOUT);
  }

  CompletableFuture<Reply> get(
      String path, String accept, @Nullable String etag, long timeoutNanos) {
    CompletableFuture<Reply> sent = transport.get(path, accept, etag);
    inFlight.add(sent);
    if (cancelled) {
      sent.cancel(false);
    }
    Scheduler.Timer timer =
        timeoutNanos == NO_TIMEOUT
            ? Scheduler.Timer.NONE
            : scheduler.schedule(
                timeoutNanos, () -> sent.completeExceptionally(new TimeoutException()));
    return sent.handleAsync(
        (reply, error) -> {
          timer.cancel();
          inFlight.removeIf(Future::isDone);
          if (error == null) {
            return reply;
          }
          Throwable cause = Futures.causeOf(error);
          throw cause instanceof ReadFailure failure
              ? failure
              : failure(
                  path,
                  cause instanceof TimeoutException ? "got no answer in time" : "failed",
                  cause);
        },
        this);
  }

  /**
   * Gets a document that an extension server or etcd can hold up, while the rest of discovery is
   * well. It has a shorter timeout than the read. After that timeout, or for the {@code
   * Retry-After} of a 429, it fails with no request. A 404 that it returns is the API server's.
   */
  CompletableFuture<Reply> getBriefly(String path) {
    pauses.values().removeIf(pause -> scheduler.nanoTime() - pause.until() >= 0);
    Pause pause = pauses.get(path);
    if (pause != null) {
      return CompletableFuture.failedFuture(new ReadFailure(pause.reason()));
    }
    return get(path, JSON, null, briefTimeoutNanos)
        .thenCompose(reply -> unlessThrottledOrForeign(path, reply))
        .whenComplete(
            (reply, error) -> {
              if (error != null
                  && Futures.causeOf(error) instanceof ReadFailure e
                  && e.isOverload()) {
                long nanos =
                    e.getCode() == 429
                        ? ReadFailure.retryAfterOf(e).toNanos()
                        : PAUSE_AFTER_TIMEOUT_NANOS;
                pauses.put(
                    path, new Pause(nullToEmpty(e.getMessage()), scheduler.nanoTime() + nanos));
              }
            });
  }

  /**
   * A gateway that has lost its backend answers every path with a 404 of its own, but so does a
   * proxy that only replaces error pages. A path that is always served tells the two apart.
   */
  private CompletableFuture<Reply> unlessThrottledOrForeign(String path, Reply reply) {
    if (reply.code == 429) {
      throw refusal(path, reply);
    }
    if (!reply.isForeignNotFound()) {
      return CompletableFuture.completedFuture(reply);
    }
    return get("/api")
        .thenApply(
            root -> {
              if (root.code != 200) {
                throw new ReadFailure("GET " + path + " gave a 404 that is not the API server's");
              }
              return reply;
            });
  }

  /** Takes a step for each item, a few at a time. If one fails, no more begin. */
  <T> CompletableFuture<Void> forEach(List<T> items, Function<T, CompletableFuture<?>> step) {
    Queue<T> queue = new ArrayDeque<>(items);
    CompletableFuture<?>[] lanes = new CompletableFuture<?>[Math.min(PARALLEL, items.size())];
    Arrays.setAll(lanes, i -> takeSteps(queue, step));
    return CompletableFuture.allOf(lanes);
  }

  private <T> CompletableFuture<Void> takeSteps(
      Queue<T> queue, Function<T, CompletableFuture<?>> step) {
    T item = queue.poll();
    return item == null
        ? Futures.done()
        : Futures.done()
            .thenCompose(begun -> step.apply(item))
            .whenComplete(
                (result, error) -> {
                  if (error != null) {
                    queue.clear();
                  }
                })
            .thenComposeAsync(result -> takeSteps(queue, step), this);
  }

  /** Drops every request, now and later. Any thread may call this. */
  void cancelAll() {
    cancelled = true;
    inFlight.forEach(reply -> reply.cancel(false));
  }

  /** Decodes a successful reply. */
  <T> T decode(String path, Reply reply, Class<T> type) {
    if (reply.code != 200) {
      throw refusal(path, reply);
    }
    return parse(path, reply, type);
  }

  /** Decodes a group version's own document. */
  List<RestMapping> resources(GroupVersion where, Reply reply) {
    Wire.ResourceList list = decode(where.path(), reply, Wire.ResourceList.class);
    // Some extension servers leave out the kind.
    if (list.kind() == null
        ? list.groupVersion() == null && list.resources() == null
        : !list.kind().equals("APIResourceList")) {
      throw new ReadFailure("GET " + where.path() + " gave JSON that is not a resource list");
    }
    Contents contents = new WireParser(where.path()).legacy(where, list, false);
    if (contents.failure() != null) {
      throw contents.failure();
    }
    return contents.mappings();
  }

  /** Decodes a group's own document. */
  List<GroupVersion> versions(GroupVersion group, Reply reply) {
    Wire.LegacyGroup listed = decode(group.path(), reply, Wire.LegacyGroup.class);
    if (!group.group().equals(listed.name())) {
      throw new ReadFailure("GET " + group.path() + " gave JSON that is not that group");
    }
    return new WireParser(group.path()).legacy(listed);
  }

  /**
   * Describes a reply that has the wrong status. Only a Status is quoted: another body may be a
   * proxy's dump of the request.
   */
  ReadFailure refusal(String path, Reply reply) {
    String reason =
        statusOf(path, reply)
            .map(Wire.Status::message)
            .map(message -> ": " + Text.oneLine(transport.redact(message)))
            .orElse("");
    return new ReadFailure("GET " + path + " gave HTTP " + reply.code + reason, reply);
  }

  private <T> T parse(String path, Reply reply, Class<T> type) {
    try {
      return JsonBodies.parse("GET " + path, reply.body(), type);
    } catch (ReadFailure e) {
      throw e;
    } catch (IOException e) {
      throw failure(path, "gave broken gzip", e);
    } catch (RuntimeException e) {
      throw failure(path, "gave broken JSON", Throwables.getRootCause(e));
    }
  }

  Optional<Wire.Status> statusOf(String path, Reply reply) {
    try {
      return Optional.of(parse(path, reply, Wire.Status.class))
          .filter(status -> "Status".equals(status.kind()));
    } catch (ReadFailure notJson) {
      return Optional.empty();
    }
  }

  private ReadFailure failure(String path, String what, Throwable cause) {
    String trace = Throwables.getStackTraceAsString(cause);
    boolean holdsCredential = !transport.redact(trace).equals(trace);
    String root = Throwables.getRootCause(cause).toString();
    return new ReadFailure(
        "GET " + path + " " + what + ": " + Text.oneLine(transport.redact(root)),
        holdsCredential ? null : cause);
  }
}
