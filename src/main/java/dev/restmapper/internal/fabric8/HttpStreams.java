package dev.restmapper.internal.fabric8;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.RequestGate;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import java.net.URI;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/**
 * Sends lists and watches through fabric8's HTTP client, so that its auth, TLS and proxy apply.
 *
 * <p>A watch is a plain HTTP request, as in kubectl, so every proxy passes it. fabric8's default, a
 * WebSocket, can lose its first messages.
 */
public final class HttpStreams implements StreamTransport {
  /** Jetty drops a connection after 30 s with no bytes, and fabric8 leaves that setting alone. */
  private static final Duration JETTY_WATCH_TIME = Duration.ofSeconds(20);

  private final KubernetesClient client;
  private final Scheduler scheduler;
  private final BooleanSupplier isFabric8sMock;
  private final RequestGate gate;
  private final Redactor redactor;
  private final Set<Delivery> calls = ConcurrentHashMap.newKeySet();

  public HttpStreams(KubernetesClient client, Scheduler scheduler, BooleanSupplier isFabric8sMock) {
    this.client = client;
    this.scheduler = scheduler;
    this.isFabric8sMock = isFabric8sMock;
    gate = new RequestGate(scheduler);
    redactor = new Redactor(client);
  }

  @Override
  public Call send(Request request, Executor inOrder, Receiver receiver) {
    Delivery delivery = new Delivery(inOrder, receiver);
    calls.add(delivery);
    Futures.after(delivery.over, () -> calls.remove(delivery));
    gate.enter(request.path(), delivery.answered, () -> start(request, delivery));
    return delivery;
  }

  private void start(Request request, Delivery delivery) {
    Scheduler.Timer overdue =
        scheduler.schedule(answerTimeout().toNanos(), () -> delivery.failed(noAnswer()));
    Futures.after(delivery.answered, overdue::cancel);
    var unused =
        Futures.done()
            .thenCompose(now -> open(request, delivery))
            .whenComplete(
                (opened, error) -> {
                  if (error != null) {
                    delivery.failed(StreamFailure.ofClientError(error));
                  }
                });
  }

  private CompletableFuture<?> open(Request request, Delivery delivery) {
    HttpClient http = DerivedClients.withoutRetries(client, StreamConnections.of(client));
    URI uri = DerivedClients.uri(client, request.path(), request.query());
    if (request.isWatch() && isFabric8sMock.getAsBoolean()) {
      return MockSocket.open(http, DerivedClients.uri(client, "/version", ""), uri, delivery);
    }
    HttpRequest.Builder get =
        http.newHttpRequestBuilder()
            .uri(uri)
            .timeout(clientTimeout(request).toMillis(), MILLISECONDS)
            .setHeader("Accept", request.accept())
            // A proxy that compresses a watch would hold its events back.
            .setHeader("Accept-Encoding", request.isWatch() ? "identity" : "gzip")
            .forStreaming();
    BodyListener listener = new BodyListener(delivery, redactor, request.isWatch());
    DroppableBody body = new DroppableBody(listener, delivery.over);
    return http.consumeBytes(get.build(), body)
        .thenAccept(
            response -> {
              listener.answered(response);
              body.read(response);
            });
  }

  private StreamFailure noAnswer() {
    return StreamFailure.of("no answer in " + answerTimeout().toMillis() + " ms");
  }

  /** How long the server may take to begin its reply. */
  private Duration answerTimeout() {
    int millis = requireNonNullElse(DerivedClients.requestConfig(client).getRequestTimeout(), 0);
    return millis > 0 ? Duration.ofMillis(millis) : PAGE_TIME;
  }

  /**
   * Only the client's own timeout frees the connection of a request that has no answer. OkHttp and
   * Jetty apply it to the whole reply, and the others only to its headers.
   */
  private Duration clientTimeout(Request request) {
    Duration forHeaders = answerTimeout().plusSeconds(1);
    return DerivedClients.uses(client, "okhttp") || DerivedClients.uses(client, "jetty")
        ? forHeaders.plus(request.isWatch() ? request.watchTime() : PAGE_TIME)
        : forHeaders;
  }

  @Override
  public Duration watchTime() {
    return DerivedClients.uses(client, "jetty")
        ? JETTY_WATCH_TIME
        : StreamTransport.super.watchTime();
  }

  @Override
  public String redact(String text) {
    return redactor.redact(text);
  }

  @Override
  public boolean isClosed() {
    return client.getHttpClient().isClosed();
  }

  @Override
  public void close() {
    calls.forEach(Delivery::cancel);
  }
}
