package dev.restmapper.internal.fabric8;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.CharMatcher;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.JsonBodies;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Transport;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Sends requests through the user's own HTTP client, so that its auth, TLS and proxy apply. */
public final class HttpTransport implements Transport {
  private static final CharMatcher HEADER_TEXT = CharMatcher.inRange(' ', '~');

  private final KubernetesClient client;
  private final Scheduler scheduler;
  private final Duration timeout;
  private final FirstRequestGate firstRequest;
  private final Redactor redactor;

  public HttpTransport(KubernetesClient client, Scheduler scheduler, Duration timeout) {
    this.scheduler = scheduler;
    this.client = client;
    this.timeout = timeout;
    firstRequest = new FirstRequestGate(client);
    redactor = new Redactor(client);
  }

  @Override
  public CompletableFuture<Reply> get(String path, String accept, @Nullable String etag) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    firstRequest.pass(reply, scheduler::send, () -> send(path, accept, etag, reply));
    return reply;
  }

  private void send(
      String path, String accept, @Nullable String etag, CompletableFuture<Reply> reply) {
    Scheduler.Timer deadline =
        scheduler.schedule(
            timeout.toNanos(), () -> reply.completeExceptionally(new TimeoutException()));
    Futures.after(reply, deadline::cancel);
    try {
      HttpClient http = DerivedClients.withoutRetries(client, client.getHttpClient());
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
      DroppableBody droppable = new DroppableBody(body, reply);
      var unused =
          http.consumeBytes(request.build(), droppable)
              .thenCompose(
                  response -> {
                    droppable.read(response);
                    return receive(response, body, reply);
                  })
              .exceptionally(reply::completeExceptionally);
    } catch (RuntimeException e) {
      reply.completeExceptionally(e);
    }
  }

  private CompletableFuture<Boolean> receive(
      HttpResponse<AsyncBody> response, Body body, CompletableFuture<Reply> reply) {
    redactor.saw(response);
    String etag = ResponseHeaders.first(response, "ETag");
    return response
        .body()
        .done()
        .thenApply(
            end ->
                reply.complete(
                    new Reply(
                        response.code(),
                        !etag.isEmpty() && HEADER_TEXT.matchesAllOf(etag) ? etag : null,
                        ResponseHeaders.retryAfter(response),
                        ResponseHeaders.isGzip(response),
                        body.chunks())));
  }

  @Override
  public boolean isClosed() {
    return client.getHttpClient().isClosed();
  }

  @Override
  public String redact(String text) {
    return redactor.redact(text);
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
        reply.completeExceptionally(JsonBodies.tooLarge("GET " + path));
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
