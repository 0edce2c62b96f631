package dev.restmapper.internal.mock.validation;

import com.google.common.collect.ImmutableList;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.schema.OpenApi;
import dev.restmapper.internal.mock.schema.Pruning;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Checks that a CRD's schema is structural: it gives each value one type, outside of any anyOf. */
record SchemaRules(Causes causes) {
  private static final ImmutableList<String> TYPES =
      ImmutableList.of("array", "boolean", "integer", "number", "object", "string");
  private static final ImmutableList<String> UNSUPPORTED =
      ImmutableList.of(
          "$ref", "additionalItems", "definitions", "dependencies", "id", "patternProperties");
  private static final ImmutableList<String> ONLY_OUTSIDE_COMBINATIONS =
      ImmutableList.of(
          "type", "additionalProperties", "default", "description", "title", "nullable");

  static void check(String path, JsonObject root, Causes causes) {
    Causes found = new Causes();
    SchemaRules rules = new SchemaRules(found);
    rules.checkRoot(path, root);
    walk(path, root, rules::checkNode);
    // A default can be judged only by a schema that is in order.
    if (found.isEmpty()) {
      walk(path, root, rules::checkDefault);
    }
    causes.addAll(found);
  }

  private static void walk(String path, JsonObject node, BiConsumer<String, OpenApi> visitor) {
    visitor.accept(path, new OpenApi(node));
    node.object("properties")
        .forEach(
            (name, child) ->
                walk(path + ".properties[" + name + "]", Json.asObject(child), visitor));
    for (String keyword : List.of("items", "additionalProperties")) {
      if (node.get(keyword) instanceof JsonObject child) {
        walk(path + "." + keyword, child, visitor);
      }
    }
  }

  private void checkRoot(String path, JsonObject root) {
    if (!List.of("", "object").contains(root.text("type"))) {
      causes.invalid(path + ".type", root.text("type"), "must be object at the root");
    }
    if (root.containsKey("additionalProperties")) {
      causes.forbidden(path + ".additionalProperties", "must not be used at the root");
    }
    JsonObject metadata = root.object("properties", "metadata");
    if (!Set.of("type", "properties").containsAll(metadata.keySet())
        || !Set.of("name", "generateName").containsAll(metadata.object("properties").keySet())) {
      causes.forbidden(
          path + ".properties[metadata]",
          "must not specify anything other than name and generateName");
    }
  }

  private void checkNode(String path, OpenApi schema) {
    JsonObject node = schema.json();
    if (!schema.type().isEmpty()) {
      causes.requireOneOf(path + ".type", schema.type(), TYPES);
    } else if (!node.isTrue(OpenApi.INT_OR_STRING) && !schema.preservesUnknownFields()) {
      causes.required(path + ".type", "must not be empty");
    }
    if (schema.type().equals("array") && !(node.get("items") instanceof JsonObject)) {
      causes.required(path + ".items", "must be specified");
    }
    if (!schema.properties().isEmpty()
        && node.containsKey("additionalProperties")
        && !node.isTrue("additionalProperties")) {
      causes.forbidden(path + ".additionalProperties", "cannot be used together with properties");
    }
    if ((schema.isResource() || node.containsKey(OpenApi.MAP_TYPE))
        && !schema.type().equals("object")) {
      causes.invalid(
          path + ".type", schema.type(), "must be object for a resource, or with a map type");
    }
    if (schema.isResource()) {
      checkEmbedded(path, schema);
    }
    if (Boolean.FALSE.equals(node.get(OpenApi.PRESERVE_UNKNOWN_FIELDS))) {
      causes.invalid(
          path + "." + OpenApi.PRESERVE_UNKNOWN_FIELDS, false, "must be true or undefined");
    }
    ListTypeRules.check(path, schema, causes);
    checkConstraints(path, node);
  }

  private void checkEmbedded(String path, OpenApi schema) {
    if (schema.properties().isEmpty() && !schema.preservesUnknownFields()) {
      causes.required(
          path + ".properties", "an embedded resource must have some, or preserve unknown fields");
    }
    if (schema.json().containsKey("additionalProperties")) {
      causes.forbidden(path + ".additionalProperties", "must not be used for an embedded resource");
    }
  }

  private void checkConstraints(String path, JsonObject node) {
    UNSUPPORTED.stream()
        .filter(node::containsKey)
        .forEach(keyword -> causes.forbidden(path + "." + keyword, keyword + " is not supported"));
    if (node.isTrue("uniqueItems")) {
      causes.forbidden(path + ".uniqueItems", "cannot be true; use x-kubernetes-list-type: set");
    }
    try {
      var unused = Pattern.compile(node.text("pattern"));
    } catch (PatternSyntaxException e) {
      causes.invalid(
          path + ".pattern",
          node.text("pattern"),
          "must be a valid regular expression, but isn't: " + e.getMessage());
    }
    for (String keyword : List.of("allOf", "anyOf", "oneOf")) {
      List<JsonObject> options = node.objects(keyword);
      if (!options.equals(List.of(Map.of("type", "integer"), Map.of("type", "string")))) {
        for (int i = 0; i < options.size(); i++) {
          walk(path + "." + keyword + "[" + i + "]", options.get(i), this::checkOption);
        }
      }
    }
    if (node.get("not") instanceof JsonObject not) {
      walk(path + ".not", not, this::checkOption);
    }
  }

  private void checkOption(String path, OpenApi option) {
    ONLY_OUTSIDE_COMBINATIONS.stream()
        .filter(option.json()::containsKey)
        .forEach(
            keyword -> causes.forbidden(path + "." + keyword, "must be empty to be structural"));
    checkConstraints(path, option.json());
  }

  /** A server does not look at the defaults inside a map. */
  private void checkDefault(String path, OpenApi schema) {
    Object value = schema.defaultValue();
    if (value != null && !value.equals(Json.NULL) && !path.contains(".additionalProperties")) {
      var unused =
          Pruning.prune(
              value,
              schema,
              unknown -> causes.invalid(path + ".default", value, "must not have unknown fields"));
      CustomObjectRules.check(path + ".default", value, null, schema, causes);
    }
  }
}
