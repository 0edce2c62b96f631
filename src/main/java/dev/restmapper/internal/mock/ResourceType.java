package dev.restmapper.internal.mock;

import static com.google.common.base.Strings.emptyToNull;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.schema.Defaulting;
import dev.restmapper.internal.mock.schema.OpenApi;
import dev.restmapper.internal.mock.schema.Pruning;
import dev.restmapper.internal.mock.schema.Schema;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import java.util.function.Predicate;

/**
 * One served version of a resource.
 *
 * @param crdVersion its entry in a CRD's {@code spec.versions}; empty if it has no CRD
 * @param openApi the schema of that entry
 * @param storage the schema of the version in which the CRD has its objects stored
 */
record ResourceType(
    RestMapping mapping, boolean builtIn, JsonObject crdVersion, OpenApi openApi, OpenApi storage) {
  static final String CRDS = "customresourcedefinitions.apiextensions.k8s.io";
  static final String NAMESPACES = "namespaces";

  private static final OpenApi ANYTHING = OpenApi.ofVersion(JsonObject.EMPTY);

  static ResourceType ofBuiltIn(RestMapping mapping) {
    return new ResourceType(mapping, true, JsonObject.EMPTY, ANYTHING, ANYTHING);
  }

  /** The CRD is empty for a kind that a test has declared. */
  static ResourceType ofCustom(RestMapping mapping, JsonObject crd) {
    JsonObject own = version(crd, entry -> entry.text("name").equals(mapping.gvk().version()));
    JsonObject stored = version(crd, entry -> entry.isTrue("storage"));
    return new ResourceType(mapping, false, own, OpenApi.ofVersion(own), OpenApi.ofVersion(stored));
  }

  private static JsonObject version(JsonObject crd, Predicate<JsonObject> wanted) {
    return crd.objects("spec", "versions").stream()
        .filter(wanted)
        .findFirst()
        .orElse(JsonObject.EMPTY);
  }

  /** Such as {@code pods} or {@code deployments.apps}. For a custom kind, the name of its CRD. */
  String name() {
    return mapping.gvr().resource() + (group().isEmpty() ? "" : "." + group());
  }

  String group() {
    return mapping.gvk().group();
  }

  GroupKind groupKind() {
    return mapping.gvk().groupKind();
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
    return builtIn ? Schema.ofBuiltIn(mapping.gvk()) : Schema.ofCustom(openApi);
  }

  boolean has(String subresource) {
    return mapping.subresources().contains(subresource);
  }

  /**
   * A stored object as it is seen in this version. That of a CRD passes through the present schemas
   * on each read, so it gains the defaults that were added after it was written.
   */
  JsonObject view(JsonObject stored) {
    JsonObject object = stored.with("apiVersion", apiVersion());
    if (crdVersion.isEmpty()) {
      return object;
    }
    JsonObject read = Defaulting.fill(Pruning.prune(object, storage), storage);
    return crdVersion.isTrue("storage") ? read : Pruning.prune(read, openApi);
  }

  /** How a Status names an object of this type. */
  JsonObject details(String name) {
    return JsonObject.EMPTY
        .with("name", emptyToNull(name))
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
