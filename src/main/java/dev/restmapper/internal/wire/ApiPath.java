package dev.restmapper.internal.wire;

import com.google.common.base.Splitter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a path under {@code /api} or {@code /apis}. A part that the path lacks is empty, so
 * a path with no resource is a discovery path.
 *
 * @param namespace the namespace to look in
 * @param name the name of one object
 */
public record ApiPath(
    boolean core,
    String group,
    String version,
    String resource,
    String namespace,
    String name,
    String subresource) {
  /** Returns null for any other path. */
  public static @Nullable ApiPath parse(String path) {
    List<String> parts = Splitter.on('/').omitEmptyStrings().splitToList(path);
    boolean core = part(parts, 0).equals("api");
    if (!core && !part(parts, 0).equals("apis")) {
      return null;
    }
    int version = core ? 1 : 2;
    String third = part(parts, version + 3);
    boolean ofNamespaceItself = core && (third.equals("status") || third.equals("finalize"));
    boolean namespaced =
        part(parts, version + 1).equals("namespaces") && !third.isEmpty() && !ofNamespaceItself;
    int resource = version + (namespaced ? 3 : 1);
    return new ApiPath(
        core,
        core ? "" : part(parts, 1),
        part(parts, version),
        part(parts, resource),
        namespaced ? part(parts, version + 2) : "",
        part(parts, resource + 1),
        part(parts, resource + 2));
  }

  public boolean named() {
    return !name.isEmpty();
  }

  private static String part(List<String> parts, int index) {
    return index < parts.size() ? parts.get(index) : "";
  }
}
