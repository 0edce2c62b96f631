package dev.restmapper.internal.watch;

import com.google.common.base.CharMatcher;
import com.google.common.net.PercentEscaper;
import com.google.common.net.UrlEscapers;
import dev.restmapper.internal.wire.StreamTransport.Request;
import dev.restmapper.mapping.GroupVersionResource;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which objects to ask the server for, and the requests that do so.
 *
 * @param namespace null for the whole cluster
 * @param labelSelector empty for none, as is {@code fieldSelector}
 */
public record Selection(
    GroupVersionResource resource,
    @Nullable String namespace,
    String labelSelector,
    String fieldSelector,
    boolean metadataOnly) {
  private static final PercentEscaper QUERY = new PercentEscaper("-_.", false);
  private static final String JSON = "application/json";

  /** An API server's own rule for the name of any object. */
  private static final Pattern NAME = Pattern.compile("(?!\\.\\.?\\z)[^/%]+");

  private static final CharMatcher DNS_LABEL =
      CharMatcher.anyOf("abcdefghijklmnopqrstuvwxyz0123456789-").precomputed();

  public static boolean isNamespace(String namespace) {
    return !namespace.isEmpty()
        && namespace.length() <= 63
        && DNS_LABEL.matchesAllOf(namespace)
        && !namespace.startsWith("-")
        && !namespace.endsWith("-");
  }

  public static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  /**
   * A page of the list. It names no version, so the server gives its latest state.
   *
   * @param limit 0 for the whole list
   */
  public Request list(long limit, String continueToken) {
    return request(
        Map.of("limit", limit == 0 ? "" : Long.toString(limit), "continue", continueToken),
        "PartialObjectMetadataList",
        Duration.ZERO);
  }

  /** The smallest list that gives the server's latest version. */
  Request latestVersion() {
    return new Selection(resource, namespace, labelSelector, fieldSelector, true).list(1, "");
  }

  Request watch(String resourceVersion, Duration time) {
    return request(
        Map.of(
            "allowWatchBookmarks",
            "true",
            "resourceVersion",
            resourceVersion,
            "timeoutSeconds",
            Long.toString(time.toSeconds()),
            "watch",
            "true"),
        "PartialObjectMetadata",
        time);
  }

  /** The encoded path of one object. */
  public String pathOf(String name) {
    return path() + "/" + UrlEscapers.urlPathSegmentEscaper().escape(name);
  }

  private Request request(Map<String, String> own, String metadataKind, Duration watchTime) {
    Map<String, String> parameters = new TreeMap<>(own);
    parameters.put("labelSelector", labelSelector);
    parameters.put("fieldSelector", fieldSelector);
    String query =
        parameters.entrySet().stream()
            .filter(parameter -> !parameter.getValue().isEmpty())
            .map(parameter -> parameter.getKey() + "=" + QUERY.escape(parameter.getValue()))
            .collect(Collectors.joining("&"));
    String accept =
        metadataOnly ? JSON + ";as=" + metadataKind + ";g=meta.k8s.io;v=v1," + JSON : JSON;
    return new Request(path(), query, accept, watchTime);
  }

  /** The encoded path of the collection. */
  public String path() {
    return Stream.of(
            resource.group().isEmpty() ? "api" : "apis",
            resource.group(),
            resource.version(),
            namespace == null ? "" : "namespaces",
            namespace == null ? "" : namespace,
            resource.resource())
        .filter(segment -> !segment.isEmpty())
        .map(UrlEscapers.urlPathSegmentEscaper()::escape)
        .collect(Collectors.joining("/", "/", ""));
  }

  @Override
  public String toString() {
    return resource + (namespace == null ? " cluster-wide" : " in namespace " + namespace);
  }
}
