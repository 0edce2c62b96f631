package dev.restmapper.testing;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.fabric8.mockwebserver.http.Response;
import io.fabric8.mockwebserver.http.WebSocket;
import io.fabric8.mockwebserver.http.WebSocketListener;
import java.util.concurrent.ThreadFactory;

/**
 * fabric8's watch listener waits on the event loop for its pending sends, which need that loop. A
 * watch that closes in mid-send would hang the whole server for 30 s, so the wait is moved off it.
 */
final class NonBlockingClose extends WebSocketListener {
  private static final ThreadFactory THREADS =
      new ThreadFactoryBuilder().setDaemon(true).setNameFormat("mock-watch-close-%d").build();

  private final WebSocketListener watch;

  NonBlockingClose(WebSocketListener watch) {
    this.watch = watch;
  }

  @Override
  public void onOpen(WebSocket socket, Response response) {
    watch.onOpen(socket, response);
  }

  @Override
  public void onClosing(WebSocket socket, int code, String reason) {
    watch.onClosing(socket, code, reason);
  }

  @Override
  public void onClosed(WebSocket socket, int code, String reason) {
    THREADS.newThread(() -> watch.onClosed(socket, code, reason)).start();
  }

  @Override
  public void onFailure(WebSocket socket, Throwable error, Response response) {
    THREADS.newThread(() -> watch.onFailure(socket, error, response)).start();
  }
}
