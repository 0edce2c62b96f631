package dev.restmapper.internal.fabric8;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.wire.StreamFailure;
import io.fabric8.kubernetes.client.http.BufferUtil;
import io.fabric8.kubernetes.client.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** Delivers the messages of a WebSocket, unless it opens after its handshake was given up. */
final class SocketListener implements WebSocket.Listener {
  private static final int NORMAL_CLOSURE = 1000;

  /** Completes when the socket opens. Whoever fails it first gives the socket up. */
  final CompletableFuture<Boolean> handshake = new CompletableFuture<>();

  private final Delivery delivery;

  /** The client closes such a socket itself, and would log our own attempt as an error. */
  private volatile boolean endedByPeer;

  SocketListener(Delivery delivery) {
    this.delivery = delivery;
  }

  @Override
  public void onOpen(WebSocket socket) {
    if (handshake.complete(true)) {
      delivery.opened();
      Futures.after(delivery.over, () -> close(socket));
    } else {
      close(socket);
    }
  }

  private void close(WebSocket socket) {
    if (!endedByPeer) {
      socket.sendClose(NORMAL_CLOSURE, null);
    }
  }

  @Override
  public void onMessage(WebSocket socket, String text) {
    received(socket, text.getBytes(UTF_8));
  }

  @Override
  public void onMessage(WebSocket socket, ByteBuffer bytes) {
    received(socket, BufferUtil.toArray(bytes));
  }

  private void received(WebSocket socket, byte[] bytes) {
    if (isWanted()) {
      delivery.received(bytes, socket::request);
    } else {
      // The server's close comes only after the messages before it have been taken.
      socket.request();
    }
  }

  @Override
  public void onClose(WebSocket socket, int code, String reason) {
    // OkHttp alone keeps a socket that the server has closed, until this side closes it too.
    endedByPeer = !socket.getClass().getName().contains(".okhttp.");
    if (isWanted() && code == NORMAL_CLOSURE) {
      delivery.ended();
    } else if (isWanted()) {
      delivery.failed(StreamFailure.of("the WebSocket closed with code " + code));
    }
  }

  @Override
  public void onError(WebSocket socket, Throwable error) {
    endedByPeer = true;
    if (isWanted()) {
      delivery.failed(StreamFailure.ofClientError(error));
    }
  }

  private boolean isWanted() {
    return !handshake.isCompletedExceptionally() && !delivery.over.isDone();
  }
}
