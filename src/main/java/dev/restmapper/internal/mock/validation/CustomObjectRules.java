package dev.restmapper.internal.mock.validation;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.schema.OpenApi;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a custom object, or its status, against its schema and Kubernetes' additions to that. */
public final class CustomObjectRules {
  private interface Visitor {
    void visit(String path, Object value, OpenApi schema);
  }

  private CustomObjectRules() {}

  /** The old value is null for a create. */
  public static void check(
      String path, Object value, @Nullable Object old, OpenApi schema, Causes causes) {
    checkPart(path, value, old, schema, causes);
    walk(path, value, schema, (at, part, type) -> checkEmbedded(at, part, type, causes));
  }

  /** For a write of the status, in which a server does not look at embedded resources. */
  public static void checkPart(
      String path, Object value, @Nullable Object old, OpenApi schema, Causes causes) {
    new ValueRules(path, causes).check(path, value, old, schema);
    // Once an object has a repeated key, a server lets its updates have any.
    Causes repeated = repeatedKeys(path, value, schema);
    if (!repeated.isEmpty() && (old == null || repeatedKeys(path, old, schema).isEmpty())) {
      causes.addAll(repeated);
    }
  }

  private static void checkEmbedded(String path, Object value, OpenApi schema, Causes causes) {
    if (!path.isEmpty() && schema.isResource() && value instanceof JsonObject resource) {
      for (String field : List.of("apiVersion", "kind")) {
        if (!resource.containsKey(field)) {
          causes.required(path + "." + field, "");
        } else if (resource.text(field).isEmpty()) {
          causes.invalid(path + "." + field, "", "must be a string that is not empty");
        }
      }
      MetadataRules.check(
          path + ".metadata", resource.object("metadata"), NameRule.PATH_SEGMENT, causes);
    }
  }

  private static Causes repeatedKeys(String path, Object value, OpenApi schema) {
    Causes causes = new Causes();
    walk(path, value, schema, (at, part, type) -> checkKeys(at, Json.asList(part), type, causes));
    return causes;
  }

  /** A server names the first repeat of each key. */
  private static void checkKeys(String path, List<?> items, OpenApi schema, Causes causes) {
    if (!schema.hasKeyedItems()) {
      return;
    }
    for (int i = 0; i < items.size() && schema.listType().equals("map"); i++) {
      if (!List.of("object", "null").contains(Json.typeOf(items.get(i)))) {
        causes.invalid(path + "[" + i + "]", items.get(i), "must be an object in a map");
        return;
      }
    }
    Set<Object> seen = new HashSet<>();
    Set<Object> named = new HashSet<>();
    for (int i = 0; i < items.size(); i++) {
      Object key = schema.identityOf(items.get(i));
      if (!seen.add(key) && named.add(key)) {
        causes.duplicate(path + "[" + i + "]", key);
      }
    }
  }

  /** In these paths, unlike in those of OpenAPI's own rules, a map's key is in brackets. */
  private static void walk(String path, Object value, OpenApi schema, Visitor visitor) {
    visitor.visit(path, value, schema);
    Json.asObject(value)
        .forEach(
            (name, part) -> {
              OpenApi field = schema.field(name);
              boolean declared = schema.properties().containsKey(name);
              if (field != null) {
                walk(
                    declared ? OpenApi.join(path, name) : path + "[" + name + "]",
                    part,
                    field,
                    visitor);
              }
            });
    List<?> items = Json.asList(value);
    for (int i = 0; i < items.size(); i++) {
      walk(path + "[" + i + "]", items.get(i), schema.items(), visitor);
    }
  }
}
