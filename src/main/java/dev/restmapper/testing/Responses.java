package dev.restmapper.testing;

import dev.restmapper.internal.mock.ApiReply;
import dev.restmapper.internal.mock.Watch;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.json.Json;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.fabric8.mockwebserver.http.Response;
import io.fabric8.mockwebserver.http.WebSocket;
import io.fabric8.mockwebserver.http.WebSocketListener;

/** Replies in the form that fabric8's web server sends. */
final class Responses {
  private static final String JSON = "application/json";

  private Responses() {}

  static MockResponse of(int code, String contentType, String body) {
    return new MockResponse()
        .setResponseCode(code)
        .setHeader("Content-Type", contentType)
        .setBody(body);
  }

  static MockResponse json(String body) {
    return of(200, JSON, body);
  }

  static MockResponse text(int code, String body) {
    return of(code, "text/plain; charset=utf-8", body);
  }

  static MockResponse notServed() {
    return text(404, "404 page not found\n");
  }

  static MockResponse refusal(ApiError error) {
    return of(error.code(), JSON, Json.write(error.status()));
  }

  static MockResponse to(RecordedRequest request, ApiReply reply) {
    if (reply instanceof ApiReply.Document document) {
      return of(document.code(), JSON, Json.write(document.body()));
    }
    Watch watch = (Watch) reply;
    if (request.getHeader("Sec-WebSocket-Key") != null) {
      return new MockResponse().withWebSocketUpgrade(new WatchSocket(watch));
    }
    // That server cannot stream a body. The client gets what there is, and resumes from there.
    StringBuilder events = new StringBuilder();
    watch.drain(events::append);
    return json(events.toString());
  }

  private static final class WatchSocket extends WebSocketListener {
    private static final int NORMAL_CLOSURE = 1000;

    private final Watch watch;

    WatchSocket(Watch watch) {
      this.watch = watch;
    }

    @Override
    public void onOpen(WebSocket socket, Response response) {
      watch.open(socket::send, () -> socket.close(NORMAL_CLOSURE, ""));
    }

    @Override
    public void onClosed(WebSocket socket, int code, String reason) {
      watch.close();
    }

    @Override
    public void onFailure(WebSocket socket, Throwable error, Response response) {
      watch.close();
    }
  }
}
