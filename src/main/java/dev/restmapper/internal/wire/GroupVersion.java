package dev.restmapper.internal.wire;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.CharMatcher;
import dev.restmapper.mapping.RestMapping;
import org.jspecify.annotations.Nullable;

/**
 * A group version, or with an empty version a whole group. Either has a discovery document of its
 * own.
 */
public record GroupVersion(String group, String version) {
  private static final int MAX_NAME_LENGTH = 253;
  private static final CharMatcher NAME =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.anyOf(".-_"))
          .or(CharMatcher.inRange('0', '9'))
          .or(CharMatcher.inRange('A', 'Z'));

  /** Returns null if a name is missing, or cannot stand in a URL. */
  static @Nullable GroupVersion ifSafe(String group, @Nullable String version) {
    GroupVersion named = new GroupVersion(group, nullToEmpty(version));
    return !named.isWholeGroup() && named.isSafe() ? named : null;
  }

  /** Splits an apiVersion at its first slash, without checking either part. */
  public static GroupVersion parse(String apiVersion) {
    int slash = apiVersion.indexOf('/');
    return new GroupVersion(
        apiVersion.substring(0, Math.max(0, slash)), apiVersion.substring(slash + 1));
  }

  public static GroupVersion of(RestMapping mapping) {
    return new GroupVersion(mapping.gvk().group(), mapping.gvk().version());
  }

  /** Whether its names can stand in a URL. No server serves one whose names cannot. */
  public boolean isSafe() {
    return isSafe(group) && isSafe(version);
  }

  public static boolean isSafe(String name) {
    return name.length() <= MAX_NAME_LENGTH
        && NAME.matchesAllOf(name)
        && !name.startsWith(".")
        && !name.contains("..");
  }

  public GroupVersion wholeGroup() {
    return new GroupVersion(group, "");
  }

  public boolean isCore() {
    return group.isEmpty();
  }

  public boolean isWholeGroup() {
    return version.isEmpty();
  }

  public String path() {
    return (isCore() ? "/api/" : "/apis/") + this;
  }

  @Override
  public String toString() {
    return isCore() || isWholeGroup() ? group + version : group + "/" + version;
  }

  // Written out for the same reason as those of GroupVersionKind.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof GroupVersion that
        && version.equals(that.version)
        && group.equals(that.group);
  }

  @Override
  public int hashCode() {
    return group.hashCode() * 31 + version.hashCode();
  }
}
