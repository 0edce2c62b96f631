package dev.restmapper.internal.fabric8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Comparators;
import dev.restmapper.internal.wire.Reply;
import io.fabric8.kubernetes.client.http.HttpHeaders;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;

/** Reads headers in the same way on each of fabric8's HTTP clients. */
final class ResponseHeaders {
  private ResponseHeaders() {}

  /** Returns the first value, or an empty one. The clients differ in how they spell names. */
  static String first(HttpHeaders message, String name) {
    return message.headers().entrySet().stream()
        .filter(header -> header.getKey().equalsIgnoreCase(name))
        .flatMap(header -> header.getValue().stream())
        .findFirst()
        .orElse("")
        .strip();
  }

  static Duration retryAfter(HttpHeaders response) {
    return retryAfter(first(response, "Retry-After"), Instant.now());
  }

  static Duration retryAfter(String header, Instant now) {
    Duration wait;
    try {
      wait =
          CharMatcher.inRange('0', '9').matchesAllOf(header)
              ? Duration.ofSeconds(header.isEmpty() ? 0 : (long) Double.parseDouble(header))
              : Duration.between(
                  now, ZonedDateTime.parse(header, DateTimeFormatter.RFC_1123_DATE_TIME));
    } catch (DateTimeParseException e) {
      return Duration.ZERO;
    }
    return wait.isNegative() ? Duration.ZERO : Comparators.min(wait, Reply.MAX_RETRY_AFTER);
  }

  static boolean isGzip(HttpResponse<?> response) {
    return first(response, "Content-Encoding").equalsIgnoreCase("gzip");
  }
}
