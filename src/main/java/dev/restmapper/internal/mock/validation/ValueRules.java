package dev.restmapper.internal.mock.validation;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.schema.OpenApi;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks a value against an OpenAPI schema. As on a server, a part that an update leaves as it was
 * passes, so that an object can still be written after its schema has become stricter.
 *
 * @param root the path at which the check began, where a server reports what fits no one keyword
 */
record ValueRules(String root, Causes causes) {
  /** The old value is null if there is none, or if it cannot be told which one it was. */
  void check(String path, Object value, @Nullable Object old, OpenApi schema) {
    if (value.equals(old)) {
      return;
    }
    checkType(path, value, schema);
    checkEnum(path, value, schema.json().list("enum"));
    if (value.equals(Json.NULL)) {
      return;
    }
    new Bounds(path, schema.json(), causes).check(value);
    if (value instanceof JsonObject object) {
      checkFields(path, object, Json.asObject(old), schema);
    } else if (value instanceof List<?> items) {
      checkItems(path, items, Json.asList(old), schema);
    }
    checkCombinations(path, value, old, schema.json());
  }

  private void checkType(String path, Object value, OpenApi schema) {
    String actual = Json.typeOf(value);
    String expected =
        schema.json().isTrue(OpenApi.INT_OR_STRING) ? "integer,string" : schema.type();
    boolean fits =
        expected.isEmpty()
            || expected.contains(actual)
            || (actual.equals("integer") && expected.equals("number"))
            || (actual.equals("null") && schema.isNullable());
    // A server takes any list for a string that has a format.
    boolean overlooked =
        actual.equals("array") && expected.equals("string") && schema.json().containsKey("format");
    if (!fits && !overlooked) {
      causes.wrongType(path, actual, path + " in body must be of type " + expected);
    }
  }

  /** A server also lets a number pass that is listed once its fraction is dropped. */
  private void checkEnum(String path, Object value, List<?> listed) {
    if (!listed.isEmpty()
        && !(value instanceof Double number && listed.contains(number.longValue()))) {
      causes.requireOneOf(path, value, listed);
    }
  }

  private void checkFields(String path, JsonObject object, JsonObject old, OpenApi schema) {
    for (Object name : schema.json().list("required")) {
      if (!object.containsKey(name.toString())) {
        causes.required(OpenApi.join(path, name.toString()), "");
      }
    }
    object.forEach(
        (name, value) -> {
          OpenApi field = schema.field(name);
          if (field != null) {
            check(OpenApi.join(path, name), value, old.get(name), field);
          }
        });
  }

  /** Only the keys of a map tell which old item a new one was. */
  private void checkItems(String path, List<?> items, List<?> old, OpenApi schema) {
    Map<Object, Object> oldByKey = new HashMap<>();
    if (schema.listType().equals("map")) {
      old.forEach(item -> oldByKey.putIfAbsent(schema.identityOf(item), item));
    }
    for (int i = 0; i < items.size(); i++) {
      Object item = items.get(i);
      check(path + "[" + i + "]", item, oldByKey.get(schema.identityOf(item)), schema.items());
    }
  }

  private void checkCombinations(
      String path, Object value, @Nullable Object old, JsonObject schema) {
    for (String keyword : List.of("allOf", "anyOf", "oneOf")) {
      List<Causes> results =
          schema.objects(keyword).stream().map(option -> tryOn(path, value, old, option)).toList();
      long passed = results.stream().filter(Causes::isEmpty).count();
      if (keyword.equals("allOf") && passed < results.size()) {
        combinationFails(path, "must validate all the schemas (allOf)");
        results.forEach(causes::addAll);
      } else if (passed == 0 && !results.isEmpty()) {
        combinationFails(path, "must validate a schema (" + keyword + ")");
        results.stream().min(Comparator.comparingInt(Causes::size)).ifPresent(causes::addAll);
      } else if (passed > 1 && keyword.equals("oneOf")) {
        combinationFails(path, "must validate one and only one schema (oneOf)");
      }
    }
    if (schema.get("not") instanceof JsonObject not && tryOn(path, value, old, not).isEmpty()) {
      combinationFails(path, "must not validate the schema (not)");
    }
  }

  private Causes tryOn(String path, Object value, @Nullable Object old, JsonObject schema) {
    Causes found = new Causes();
    new ValueRules(root, found).check(path, value, old, new OpenApi(schema));
    return found;
  }

  private void combinationFails(String path, String why) {
    causes.invalid(root, "", Json.write(path) + " " + why);
  }
}
