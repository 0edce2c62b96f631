package dev.restmapper.internal.fabric8;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.ImmutableSet;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.RequestGate;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import java.net.URI;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Sends lists and watches through fabric8's HTTP client, so that its auth, TLS and proxy apply.
 *
 * <p>A watch is a WebSocket, unless the client's config has {@code onlyHttpWatches}. A proxy may
 * reject the upgrade or leave it hanging, and fabric8 drops the body that would say why. The watch
 * is then sent over plain HTTP, which either works or brings the reason. Later watches of that path
 * go straight to HTTP, until one of those does not open.
 */
public final class HttpStreams implements StreamTransport {
  /** These mean the same over either protocol. */
  private static final ImmutableSet<Integer> CLEAR_REJECTIONS =
      ImmutableSet.of(401, 403, 404, 410, 429);

  private final KubernetesClient client;
  private final @Nullable HttpClient ownHttp;
  private final Scheduler scheduler;
  private final RequestGate gate;
  private final Redactor redactor;
  private final Set<Delivery> calls = ConcurrentHashMap.newKeySet();
  private final Set<String> pathsWithoutSockets = ConcurrentHashMap.newKeySet();

  private HttpStreams(KubernetesClient client, @Nullable HttpClient ownHttp, Scheduler scheduler) {
    this.client = client;
    this.ownHttp = ownHttp;
    this.scheduler = scheduler;
    gate = new RequestGate(scheduler);
    redactor = new Redactor(client);
  }

  public static HttpStreams forOneWatch(KubernetesClient client, Scheduler scheduler) {
    return new HttpStreams(client, null, scheduler);
  }

  /** Leaves the user's own calls their connections and streams, however many watches there are. */
  public static HttpStreams forManyWatches(KubernetesClient client, Scheduler scheduler) {
    return new HttpStreams(
        client, DerivedClients.apartIfStreamsAreScarce(client).orElse(null), scheduler);
  }

  @Override
  public Call send(Request request, Executor inOrder, Receiver receiver) {
    Delivery delivery = new Delivery(inOrder, receiver);
    calls.add(delivery);
    Futures.after(delivery.over, () -> calls.remove(delivery));
    boolean socket =
        request.isWatch()
            && !client.getConfiguration().isOnlyHttpWatches()
            && !pathsWithoutSockets.remove(request.path());
    enqueue(delivery, socket ? () -> openSocket(request, delivery) : () -> get(request, delivery));
    return delivery;
  }

  private void enqueue(Delivery delivery, Runnable send) {
    gate.enter(
        delivery.answered,
        () -> {
          try {
            send.run();
          } catch (RuntimeException e) {
            delivery.failed(StreamFailure.ofClientError(e));
          }
        });
  }

  private void get(Request request, Delivery delivery) {
    HttpClient http = http();
    Duration bodyTime = Duration.ZERO;
    if (DerivedClients.timeoutCoversTheBody(client)) {
      bodyTime = request.isWatch() ? request.watchTime() : PAGE_TIME;
    }
    HttpRequest built =
        http.newHttpRequestBuilder()
            .uri(uri(request))
            .timeout(clientTimeoutMillis() + bodyTime.toMillis(), MILLISECONDS)
            .setHeader("Accept", request.accept())
            .forStreaming()
            .build();
    whenOverdue(delivery.answered, () -> delivery.failed(noAnswer()));
    BodyListener listener = new BodyListener(delivery, redactor, request.isWatch());
    DroppableBody body = new DroppableBody(listener, delivery.over);
    var unused =
        http.consumeBytes(built, body)
            .thenAccept(
                response -> {
                  if (request.isWatch() && response.isSuccessful()) {
                    pathsWithoutSockets.add(request.path());
                  }
                  listener.answered(response);
                  body.read(response.body());
                })
            .whenComplete(
                (nothing, error) -> {
                  if (error != null) {
                    delivery.failed(StreamFailure.ofClientError(error));
                  }
                });
  }

  private void openSocket(Request request, Delivery delivery) {
    SocketListener listener = new SocketListener(delivery);
    CompletableFuture<Boolean> handshake = listener.handshake;
    URI uri = uri(request);
    var unusedSocket =
        http()
            .newWebSocketBuilder()
            .uri(uri)
            .connectTimeout(clientTimeoutMillis(), MILLISECONDS)
            .setHeader("Accept", request.accept())
            // An API server answers 403 to an upgrade that has no origin.
            .setHeader("Origin", uri.getScheme() + "://" + uri.getRawAuthority())
            .buildAsync(listener)
            .handle((socket, error) -> error != null && handshake.completeExceptionally(error));
    whenOverdue(handshake, () -> handshake.completeExceptionally(new TimeoutException()));
    var unused =
        handshake.exceptionally(
            error -> {
              handshakeFailed(request, delivery, Futures.causeOf(error));
              return false;
            });
  }

  private void handshakeFailed(Request request, Delivery delivery, Throwable error) {
    if (error instanceof WebSocketHandshakeException rejected && isClear(rejected.getResponse())) {
      HttpResponse<?> response = rejected.getResponse();
      delivery.failed(new StreamFailure(response.code(), "", ResponseHeaders.retryAfter(response)));
    } else if (error instanceof WebSocketHandshakeException || error instanceof TimeoutException) {
      enqueue(delivery, () -> get(request, delivery));
    } else {
      delivery.failed(StreamFailure.ofClientError(error));
    }
  }

  private static boolean isClear(HttpResponse<?> rejection) {
    return CLEAR_REJECTIONS.contains(rejection.code())
        || !ResponseHeaders.retryAfter(rejection).isZero();
  }

  private void whenOverdue(CompletableFuture<?> answer, Runnable giveUp) {
    Futures.after(answer, scheduler.schedule(answerTimeout().toNanos(), giveUp)::cancel);
  }

  private StreamFailure noAnswer() {
    return StreamFailure.of("no answer in " + answerTimeout().toMillis() + " ms");
  }

  /** How long the server may take to begin its reply. */
  private Duration answerTimeout() {
    int millis = requireNonNullElse(DerivedClients.requestConfig(client).getRequestTimeout(), 0);
    return millis > 0 ? Duration.ofMillis(millis) : PAGE_TIME;
  }

  /** Only the client's own timeout frees the connection of a request that has no answer. */
  private long clientTimeoutMillis() {
    return answerTimeout().plusSeconds(1).toMillis();
  }

  private HttpClient http() {
    return DerivedClients.withoutRetries(
        client, requireNonNullElse(ownHttp, client.getHttpClient()));
  }

  private URI uri(Request request) {
    return DerivedClients.uri(client, request.path(), request.query());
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
    if (ownHttp != null) {
      ownHttp.close();
    }
  }
}
