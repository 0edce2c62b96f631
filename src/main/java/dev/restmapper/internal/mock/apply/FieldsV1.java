package dev.restmapper.internal.mock.apply;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A set of paths as the tree in {@code managedFields}. A leaf is in the set, and so is a branch
 * that has the key {@code "."}.
 */
final class FieldsV1 {
  private static final String ITSELF = ".";

  private FieldsV1() {}

  static JsonObject write(Set<FieldPath> paths) {
    return write(paths, 0);
  }

  private static JsonObject write(Collection<FieldPath> paths, int depth) {
    Map<String, JsonObject> tree = new TreeMap<>();
    paths.stream()
        .collect(
            groupingBy(p -> p.steps().size() == depth ? ITSELF : p.steps().get(depth), toList()))
        .forEach(
            (step, below) ->
                tree.put(step, step.equals(ITSELF) ? JsonObject.EMPTY : write(below, depth + 1)));
    return tree.keySet().equals(Set.of(ITSELF)) ? JsonObject.EMPTY : JsonObject.of(tree);
  }

  static Set<FieldPath> read(JsonObject tree) {
    Set<FieldPath> paths = new HashSet<>();
    read(tree, FieldPath.ROOT, paths);
    return paths;
  }

  private static void read(JsonObject tree, FieldPath path, Set<FieldPath> paths) {
    tree.forEach(
        (step, value) -> {
          JsonObject below = Json.asObject(value);
          if (step.startsWith(":", 1)) {
            if (below.isEmpty() || below.containsKey(ITSELF)) {
              paths.add(path.then(step));
            }
            read(below, path.then(step), paths);
          }
        });
  }
}
