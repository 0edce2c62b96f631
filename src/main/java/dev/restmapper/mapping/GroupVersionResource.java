package dev.restmapper.mapping;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A resource in one version of its group. In a partial lookup, an empty group or version is a
 * wildcard.
 *
 * @param group the API group; {@code ""} is the core group
 * @param version the version, such as {@code v1}
 * @param resource the plural that stands in URLs, such as {@code deployments}
 */
public record GroupVersionResource(String group, String version, String resource) {
  /**
   * Creates the value.
   *
   * @param group the API group
   * @param version the version
   * @param resource the plural
   * @throws NullPointerException if a part is null
   */
  public GroupVersionResource {
    requireNonNull(group, "group");
    requireNonNull(version, "version");
    requireNonNull(resource, "resource");
  }

  /** Returns {@code apps/v1 deployments}. */
  @Override
  public String toString() {
    return (Names.apiVersion(group, version) + " " + resource).stripLeading();
  }

  // Written out for the same reason as those of GroupVersionKind.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof GroupVersionResource that
        && resource.equals(that.resource)
        && version.equals(that.version)
        && group.equals(that.group);
  }

  @Override
  public int hashCode() {
    return (group.hashCode() * 31 + version.hashCode()) * 31 + resource.hashCode();
  }
}
