package dev.restmapper.internal.mock.rbac;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;

/** Something that a user may be allowed to do. */
public sealed interface Access {
  /** Empty for what is not in one namespace. */
  String namespace();

  boolean isGrantedBy(JsonObject rule);

  /**
   * A verb on objects.
   *
   * @param resource a plural, with a slash and the subresource if there is one
   * @param name empty for a collection
   */
  record ToResource(String verb, String group, String resource, String namespace, String name)
      implements Access {
    @Override
    public boolean isGrantedBy(JsonObject rule) {
      List<?> names = rule.list("resourceNames");
      return lists(rule, "verbs", verb)
          && lists(rule, "apiGroups", group)
          && (lists(rule, "resources", resource)
              || lists(rule, "resources", resource.replaceFirst("^[^/]*/", "*/")))
          && (names.isEmpty() || names.contains(name));
    }

    @Override
    public String toString() {
      return "%s resource %s in API group %s %s"
          .formatted(
              verb,
              Json.write(resource),
              Json.write(group),
              namespace.isEmpty()
                  ? "at the cluster scope"
                  : "in the namespace " + Json.write(namespace));
    }
  }

  /** A method on a path such as {@code /healthz}. */
  record ToPath(String verb, String path) implements Access {
    @Override
    public String namespace() {
      return "";
    }

    @Override
    public boolean isGrantedBy(JsonObject rule) {
      return lists(rule, "verbs", verb)
          && rule.list("nonResourceURLs").stream().map(Object::toString).anyMatch(this::isAt);
    }

    private boolean isAt(String url) {
      return url.endsWith("*") ? path.startsWith(url.replaceFirst("\\*+$", "")) : path.equals(url);
    }
  }

  private static boolean lists(JsonObject rule, String field, String value) {
    return rule.list(field).contains("*") || rule.list(field).contains(value);
  }
}
