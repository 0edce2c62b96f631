package dev.restmapper.internal.mock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.rbac.User;
import dev.restmapper.internal.mock.validation.Causes;
import java.net.URLDecoder;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * One request to the mock server.
 *
 * @param query as it was sent, without the question mark
 * @param headers gives a header's value, which is empty if it was not sent
 */
public record ApiRequest(
    User user, String method, String query, UnaryOperator<String> headers, String body) {
  /** A parameter's first value; empty if it was not sent. */
  String parameter(String name) {
    return Splitter.on('&')
        .splitToStream(query)
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> decode(pair.substring(name.length() + 1)))
        .findFirst()
        .orElse("");
  }

  static String decode(String encoded) {
    try {
      return URLDecoder.decode(encoded, UTF_8);
    } catch (IllegalArgumentException e) {
      throw ApiError.badRequest("the URL has a broken escape: " + encoded);
    }
  }

  boolean flag(String name) {
    return !List.of("", "0", "false").contains(Ascii.toLowerCase(parameter(name)));
  }

  /** Zero if it was not sent. */
  long number(String name) {
    String text = parameter(name);
    Long number = Longs.tryParse(text.isEmpty() ? "0" : text);
    if (number == null) {
      throw ApiError.badRequest(name + " is not a number: " + text);
    }
    return number;
  }

  boolean isDryRun() {
    String value = parameter("dryRun");
    Causes.requireOption("dryRun", value, List.of("", "All"));
    return !value.isEmpty();
  }

  /** The manager that it names, or else the product in its user agent. */
  String manager() {
    String named = parameter("fieldManager");
    return named.isEmpty() ? headerUpTo('/', "User-Agent") : named;
  }

  String contentType() {
    return headerUpTo(';', "Content-Type");
  }

  private String headerUpTo(char end, String name) {
    return Splitter.on(end).trimResults().splitToList(headers.apply(name)).get(0);
  }

  boolean wantsMetadataOnly() {
    return headers.apply("Accept").contains("as=PartialObjectMetadata");
  }

  /** An object in the form that the client asked for. */
  JsonObject present(JsonObject object) {
    return wantsMetadataOnly()
        ? JsonObject.ofKind("meta.k8s.io/v1", "PartialObjectMetadata")
            .withFieldOf(object, "metadata")
        : object;
  }
}
