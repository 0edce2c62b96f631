package dev.restmapper.internal.mock.patch;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.json.Json;
import dev.restmapper.internal.mock.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One operation of a JSON patch (RFC 6902). As on a real server, {@code replace} and {@code test}
 * take a missing field of an existing object for null, and a negative index counts from the end.
 */
public final class JsonPatch {
  private final JsonObject operation;

  private JsonPatch(JsonObject operation) {
    this.operation = operation;
  }

  public static JsonObject apply(JsonObject target, List<?> operations) {
    Object result = target;
    for (Object operation : operations) {
      if (!(operation instanceof JsonObject fields)) {
        throw ApiError.badRequest("a JSON patch is a list of objects");
      }
      result = new JsonPatch(fields).applyTo(result);
    }
    return Json.asObject(result);
  }

  private Object applyTo(Object root) {
    List<String> path = pointer("path");
    Object value = operation.getOrDefault("value", Json.NULL);
    return switch (operation.text("op")) {
      case "add" -> add(root, path, value);
      case "remove" -> remove(root, path);
      case "replace" ->
          path.isEmpty() ? value : edit(root, path, (parent, step) -> set(parent, step, value));
      case "copy" -> add(root, path, read(root, pointer("from")));
      case "move" -> add(remove(root, pointer("from")), path, read(root, pointer("from")));
      case "test" -> {
        if (!read(root, path).equals(value)) {
          throw refused("the value is another");
        }
        yield root;
      }
      default -> throw refused("there is no such operation");
    };
  }

  private List<String> pointer(String field) {
    if (!(operation.get(field) instanceof String text) || !(text + "/").startsWith("/")) {
      throw refused("its " + field + " is not a JSON pointer");
    }
    return Splitter.on('/')
        .splitToStream(text)
        .skip(1)
        .map(step -> step.replace("~1", "/").replace("~0", "~"))
        .toList();
  }

  private Object read(Object root, List<String> path) {
    Object value = root;
    for (String step : path) {
      value = child(value, step);
    }
    return value;
  }

  private Object child(Object parent, String step) {
    return parent instanceof List<?> list
        ? list.get(index(step, list.size()))
        : object(parent).getOrDefault(step, Json.NULL);
  }

  private Object add(Object root, List<String> path, Object value) {
    return edit(
        root,
        path,
        (parent, step) -> {
          if (!(parent instanceof List<?> list)) {
            return set(parent, step, value);
          }
          List<Object> longer = new ArrayList<>(list);
          longer.add(step.equals("-") ? list.size() : index(step, list.size() + 1), value);
          return longer;
        });
  }

  private Object remove(Object root, List<String> path) {
    return edit(root, path, (parent, step) -> set(parent, step, null));
  }

  /** Rebuilds a value, with a change to the parent of a path's last step. */
  private Object edit(Object value, List<String> path, BiFunction<Object, String, Object> change) {
    if (path.isEmpty()) {
      throw refused("its path is empty");
    }
    String step = path.get(0);
    return path.size() == 1
        ? change.apply(value, step)
        : set(value, step, edit(child(value, step), path.subList(1, path.size()), change));
  }

  /** Replaces a child or, for null, removes it. */
  private Object set(Object parent, String step, @Nullable Object value) {
    if (parent instanceof List<?> list) {
      List<Object> changed = new ArrayList<>(list);
      int index = index(step, list.size());
      changed.remove(index);
      if (value != null) {
        changed.add(index, value);
      }
      return changed;
    }
    if (value == null && !object(parent).containsKey(step)) {
      throw refused("there is no such field");
    }
    return object(parent).with(step, value);
  }

  private JsonObject object(Object parent) {
    if (parent instanceof JsonObject object) {
      return object;
    }
    throw refused("a parent of that field is missing");
  }

  private int index(String step, int size) {
    Integer index = Ints.tryParse(step);
    if (index == null || index >= size || index < -size) {
      throw refused("the list has no index " + step);
    }
    return Math.floorMod(index, size);
  }

  private ApiError refused(String why) {
    return ApiError.invalid(
        "the JSON patch does not apply: " + why + ", in " + Json.write(operation));
  }
}
