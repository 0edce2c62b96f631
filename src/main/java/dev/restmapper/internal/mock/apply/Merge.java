package dev.restmapper.internal.mock.apply;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.schema.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an apply does to values: it lays its object over the live one, and prunes. */
final class Merge {
  private Merge() {}

  static JsonObject overlay(JsonObject live, JsonObject applied, Schema schema) {
    return Json.asObject(overlayValue(live, applied, schema));
  }

  private static Object overlayValue(@Nullable Object live, Object applied, Schema schema) {
    if (schema.mergesFields(applied)) {
      JsonObject old = Json.asObject(live);
      return old.withAll(
          Json.asObject(applied)
              .mapValues((name, value) -> overlayValue(old.get(name), value, schema.field(name))));
    }
    if (schema.mergesItems(applied)) {
      return overlayItems(Json.asList(live), Json.asList(applied), schema);
    }
    boolean hasParts =
        (schema.mergesFields(live) && !Json.asObject(live).isEmpty())
            || (schema.mergesItems(live) && !Json.asList(live).isEmpty());
    return live != null && hasParts && applied.equals(Json.NULL) ? live : applied;
  }

  /**
   * Applied items come in their own order. The others keep theirs, and each stays ahead of the next
   * applied item that it preceded, and of the new items before that one.
   */
  private static List<Object> overlayItems(List<?> live, List<?> applied, Schema schema) {
    Map<String, Object> old = new HashMap<>();
    live.forEach(item -> old.merge(FieldPath.itemStep(item, schema), item, (a, b) -> Json.NULL));
    Map<String, Object> wanted = byStep(applied, schema);
    List<Object> merged = new ArrayList<>();
    List<Object> pending = new ArrayList<>();
    Iterator<?> rest = live.iterator();
    wanted.forEach(
        (step, item) -> {
          pending.add(overlayValue(old.get(step), item, schema.items()));
          if (old.containsKey(step)) {
            copyOthersUpTo(step, rest, wanted.keySet(), schema, merged);
            merged.addAll(pending);
            pending.clear();
          }
        });
    copyOthersUpTo("", rest, wanted.keySet(), schema, merged);
    merged.addAll(pending);
    return merged;
  }

  private static void copyOthersUpTo(
      String end, Iterator<?> live, Set<String> applied, Schema schema, List<Object> merged) {
    while (live.hasNext()) {
      Object item = live.next();
      String step = FieldPath.itemStep(item, schema);
      if (step.equals(end)) {
        return;
      }
      if (!applied.contains(step)) {
        merged.add(item);
      }
    }
  }

  private static Map<String, Object> byStep(List<?> applied, Schema schema) {
    Map<String, Object> items = new LinkedHashMap<>();
    applied.forEach(item -> items.put(FieldPath.itemStep(item, schema), item));
    return items;
  }

  /** Keys must tell the items apart, even in a part that is replaced whole or will be ignored. */
  static void checkKeys(FieldPath path, Object value, Schema schema) {
    Json.asObject(value)
        .forEach((name, field) -> checkKeys(path.field(name), field, schema.field(name)));
    Set<String> steps = new HashSet<>();
    for (Object item : Json.asList(value)) {
      if (!schema.mergesItems(value)) {
        checkKeys(path, item, schema.items());
        continue;
      }
      String step = FieldPath.itemStep(item, schema);
      if (step.equals("k:{}")) {
        throw unusable(path + ": an element omits all key fields " + schema.keys());
      }
      if (!steps.add(step)) {
        throw unusable(path + ": duplicate entries for key " + FieldPath.ROOT.then(step));
      }
      checkKeys(path.then(step), item, schema.items());
    }
  }

  private static ApiError unusable(String why) {
    return new ApiError(500, "InternalError", "failed to create typed patch object: " + why);
  }

  /** Removes parts. A list or object that loses all of its parts becomes null, as on a server. */
  static JsonObject prune(JsonObject object, Set<FieldPath> unwanted, Schema schema) {
    return Json.asObject(prune(FieldPath.ROOT, object, unwanted, schema));
  }

  private static @Nullable Object prune(
      FieldPath path, Object value, Set<FieldPath> unwanted, Schema schema) {
    if (unwanted.contains(path)) {
      return null;
    }
    if (schema.mergesFields(value) && !value.equals(JsonObject.EMPTY)) {
      JsonObject kept =
          Json.asObject(value)
              .mapValues(
                  (name, field) -> prune(path.field(name), field, unwanted, schema.field(name)));
      return kept.isEmpty() ? Json.NULL : kept;
    }
    if (schema.mergesItems(value) && !value.equals(List.of())) {
      List<Object> kept = new ArrayList<>();
      for (Object item : Json.asList(value)) {
        Object pruned =
            prune(path.then(FieldPath.itemStep(item, schema)), item, unwanted, schema.items());
        if (pruned != null) {
          kept.add(pruned);
        }
      }
      return kept.isEmpty() ? Json.NULL : kept;
    }
    return value;
  }
}
