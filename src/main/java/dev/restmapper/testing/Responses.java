package dev.restmapper.testing;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.mock.ApiReply;
import dev.restmapper.internal.mock.Watch;
import dev.restmapper.internal.mock.json.ApiError;
import io.fabric8.mockwebserver.http.MockResponse;

/** Replies in the form that fabric8's web server sends. */
final class Responses {
  private static final String JSON = "application/json";

  private static final CharMatcher NOT_PRINTABLE = CharMatcher.inRange(' ', '~').negate();

  /** Vert.x's client takes no more than 8 KiB of headers. */
  private static final int MAX_WARNINGS = 16;

  private static final int MAX_WARNING_LENGTH = 200;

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

  static MockResponse to(ApiReply reply) {
    if (!(reply instanceof ApiReply.Document document)) {
      return new WatchResponse((Watch) reply);
    }
    MockResponse response = of(document.code(), JSON, Json.write(document.body()));
    document.warnings().stream()
        .limit(MAX_WARNINGS)
        .map(warning -> Json.write(Ascii.truncate(warning, MAX_WARNING_LENGTH, "...")))
        .forEach(
            quoted ->
                response.addHeader("Warning", "299 - " + NOT_PRINTABLE.replaceFrom(quoted, '?')));
    return response;
  }
}
