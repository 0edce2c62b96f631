package dev.restmapper.testing;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.restmapper.internal.mock.Watch;
import io.fabric8.mockwebserver.http.Response;
import io.fabric8.mockwebserver.http.WebSocket;
import io.fabric8.mockwebserver.http.WebSocketListener;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Carries a watch over a WebSocket. Events arise under the store's lock, and a send can wait for
 * the server's event loop, which may be waiting for that lock. So they are queued, and sent in
 * order by another thread.
 */
final class WatchSocket extends WebSocketListener {
  private static final int NORMAL_CLOSURE = 1000;
  private static final Executor SENDERS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("mock-watch-%d").build());

  private final Watch watch;
  private final Executor queue = MoreExecutors.newSequentialExecutor(SENDERS);
  private volatile boolean disconnected;

  WatchSocket(Watch watch) {
    this.watch = watch;
  }

  @Override
  public void onOpen(WebSocket socket, Response response) {
    watch.open(
        event -> enqueue(() -> socket.send(event)),
        () -> enqueue(() -> socket.close(NORMAL_CLOSURE, "")));
  }

  private void enqueue(Runnable write) {
    queue.execute(
        () -> {
          try {
            if (!disconnected) {
              write.run();
            }
          } catch (RuntimeException serverStopped) {
            disconnect();
          }
        });
  }

  private void disconnect() {
    disconnected = true;
    watch.close();
  }

  @Override
  public void onClosed(WebSocket socket, int code, String reason) {
    disconnect();
  }

  @Override
  public void onFailure(WebSocket socket, Throwable error, Response response) {
    disconnect();
  }
}
