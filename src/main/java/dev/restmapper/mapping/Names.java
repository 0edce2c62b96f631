package dev.restmapper.mapping;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.restmapper.internal.text.Text;
import java.util.Locale;

/** What a name may look like, and how to show one that came from outside. */
final class Names {

  private Names() {}

  /** Whether a group or version can stand in a URL path as it is. */
  static boolean isSegment(String name) {
    char last = '.';
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      boolean plain =
          (c >= 'a' && c <= 'z')
              || (c >= '0' && c <= '9')
              || (c >= 'A' && c <= 'Z')
              || c == '-'
              || c == '_';
      if (!plain && (c != '.' || last == '.')) {
        return false;
      }
      last = c;
    }
    return !name.isEmpty();
  }

  /** Extension servers are not held to the rules for CRDs, so this asks only for a safe URL. */
  static boolean isResource(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c <= ' ' || c > '~' || c == '/' || c == '\\' || c == '?' || c == '#' || c == '%') {
        return false;
      }
    }
    return !name.isEmpty() && !name.equals(".") && !name.equals("..");
  }

  static void checkGroup(String group) {
    if (!group.isEmpty() && !isSegment(group)) {
      throw new IllegalArgumentException("Malformed group " + quote(group));
    }
  }

  static void checkVersion(String version) {
    if (!isSegment(checkNotEmpty(version, "version"))) {
      throw new IllegalArgumentException("Malformed version " + quote(version));
    }
  }

  static void check(GroupVersionKind gvk) {
    checkGroup(gvk.group());
    checkVersion(gvk.version());
    checkNotEmpty(gvk.kind(), "kind");
  }

  static String checkNotEmpty(String name, String what) {
    checkArgument(!requireNonNull(name, what).isEmpty(), "The %s is empty", what);
    return name;
  }

  /** Whether a version in a query stands for any version. */
  static boolean isAnyVersion(String version) {
    return version.isEmpty() || version.equals("__internal");
  }

  static String apiVersion(String group, String version) {
    return group.isEmpty() ? version : group + "/" + version;
  }

  /** The group of {@code v1} or {@code group/version}. Any other text is refused. */
  static String groupOf(String apiVersion) {
    int slash = requireNonNull(apiVersion, "apiVersion").indexOf('/');
    String group = slash < 0 ? "" : apiVersion.substring(0, slash);
    if (!isSegment(versionOf(apiVersion)) || (slash >= 0 && !isSegment(group))) {
      throw new IllegalArgumentException(
          "Malformed apiVersion " + quote(apiVersion) + ": expected \"v1\" or \"group/version\"");
    }
    return group;
  }

  static String versionOf(String apiVersion) {
    return apiVersion.substring(apiVersion.indexOf('/') + 1);
  }

  static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  static String quote(Object value) {
    return '"' + Text.oneLine(value) + '"';
  }
}
