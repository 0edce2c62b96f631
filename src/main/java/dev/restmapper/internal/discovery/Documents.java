package dev.restmapper.internal.discovery;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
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
  static final long MAX_BYTES = 64L << 20;

  /** A real document of the largest size has about half as many objects and arrays. */
  private static final long MAX_CONTAINERS = 2_000_000;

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
    try {
      checkShape(path, reply);
    } catch (IOException e) {
      throw failure(path, "gave broken gzip", e);
    }
    try (InputStream body = reply.open()) {
      return serialization.unmarshal(body, type);
    } catch (IOException | RuntimeException e) {
      throw failure(path, "gave broken JSON", Throwables.getRootCause(e));
    }
  }

  /**
   * Measures the body in constant memory before anything is built from it. It also keeps other text
   * from fabric8, which would parse it as YAML.
   */
  private static void checkShape(String path, Reply reply) throws IOException {
    long size = 0;
    long containers = 0;
    int first = -1;
    byte[] buffer = new byte[8192];
    try (InputStream body = reply.open()) {
      for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
        for (int i = 0; first < 0 && i < count; i++) {
          first = Character.isWhitespace(buffer[i]) ? -1 : buffer[i] & 0xff;
        }
        containers += countContainers(buffer, count);
        size += count;
        if (size > MAX_BYTES) {
          throw tooLarge(path);
        }
      }
    }
    if (first != '{') {
      String what =
          first == '<'
              ? "an HTML page, perhaps from a proxy,"
              : first < 0 ? "an empty body" : "other text";
      throw new ReadFailure("GET " + path + " gave " + what + " in place of JSON");
    }
    if (containers > MAX_CONTAINERS) {
      throw new ReadFailure(
          "GET " + path + " gave more than " + MAX_CONTAINERS + " JSON objects and arrays");
    }
  }

  /**
   * Written without a branch, so that the JIT can vectorize it. The two brackets differ in one bit.
   */
  private static int countContainers(byte[] buffer, int length) {
    int count = 0;
    for (int i = 0; i < length; i++) {
      count += ((((buffer[i] & 0xff) | 0x20) ^ '{') - 1) >>> 31;
    }
    return count;
  }

  static ReadFailure tooLarge(String path) {
    return new ReadFailure("GET " + path + " gave a body over the size limit of 64 MiB");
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
