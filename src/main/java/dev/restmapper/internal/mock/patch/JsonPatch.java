package dev.restmapper.internal.mock.patch;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One operation of a JSON patch (RFC 6902), on a mutable copy of the object. As on a real server,
 * {@code replace} and {@code test} take a missing field of an existing object for null, and a
 * negative index counts from the end.
 */
public final class JsonPatch {
  private final JsonObject operation;

  /** Has the object under the empty name, so that every path has a parent. */
  private final Object root;

  private JsonPatch(JsonObject operation, Object root) {
    this.operation = operation;
    this.root = root;
  }

  public static JsonObject apply(JsonObject target, List<?> operations) {
    Map<String, Object> root = new LinkedHashMap<>(Map.of("", mutable(target)));
    for (Object operation : operations) {
      if (!(operation instanceof JsonObject fields)) {
        throw ApiError.badRequest("a JSON patch is a list of objects");
      }
      new JsonPatch(fields, root).run();
    }
    return JsonObject.of(root).object("");
  }

  private static Object mutable(Object value) {
    if (value instanceof Map<?, ?> fields) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      fields.forEach((name, field) -> copy.put(name, mutable(field)));
      return copy;
    }
    return value instanceof List<?> items
        ? new ArrayList<>(items.stream().map(JsonPatch::mutable).toList())
        : value;
  }

  private void run() {
    Object value = mutable(operation.getOrDefault("value", Json.NULL));
    switch (operation.text("op")) {
      case "add" -> add(place("path"), value);
      case "remove" -> remove(place("path"));
      case "replace" -> replace(place("path"), value);
      case "copy" -> add(place("path"), mutable(read(place("from"))));
      case "move" -> {
        Object moved = remove(place("from"));
        add(place("path"), moved);
      }
      case "test" -> {
        if (!read(place("path")).equals(value)) {
          throw refused("the value is another");
        }
      }
      default -> throw refused("there is no such operation");
    }
  }

  /** A field or an index of a value, whether or not anything is there. */
  private record Place(Object parent, String step) {}

  private Place place(String field) {
    if (!(operation.get(field) instanceof String pointer) || !(pointer + "/").startsWith("/")) {
      throw refused("its " + field + " is not a JSON pointer");
    }
    Place place = new Place(root, "");
    for (String step : Splitter.on('/').splitToStream(pointer).skip(1).toList()) {
      place = new Place(read(place), step.replace("~1", "/").replace("~0", "~"));
    }
    return place;
  }

  private Object read(Place place) {
    return place.parent() instanceof List<?> list
        ? list.get(index(place, list.size()))
        : fields(place).getOrDefault(place.step(), Json.NULL);
  }

  private void add(Place place, Object value) {
    if (place.parent() instanceof List<?> list) {
      items(list)
          .add(place.step().equals("-") ? list.size() : index(place, list.size() + 1), value);
    } else {
      fields(place).put(place.step(), value);
    }
  }

  private void replace(Place place, Object value) {
    if (place.parent() instanceof List<?> list) {
      items(list).set(index(place, list.size()), value);
    } else {
      add(place, value);
    }
  }

  private Object remove(Place place) {
    Object removed =
        place.parent() instanceof List<?> list
            ? list.remove(index(place, list.size()))
            : fields(place).remove(place.step());
    if (removed == null) {
      throw refused("there is no such field");
    }
    return removed;
  }

  @SuppressWarnings("unchecked") // Every list comes from mutable().
  private static List<Object> items(List<?> list) {
    return (List<Object>) list;
  }

  @SuppressWarnings("unchecked") // Every map comes from mutable().
  private Map<Object, Object> fields(Place place) {
    if (place.parent() instanceof Map) {
      return (Map<Object, Object>) place.parent();
    }
    throw refused("a parent of that field is missing");
  }

  private int index(Place place, int size) {
    Integer index = Ints.tryParse(place.step());
    if (index == null || index >= size || index < -size) {
      throw refused("the list has no index " + place.step());
    }
    return Math.floorMod(index, size);
  }

  private ApiError refused(String why) {
    return ApiError.invalid(
        "the JSON patch does not apply: " + why + ", in " + Json.write(operation));
  }
}
