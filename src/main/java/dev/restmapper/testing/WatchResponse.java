package dev.restmapper.testing;

import dev.restmapper.internal.mock.Watch;
import io.fabric8.mockwebserver.http.MockResponse;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerResponse;
import java.util.concurrent.Executor;

/** The reply to a watch. fabric8's handler sends it over a WebSocket, and we over plain HTTP. */
final class WatchResponse extends MockResponse {
  private final Watch watch;

  WatchResponse(Watch watch) {
    this.watch = watch;
    withWebSocketUpgrade(new WatchSocket(watch));
  }

  /** Events arise under the store's lock, on any thread, so each is queued for the event loop. */
  void stream(HttpServerResponse response, Context eventLoop) {
    Executor whileOpen =
        write ->
            eventLoop.runOnContext(
                now -> {
                  if (!response.closed() && !response.ended()) {
                    write.run();
                  }
                });
    response.closeHandler(closed -> watch.close());
    // The empty chunk sends the headers.
    response.setChunked(true).putHeader("Content-Type", "application/json").write("");
    watch.open(
        event -> whileOpen.execute(() -> response.write(event)),
        () -> whileOpen.execute(response::end));
  }
}
