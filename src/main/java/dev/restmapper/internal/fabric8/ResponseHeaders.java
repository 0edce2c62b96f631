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
import java.util.List;
import java.util.stream.Stream;

/** Reads headers in the same way on each of fabric8's HTTP clients. */
public final class ResponseHeaders {
  private ResponseHeaders() {}

  /** The clients differ in how they spell names. */
  private static Stream<String> all(HttpHeaders message, String name) {
    return message.headers().entrySet().stream()
        .filter(header -> header.getKey().equalsIgnoreCase(name))
        .flatMap(header -> header.getValue().stream())
        .map(String::strip);
  }

  /** Returns the first value, or an empty one. */
  static String first(HttpHeaders message, String name) {
    return all(message, name).findFirst().orElse("");
  }

  /** Returns the text of each warning, which a server sends as {@code 299 - "text"}. */
  public static List<String> warnings(HttpHeaders response) {
    return all(response, "Warning")
        .map(header -> header.replaceFirst("^299 \\S+ \"(.*)\"$", "$1").replaceAll("\\\\(.)", "$1"))
        .toList();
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
