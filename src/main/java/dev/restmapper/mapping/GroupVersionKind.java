package dev.restmapper.mapping;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A kind in one version of its group.
 *
 * @param group the API group; {@code ""} is the core group
 * @param version the version, such as {@code v1}
 * @param kind the kind, such as {@code Deployment}
 */
public record GroupVersionKind(String group, String version, String kind) {
  /**
   * Creates the value.
   *
   * @param group the API group
   * @param version the version
   * @param kind the kind
   * @throws NullPointerException if a part is null
   */
  public GroupVersionKind {
    requireNonNull(group, "group");
    requireNonNull(version, "version");
    requireNonNull(kind, "kind");
  }

  /**
   * Reads the two fields that start a manifest.
   *
   * @param apiVersion {@code v1} or {@code group/version}
   * @param kind the kind
   * @return the parsed value
   * @throws IllegalArgumentException if {@code apiVersion} is malformed or {@code kind} is empty
   */
  public static GroupVersionKind of(String apiVersion, String kind) {
    return new GroupVersionKind(
        Names.groupOf(apiVersion), Names.versionOf(apiVersion), Names.checkNotEmpty(kind, "kind"));
  }

  /**
   * Reads an object's {@code apiVersion} and {@code kind}.
   *
   * @param object a typed or generic object
   * @return its group, version and kind
   * @throws IllegalArgumentException if either field is missing or malformed
   */
  public static GroupVersionKind of(HasMetadata object) {
    String apiVersion = object.getApiVersion();
    String kind = object.getKind();
    checkArgument(apiVersion != null, "The object has no apiVersion");
    checkArgument(kind != null, "The object has no kind");
    return of(apiVersion, kind);
  }

  /**
   * Reads a model class's annotations.
   *
   * @param type a class with {@code @Group} and {@code @Version}
   * @return its group, version and kind
   * @throws IllegalArgumentException if the class lacks those annotations
   */
  public static GroupVersionKind of(Class<?> type) {
    String group = HasMetadata.getGroup(type);
    String version = HasMetadata.getVersion(type);
    checkArgument(group != null && version != null, "%s needs @Group and @Version", type.getName());
    return new GroupVersionKind(group, version, HasMetadata.getKind(type));
  }

  /** {@return {@code group/version}, or just the version in the core group} */
  public String apiVersion() {
    return Names.apiVersion(group, version);
  }

  /** {@return this kind without its version} */
  public GroupKind groupKind() {
    return new GroupKind(group, kind);
  }

  /** Returns {@code apps/v1 Deployment}. */
  @Override
  public String toString() {
    return apiVersion() + " " + kind;
  }

  // A record's own equals and hashCode go through method handles, which are slow until they are
  // compiled, and the first read of discovery calls these for thousands of mappings.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof GroupVersionKind that
        && kind.equals(that.kind)
        && version.equals(that.version)
        && group.equals(that.group);
  }

  @Override
  public int hashCode() {
    return (group.hashCode() * 31 + version.hashCode()) * 31 + kind.hashCode();
  }
}
