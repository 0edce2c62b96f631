package dev.restmapper.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** One bare watch, whose events go into the transcript as a test takes them. */
final class WatchedEvents implements WebSocket.Listener, AutoCloseable {
  private final BlockingQueue<JsonObject> events = new LinkedBlockingQueue<>();
  private final Transcript transcript;
  private final WebSocket socket;

  /**
   * Vert.x can drop the first messages of a socket that is not opened on its event loop. The end of
   * a plain reply runs there.
   */
  WatchedEvents(Api api, String path, String accept) {
    transcript = api.transcript;
    HttpClient http = api.client.getHttpClient();
    WebSocket.Builder watch =
        http.newWebSocketBuilder()
            .uri(api.uri(path + (path.contains("?") ? "&" : "?") + "watch=true"))
            .header("Accept", accept)
            .header("Origin", api.client.getMasterUrl().toString());
    HttpRequest anyPage = http.newHttpRequestBuilder().uri(api.uri("/api")).build();
    AsyncBody page = http.consumeBytes(anyPage, (bytes, body) -> body.consume()).join().body();
    CompletableFuture<WebSocket> opened = page.done().thenCompose(end -> watch.buildAsync(this));
    page.consume();
    socket = opened.join();
  }

  @Override
  public void onMessage(WebSocket from, String text) {
    events.add(Json.parseObject(text));
    from.request();
  }

  @Override
  public void onMessage(WebSocket from, ByteBuffer bytes) {
    onMessage(from, UTF_8.decode(bytes).toString());
  }

  @Override
  public void onClose(WebSocket from, int code, String reason) {
    events.add(JsonObject.EMPTY.with("type", "END"));
  }

  JsonObject next() {
    Waits.until(() -> !events.isEmpty());
    return events.remove();
  }

  /** Takes the next events, each given as its type and name, and returns the last one's object. */
  JsonObject expect(String... expected) {
    JsonObject object = null;
    for (String one : expected) {
      JsonObject event = next();
      object = event.object("object");
      assertThat((event.text("type") + " " + object.meta("name")).strip()).isEqualTo(one);
      transcript.add(one, object);
    }
    return object;
  }

  @Override
  public void close() {
    socket.sendClose(1000, "");
  }
}
