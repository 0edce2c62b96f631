package dev.restmapper.internal.wire;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields that we read from discovery documents and CRDs. A server may leave out any of them.
 */
public final class Wire {
  private Wire() {}

  /** {@code /api} or {@code /apis}, in either form; {@code kind} tells which fields are set. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Root(
      @Nullable String kind,
      @Nullable String apiVersion,
      @Nullable List<@Nullable Group> items,
      @Nullable List<@Nullable LegacyGroup> groups,
      @Nullable List<@Nullable String> versions) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Group(@Nullable Metadata metadata, @Nullable List<@Nullable Version> versions) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Metadata(
      @Nullable String name, @Nullable Map<String, @Nullable String> annotations) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Version(
      @Nullable String version,
      @Nullable String freshness,
      @Nullable List<@Nullable Resource> resources) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Resource(
      @Nullable String resource,
      @Nullable ResponseKind responseKind,
      @Nullable String scope,
      @Nullable String singularResource,
      @Nullable List<@Nullable String> verbs,
      @Nullable List<@Nullable String> shortNames,
      @Nullable List<@Nullable String> categories,
      @Nullable List<@Nullable Subresource> subresources) {}

  /** Its group and version are left out on purpose: they are empty for every built-in. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record ResponseKind(@Nullable String kind) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Subresource(@Nullable String subresource) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record LegacyGroup(@Nullable String name, @Nullable List<@Nullable Version> versions) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record ResourceList(
      @Nullable String kind,
      @Nullable String groupVersion,
      @Nullable List<@Nullable LegacyResource> resources) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record LegacyResource(
      @Nullable String name,
      @Nullable String kind,
      @Nullable Boolean namespaced,
      @Nullable String singularName,
      @Nullable List<@Nullable String> verbs,
      @Nullable List<@Nullable String> shortNames,
      @Nullable List<@Nullable String> categories) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Crd(@Nullable String kind, @Nullable CrdSpec spec, @Nullable CrdStatus status) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record CrdSpec(
      @Nullable String scope,
      @Nullable Map<String, @Nullable Object> names,
      @Nullable List<@Nullable CrdVersion> versions) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record CrdVersion(@Nullable String name, @Nullable Boolean served) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record CrdStatus(
      @Nullable Map<String, @Nullable Object> acceptedNames,
      @Nullable List<@Nullable Condition> conditions) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Condition(
      @Nullable String type,
      @Nullable String status,
      @Nullable String reason,
      @Nullable String message) {}

  /** {@code /version}. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record ServerVersion(@Nullable String kind, @Nullable String major) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Status(@Nullable String kind, @Nullable String message) {}
}
