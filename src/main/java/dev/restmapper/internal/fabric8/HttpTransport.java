package dev.restmapper.internal.fabric8;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Comparators;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.JsonBodies;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Transport;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Sends requests through the user's own HTTP client, so that its auth, TLS and proxy apply. */
public final class HttpTransport implements Transport {
  private static final Duration LONGEST_RETRY_AFTER = Duration.ofMinutes(10);
  private static final CharMatcher HEADER_TEXT = CharMatcher.inRange(' ', '~');

  private final KubernetesClient client;
  private final Scheduler scheduler;
  private final Duration timeout;
  private final FirstRequestGate firstRequest;
  private volatile String lastCredential = "";

  public HttpTransport(KubernetesClient client, Scheduler scheduler, Duration timeout) {
    this.scheduler = scheduler;
    this.client = client;
    this.timeout = timeout;
    firstRequest = new FirstRequestGate(client);
  }

  @Override
  public CompletableFuture<Reply> get(String path, String accept, @Nullable String etag) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    firstRequest.pass(reply, scheduler, () -> send(path, accept, etag, reply));
    return reply;
  }

  private void send(
      String path, String accept, @Nullable String etag, CompletableFuture<Reply> reply) {
    Scheduler.Timer deadline =
        scheduler.schedule(
            timeout.toNanos(), () -> reply.completeExceptionally(new TimeoutException()));
    Futures.after(reply, deadline::cancel);
    try {
      // Derived for each request, because users may change impersonation on a live config.
      HttpClient http = DerivedClients.withoutRetries(client).build();
      HttpRequest.Builder request =
          http.newHttpRequestBuilder()
              .uri(URLUtils.join(client.getMasterUrl().toString(), path))
              .timeout(timeout.toMillis(), MILLISECONDS)
              .setHeader("Accept", accept)
              .setHeader("Accept-Encoding", "gzip");
      if (etag != null) {
        request.setHeader("If-None-Match", etag);
      }
      Body body = new Body(path, reply);
      var unused =
          http.consumeBytes(request.build(), body)
              .thenCompose(response -> receive(response, body, reply))
              .exceptionally(reply::completeExceptionally);
    } catch (RuntimeException e) {
      reply.completeExceptionally(e);
    }
  }

  private CompletableFuture<Boolean> receive(
      HttpResponse<AsyncBody> response, Body body, CompletableFuture<Reply> reply) {
    String authorization = header(response.request().headers(), "Authorization");
    lastCredential = authorization.substring(authorization.indexOf(' ') + 1);
    AsyncBody stream = response.body();
    var unused =
        reply.whenComplete(
            (value, error) -> {
              if (error != null) {
                stream.cancel();
              }
            });
    stream.consume();
    String etag = header(response.headers(), "ETag");
    return stream
        .done()
        .thenApply(
            end ->
                reply.complete(
                    new Reply(
                        response.code(),
                        !etag.isEmpty() && HEADER_TEXT.matchesAllOf(etag) ? etag : null,
                        retryAfter(header(response.headers(), "Retry-After"), Instant.now()),
                        header(response.headers(), "Content-Encoding").equalsIgnoreCase("gzip"),
                        body.chunks())));
  }

  /** fabric8's HTTP clients differ in how they spell header names. */
  private static String header(Map<String, List<String>> headers, String name) {
    return headers.entrySet().stream()
        .filter(header -> header.getKey().equalsIgnoreCase(name))
        .flatMap(header -> header.getValue().stream())
        .findFirst()
        .orElse("")
        .strip();
  }

  static Duration retryAfter(String header, Instant now) {
    Duration wait;
    try {
      wait =
          CharMatcher.inRange('0', '9').matchesAllOf(header)
              ? Duration.ofSeconds(header.isEmpty() ? 0 : (long) Double.parseDouble(header))
              : Duration.between(
                  now, ZonedDateTime.parse(header, DateTimeFormatter.RFC_1123_DATE_TIME));
    } catch (DateTimeParseException e) {
      return Duration.ZERO;
    }
    return wait.isNegative() ? Duration.ZERO : Comparators.min(wait, LONGEST_RETRY_AFTER);
  }

  @Override
  public boolean isClosed() {
    return client.getHttpClient().isClosed();
  }

  @Override
  public String redact(String text) {
    Config config = client.getConfiguration();
    String clean = text;
    for (String secret :
        Arrays.asList(
            lastCredential,
            config.getOauthToken(),
            config.getAutoOAuthToken(),
            config.getPassword())) {
      if (secret != null && !secret.isBlank()) {
        clean = clean.replace(secret.strip(), "***");
      }
    }
    return clean;
  }

  /** Collects a body, and gives up as soon as it is too large. */
  private static final class Body implements AsyncBody.Consumer<List<ByteBuffer>> {
    private final String path;
    private final CompletableFuture<Reply> reply;
    private final List<byte[]> chunks = new ArrayList<>();
    private long size;

    Body(String path, CompletableFuture<Reply> reply) {
      this.path = path;
      this.reply = reply;
    }

    @Override
    public void consume(List<ByteBuffer> buffers, AsyncBody stream) {
      if (add(buffers)) {
        stream.consume();
      } else {
        reply.completeExceptionally(JsonBodies.tooLarge(path));
      }
    }

    private synchronized boolean add(List<ByteBuffer> buffers) {
      for (ByteBuffer buffer : buffers) {
        byte[] chunk = new byte[buffer.remaining()];
        buffer.get(chunk);
        chunks.add(chunk);
        size += chunk.length;
      }
      return size <= JsonBodies.MAX_BYTES;
    }

    synchronized List<byte[]> chunks() {
      return List.copyOf(chunks);
    }
  }
}
