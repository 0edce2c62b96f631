package dev.restmapper.internal.mock.patch;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.schema.Schema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A strategic merge patch: a merge patch in which some lists of built-in kinds merge by a key. */
public final class StrategicPatch {
  private static final String DIRECTIVE = "$patch";
  private static final String RETAIN = "$retainKeys";
  private static final String ORDER = "$setElementOrder/";
  private static final String DELETE = "$deleteFromPrimitiveList/";

  private StrategicPatch() {}

  public static JsonObject apply(JsonObject target, JsonObject patch, Schema schema) {
    return switch (directive(patch)) {
      case "" -> merge(target, patch, schema);
      case "replace" -> patch.with(DIRECTIVE, null);
      case "delete" -> JsonObject.EMPTY;
      default -> throw ApiError.badRequest("unknown patch type: " + directive(patch));
    };
  }

  private static JsonObject merge(JsonObject target, JsonObject patch, Schema schema) {
    Map<String, Object> result = new LinkedHashMap<>(target);
    if (patch.containsKey(RETAIN)) {
      result.keySet().retainAll(Set.copyOf(patch.list(RETAIN)));
    }
    for (String name : fieldsIn(patch)) {
      result.compute(name, (key, old) -> field(target.get(name), patch, name, schema.field(name)));
    }
    return JsonObject.of(result);
  }

  private static Set<String> fieldsIn(JsonObject patch) {
    Set<String> names = new TreeSet<>();
    patch.keySet().forEach(name -> names.add(name.replace(ORDER, "").replace(DELETE, "")));
    names.remove(RETAIN);
    return names;
  }

  private static @Nullable Object field(
      @Nullable Object old, JsonObject patch, String name, Schema schema) {
    Object value = patch.get(name);
    if (value instanceof JsonObject nested) {
      return apply(Json.asObject(old), nested, schema);
    }
    if (value != null && !(value instanceof List && schema.patchMerges())) {
      return value.equals(Json.NULL) ? null : value;
    }
    List<Object> kept = new ArrayList<>(Json.asList(old));
    kept.removeAll(Set.copyOf(patch.list(DELETE + name)));
    return mergeList(kept, patch.list(name), patch.list(ORDER + name), schema);
  }

  private static List<Object> mergeList(List<?> old, List<?> patch, List<?> order, Schema schema) {
    Map<Object, Object> items = new LinkedHashMap<>();
    if (patch.stream().noneMatch(item -> directive(item).equals("replace"))) {
      old.forEach(item -> items.putIfAbsent(key(item, schema), item));
    }
    List<Object> before = List.copyOf(items.keySet());
    List<Object> named = new ArrayList<>();
    order.forEach(item -> named.add(key(item, schema)));
    for (Object item : patch) {
      if (directive(item).equals("delete")) {
        items.remove(key(item, schema));
      } else if (directive(item).isEmpty()) {
        Object key = key(item, schema);
        named.add(key);
        items.put(
            key,
            item instanceof JsonObject fields
                ? apply(Json.asObject(items.get(key)), fields, schema.items())
                : item);
      }
    }
    return interleave(before, named).stream().filter(items::containsKey).map(items::get).toList();
  }

  /**
   * Named keys keep the patch's order. Each of the others stays ahead of those that it preceded.
   */
  private static List<Object> interleave(List<Object> before, List<Object> named) {
    Deque<Object> others = new ArrayDeque<>(before);
    others.removeAll(Set.copyOf(named));
    Map<Object, Integer> place = new HashMap<>();
    before.forEach(key -> place.put(key, place.size()));
    List<Object> all = new ArrayList<>();
    for (Object key : named.stream().distinct().toList()) {
      while (!others.isEmpty()
          && place.getOrDefault(others.getFirst(), -1) < place.getOrDefault(key, -1)) {
        all.add(others.removeFirst());
      }
      all.add(key);
    }
    all.addAll(others);
    return all;
  }

  private static String directive(Object item) {
    return Json.asObject(item).text(DIRECTIVE);
  }

  private static Object key(Object item, Schema schema) {
    Object key = item instanceof JsonObject fields ? fields.get(schema.patchKey()) : item;
    if (key == null) {
      throw new ApiError(
          500,
          "InternalError",
          Json.write(item) + " does not contain declared merge key: " + schema.patchKey());
    }
    return key;
  }
}
