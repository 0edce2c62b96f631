package dev.restmapper.internal.discovery;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import com.google.common.io.ByteSource;
import dev.restmapper.internal.wire.JsonBodies;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Wire;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Fetches and decodes documents for one reader thread. All that goes wrong is a ReadFailure. */
final class Documents {
  static final String JSON = "application/json";

  /** What a request is taken to cost in the HTTP client's threads. */
  private static final long REQUEST_COST_NANOS = MILLISECONDS.toNanos(2);

  private final Transport transport;
  private final KubernetesSerialization serialization;
  private final Ticker ticker;
  private final Queue<CompletableFuture<Reply>> inFlight = new ConcurrentLinkedQueue<>();
  private long idleNanos;

  Documents(Transport transport, KubernetesSerialization serialization, Ticker ticker) {
    this.transport = transport;
    this.serialization = serialization;
    this.ticker = ticker;
  }

  CompletableFuture<Reply> send(String path, String accept, @Nullable String etag) {
    CompletableFuture<Reply> reply = transport.get(path, accept, etag);
    idleNanos -= REQUEST_COST_NANOS;
    inFlight.add(reply);
    var unused = reply.whenComplete((value, error) -> inFlight.removeIf(Future::isDone));
    return reply;
  }

  /** Drops every request in flight. Any thread may call this. */
  void cancelAll() {
    inFlight.forEach(reply -> reply.cancel(false));
  }

  /** A clock that stands still while the reader waits for the server. */
  long workClock() {
    return ticker.read() - idleNanos;
  }

  /** Returns whether the future ended, in either way, within the time. */
  boolean waitFor(CompletableFuture<?> future, long nanos) {
    long start = ticker.read();
    try {
      future.get(nanos, NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The read was interrupted");
    } catch (ExecutionException | CancellationException | TimeoutException e) {
      // The caller looks at the future for the outcome.
    } finally {
      idleNanos += ticker.read() - start;
    }
    return future.isDone();
  }

  Reply receive(String path, CompletableFuture<Reply> reply) {
    waitFor(reply, Long.MAX_VALUE);
    try {
      return reply.join();
    } catch (CompletionException | CancellationException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      if (cause instanceof ReadFailure failure) {
        throw failure;
      }
      throw failure(
          path, cause instanceof TimeoutException ? "got no answer in time" : "failed", cause);
    }
  }

  /** Decodes a successful reply. */
  <T> T decode(String path, Reply reply, Class<T> type) {
    if (reply.code != 200) {
      throw new ReadFailure(
          "GET " + path + " gave HTTP " + reply.code + explain(path, reply), reply);
    }
    return parse(path, reply, type);
  }

  private <T> T parse(String path, Reply reply, Class<T> type) {
    ByteSource checked;
    try {
      checked = JsonBodies.check(path, reply.body());
    } catch (IOException e) {
      throw failure(path, "gave broken gzip", e);
    }
    try (InputStream body = checked.openStream()) {
      return serialization.unmarshal(body, type);
    } catch (IOException | RuntimeException e) {
      throw failure(path, "gave broken JSON", Throwables.getRootCause(e));
    }
  }

  /** Only a Status is quoted: another body may be a proxy's dump of the request. */
  private String explain(String path, Reply reply) {
    try {
      Wire.Status status = parse(path, reply, Wire.Status.class);
      return "Status".equals(status.kind()) && status.message() != null
          ? ": " + printable(status.message())
          : "";
    } catch (ReadFailure notStatus) {
      return "";
    }
  }

  private ReadFailure failure(String path, String what, Throwable cause) {
    String trace = Throwables.getStackTraceAsString(cause);
    boolean holdsCredential = !transport.redact(trace).equals(trace);
    Throwable root = Throwables.getRootCause(cause);
    return new ReadFailure(
        "GET " + path + " " + what + ": " + printable(root.toString()),
        holdsCredential ? null : cause);
  }

  private String printable(String text) {
    return CharMatcher.inRange(' ', '~')
        .negate()
        .replaceFrom(Ascii.truncate(transport.redact(text), 300, "..."), ' ');
  }
}
