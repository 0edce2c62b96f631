package dev.restmapper.internal.mock;

import static com.google.common.base.Strings.emptyToNull;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.rbac.Access;
import dev.restmapper.internal.mock.rbac.Escalation;
import dev.restmapper.internal.mock.rbac.Roles;
import dev.restmapper.internal.mock.rbac.User;
import dev.restmapper.internal.wire.ApiPath;
import java.util.List;

/** Checks one request against the rights of its user. The path's parts are decoded. */
record Authorization(Roles roles, ApiPath path, ApiRequest request) {
  void require(String verb) {
    User user = request.user();
    if (user.isAdministrator()) {
      return;
    }
    boolean reads = verb.equals("list") || verb.equals("watch");
    String name = reads ? FieldSelectors.onlyName(request.parameter("fieldSelector")) : path.name();
    // A Namespace counts as being in itself.
    String namespace =
        path.core() && path.resource().equals(ResourceType.NAMESPACES)
            ? path.name()
            : path.namespace();
    String resource =
        path.resource() + (path.subresource().isEmpty() ? "" : "/" + path.subresource());
    Access access = new Access.ToResource(verb, path.group(), resource, namespace, name);
    if (!roles.allow(user, access)) {
      throw forbidden(name, "User " + Json.write(user.name()) + " cannot " + access);
    }
  }

  /** A change of finalizers or owners alone is let through, so that anybody can clean up. */
  void refuseEscalation(JsonObject live, JsonObject object) {
    if (!path.group().equals(Roles.GROUP) || withoutCleanUp(live).equals(withoutCleanUp(object))) {
      return;
    }
    List<Access> missing = Escalation.missingRights(roles, request.user(), path.resource(), object);
    if (!missing.isEmpty()) {
      throw forbidden(
          object.meta("name"),
          "user %s is attempting to grant RBAC permissions not currently held: %s"
              .formatted(Json.write(request.user().name()), missing));
    }
  }

  private static JsonObject withoutCleanUp(JsonObject object) {
    return object
        .withMeta("finalizers", null)
        .withMeta("ownerReferences", null)
        .withMeta("managedFields", null);
  }

  private ApiError forbidden(String name, String why) {
    String resource = path.resource() + (path.core() ? "" : "." + path.group());
    return new ApiError(
        403,
        "Forbidden",
        resource + (name.isEmpty() ? "" : " " + Json.write(name)) + " is forbidden: " + why,
        JsonObject.EMPTY
            .with("name", emptyToNull(name))
            .with("group", emptyToNull(path.group()))
            .with("kind", path.resource()));
  }
}
