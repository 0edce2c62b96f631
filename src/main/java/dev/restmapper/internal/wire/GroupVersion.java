package dev.restmapper.internal.wire;

import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import org.jspecify.annotations.Nullable;

/** A group version whose names are safe in a URL. */
public record GroupVersion(String group, String version) {
  /** Returns null if the names are missing or unsafe. */
  public static @Nullable GroupVersion of(String group, @Nullable String version) {
    if (version == null || version.contains("/")) {
      return null;
    }
    GroupVersion parsed = new GroupVersion(group, version);
    try {
      return GroupVersionKind.of(parsed.toString(), "Any").group().equals(group) ? parsed : null;
    } catch (IllegalArgumentException unsafe) {
      return null;
    }
  }

  public static GroupVersion of(RestMapping mapping) {
    return new GroupVersion(mapping.gvk().group(), mapping.gvk().version());
  }

  public String path() {
    return (group.isEmpty() ? "/api/" : "/apis/") + this;
  }

  @Override
  public String toString() {
    return group.isEmpty() ? version : group + "/" + version;
  }
}
