package dev.restmapper.internal.discovery;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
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
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Fetches and decodes documents. All that goes wrong is a {@link ReadFailure}.
 *
 * <p>It is also the executor of a read. Each reply is handed over on it, one at a time and never on
 * an HTTP thread, so the classes of this package need no locks and hold no thread while they wait.
 */
final class Documents implements Executor {
  static final String JSON = "application/json";

  private final Transport transport;
  private final Executor inOrder;
  private final Queue<CompletableFuture<Reply>> inFlight = new ConcurrentLinkedQueue<>();
  private volatile boolean cancelled;

  Documents(Transport transport, Scheduler scheduler) {
    this.transport = transport;
    inOrder = MoreExecutors.newSequentialExecutor(scheduler);
  }

  @Override
  public void execute(Runnable step) {
    inOrder.execute(step);
  }

  CompletableFuture<Reply> get(String path) {
    return get(path, JSON, null);
  }

  CompletableFuture<Reply> get(String path, String accept, @Nullable String etag) {
    CompletableFuture<Reply> sent = transport.get(path, accept, etag);
    inFlight.add(sent);
    if (cancelled) {
      sent.cancel(false);
    }
    return sent.handleAsync(
        (reply, error) -> {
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

  /** Describes a reply that has the wrong status. */
  ReadFailure refusal(String path, Reply reply) {
    return new ReadFailure(
        "GET " + path + " gave HTTP " + reply.code + explain(path, reply), reply);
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

  /** Only a Status is quoted: another body may be a proxy's dump of the request. */
  private String explain(String path, Reply reply) {
    try {
      Wire.Status status = parse(path, reply, Wire.Status.class);
      return "Status".equals(status.kind()) && status.message() != null
          ? ": " + oneLine(transport.redact(status.message()))
          : "";
    } catch (ReadFailure notStatus) {
      return "";
    }
  }

  private ReadFailure failure(String path, String what, Throwable cause) {
    String trace = Throwables.getStackTraceAsString(cause);
    boolean holdsCredential = !transport.redact(trace).equals(trace);
    String root = Throwables.getRootCause(cause).toString();
    return new ReadFailure(
        "GET " + path + " " + what + ": " + oneLine(transport.redact(root)),
        holdsCredential ? null : cause);
  }

  /** Makes outside text fit for one line of a log. */
  static String oneLine(String text) {
    return CharMatcher.inRange(' ', '~')
        .negate()
        .replaceFrom(Ascii.truncate(text, 300, "..."), ' ');
  }
}
