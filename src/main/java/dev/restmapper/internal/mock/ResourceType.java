package dev.restmapper.internal.mock;

import static com.google.common.base.Strings.emptyToNull;

import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.json.JsonObject;
import dev.restmapper.internal.mock.schema.Schema;
import dev.restmapper.mapping.RestMapping;

/**
 * One served version of a resource.
 *
 * @param crdVersion its entry in a CRD's {@code spec.versions}; empty if it has no CRD
 */
record ResourceType(RestMapping mapping, boolean builtIn, JsonObject crdVersion) {
  static final String CRDS = "customresourcedefinitions.apiextensions.k8s.io";
  static final String NAMESPACES = "namespaces";

  /** Such as {@code pods} or {@code deployments.apps}. For a custom kind, the name of its CRD. */
  String name() {
    return mapping.gvr().resource() + (group().isEmpty() ? "" : "." + group());
  }

  String group() {
    return mapping.gvk().group();
  }

  String apiVersion() {
    return mapping.gvk().apiVersion();
  }

  String kind() {
    return mapping.gvk().kind();
  }

  /**
   * Where its objects are kept. The versions of a custom kind share them. Only autoscalers are
   * built in with two versions, and those differ in shape, so each has objects of its own.
   */
  String table() {
    return group().equals("autoscaling") ? name() + "/" + mapping.gvk().version() : name();
  }

  ObjectKey key(String namespace, String name) {
    return new ObjectKey(table(), mapping.isNamespaced() ? namespace : "", name);
  }

  Schema schema() {
    return builtIn
        ? Schema.ofBuiltIn(mapping.gvk())
        : Schema.ofCustom(crdVersion.object("schema", "openAPIV3Schema"));
  }

  boolean has(String subresource) {
    return mapping.subresources().contains(subresource);
  }

  /** A stored object as it is seen in this version. */
  JsonObject view(JsonObject stored) {
    return stored.with("apiVersion", apiVersion());
  }

  /** How a Status names an object of this type. */
  JsonObject details(String name) {
    return JsonObject.EMPTY
        .with("name", name)
        .with("group", emptyToNull(group()))
        .with("kind", mapping.gvr().resource());
  }

  ApiError notFound(String name) {
    return new ApiError(404, "NotFound", describe(name) + " not found", details(name));
  }

  ApiError alreadyExists(String name) {
    return new ApiError(409, "AlreadyExists", describe(name) + " already exists", details(name));
  }

  ApiError forbidden(String name, String why) {
    return new ApiError(403, "Forbidden", describe(name) + " is forbidden: " + why, details(name));
  }

  ApiError conflict(String name, String why) {
    String message = "Operation cannot be fulfilled on " + describe(name) + ": " + why;
    return new ApiError(409, "Conflict", message, details(name));
  }

  private String describe(String object) {
    return name() + " \"" + object + "\"";
  }
}
