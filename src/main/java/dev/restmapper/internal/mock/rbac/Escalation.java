package dev.restmapper.internal.mock.rbac;

import com.google.common.collect.Lists;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import java.util.List;
import java.util.stream.Stream;

/** Keeps a user from granting, by a role or a binding, what they may not do themselves. */
public final class Escalation {
  private Escalation() {}

  /** Returns what the user lacks. The object is of the given resource of RBAC's group. */
  public static List<Access> missingRights(
      Roles roles, User user, String resource, JsonObject object) {
    String namespace = object.meta("namespace");
    boolean isBinding = resource.endsWith("bindings");
    String roleName = object.text("roleRef", "name");
    String bound = object.text("roleRef", "kind").equals("Role") ? "roles" : "clusterroles";
    Access exemption =
        isBinding
            ? new Access.ToResource("bind", Roles.GROUP, bound, namespace, roleName)
            : new Access.ToResource(
                "escalate", Roles.GROUP, resource, namespace, object.meta("name"));
    if (roles.allow(user, exemption)) {
      return List.of();
    }
    List<JsonObject> granted =
        isBinding
            ? roles.grantedBy(object).orElseThrow(() -> notFound(bound, roleName))
            : object.objects("rules");
    return granted.stream()
        .flatMap(rule -> accessesIn(rule, namespace))
        .filter(access -> !roles.allow(user, access))
        .toList();
  }

  private static ApiError notFound(String resource, String name) {
    return new ApiError(
        404, "NotFound", resource + "." + Roles.GROUP + " " + Json.write(name) + " not found");
  }

  private static Stream<Access> accessesIn(JsonObject rule, String namespace) {
    List<String> verbs = texts(rule, "verbs");
    List<String> names = texts(rule, "resourceNames");
    return Stream.concat(
        Lists.cartesianProduct(
                verbs,
                texts(rule, "apiGroups"),
                texts(rule, "resources"),
                names.isEmpty() ? List.of("") : names)
            .stream()
            .map(
                one ->
                    new Access.ToResource(
                        one.get(0), one.get(1), one.get(2), namespace, one.get(3))),
        Lists.cartesianProduct(verbs, texts(rule, "nonResourceURLs")).stream()
            .map(one -> new Access.ToPath(one.get(0), one.get(1))));
  }

  private static List<String> texts(JsonObject rule, String field) {
    return Lists.transform(rule.list(field), Object::toString);
  }
}
