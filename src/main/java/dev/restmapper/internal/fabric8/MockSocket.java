package dev.restmapper.internal.fabric8;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.wire.StreamFailure;
import io.fabric8.kubernetes.client.http.BufferUtil;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A watch on fabric8's own mock server, which can stream only over a WebSocket. */
final class MockSocket implements WebSocket.Listener {
  private static final int NORMAL_CLOSURE = 1000;

  /** fabric8 7.3.1 takes each request for one frame of 64 KiB, and not for a whole message. */
  private static final int MAX_FRAMES = 64;

  private final Delivery delivery;

  /** The client closes such a socket itself, and would log our own attempt as an error. */
  private volatile boolean endedByPeer;

  private MockSocket(Delivery delivery) {
    this.delivery = delivery;
  }

  /**
   * Vert.x drops the messages that come before it has a handler for them, and only on its event
   * loop is the handler sure to come first. The end of a plain reply is what takes us there.
   *
   * @param anyPage is fetched for that purpose alone
   */
  static CompletableFuture<?> open(HttpClient http, URI anyPage, URI watch, Delivery delivery) {
    HttpRequest page = http.newHttpRequestBuilder().uri(anyPage).build();
    return http.consumeBytes(page, (bytes, body) -> body.consume())
        .thenCompose(
            reply -> {
              CompletableFuture<?> opened =
                  reply
                      .body()
                      .done()
                      .thenCompose(end -> new MockSocket(delivery).connect(http, watch));
              reply.body().consume();
              return opened;
            });
  }

  private CompletableFuture<WebSocket> connect(HttpClient http, URI watch) {
    return http.newWebSocketBuilder()
        .uri(watch)
        .buildAsync(this)
        .whenComplete(
            (socket, error) -> {
              if (error != null
                  && Futures.causeOf(error) instanceof WebSocketHandshakeException rejected) {
                delivery.failed(
                    new StreamFailure(rejected.getResponse().code(), "", Duration.ZERO));
              }
            });
  }

  @Override
  public void onOpen(WebSocket socket) {
    delivery.opened();
    Futures.after(delivery.over, () -> close(socket));
  }

  private void close(WebSocket socket) {
    if (!endedByPeer) {
      socket.sendClose(NORMAL_CLOSURE, null);
    }
  }

  @Override
  public void onMessage(WebSocket socket, String text) {
    delivery.received(text.getBytes(UTF_8), () -> readMore(socket));
  }

  @Override
  public void onMessage(WebSocket socket, ByteBuffer bytes) {
    delivery.received(BufferUtil.toArray(bytes), () -> readMore(socket));
  }

  private static void readMore(WebSocket socket) {
    for (int i = 0; i < MAX_FRAMES; i++) {
      socket.request();
    }
  }

  @Override
  public void onClose(WebSocket socket, int code, String reason) {
    // OkHttp alone keeps a socket that the server has closed, until this side closes it too.
    endedByPeer = !socket.getClass().getName().contains(".okhttp.");
    delivery.ended(new byte[0]);
  }

  @Override
  public void onError(WebSocket socket, Throwable error) {
    endedByPeer = true;
    delivery.failed(StreamFailure.ofClientError(error));
  }
}
