package dev.restmapper.internal.mock.apply;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.Bodies;
import dev.restmapper.internal.mock.schema.Schema;
import java.util.stream.Stream;

/**
 * The way to a part of an object. Steps are spelled as in FieldsV1: {@code f:name} for a field,
 * {@code k:{"port":80}} for an item of a keyed list, and {@code v:"a"} for an item of a set.
 */
record FieldPath(ImmutableList<String> steps) {
  static final FieldPath ROOT = new FieldPath(ImmutableList.of());

  static String fieldStep(String name) {
    return "f:" + name;
  }

  static String itemStep(Object item, Schema list) {
    return list.keys().isEmpty()
        ? "v:" + Json.write(item)
        : "k:" + Json.write(list.keyOf(Json.asObject(item)));
  }

  FieldPath then(String step) {
    return new FieldPath(ImmutableList.<String>builder().addAll(steps).add(step).build());
  }

  FieldPath field(String name) {
    return then(fieldStep(name));
  }

  /** This path, and those of its parents that are declared fields of a type. */
  Stream<FieldPath> withDeclaredParents(Schema root) {
    Stream.Builder<FieldPath> paths = Stream.builder();
    Schema schema = root;
    for (int i = 0; i < steps.size() - 1; i++) {
      String name = steps.get(i).substring(2);
      boolean isField = steps.get(i).startsWith("f:");
      if (isField && schema.declares(name)) {
        paths.add(new FieldPath(steps.subList(0, i + 1)));
      }
      schema = isField ? schema.field(name) : schema.items();
    }
    return paths.add(this).build();
  }

  /** As a server's messages spell it, such as {@code .spec.ports[port=80].name}. */
  @Override
  public String toString() {
    return steps.stream().map(FieldPath::spell).collect(joining());
  }

  private static String spell(String step) {
    String text = step.substring(2);
    if (!step.startsWith("k:")) {
      return step.startsWith("f:") ? "." + text : "[=" + text + "]";
    }
    JsonObject key = Bodies.parseObject(text);
    return key.entrySet().stream()
        .map(field -> field.getKey() + "=" + Json.write(field.getValue()))
        .collect(joining(",", "[", "]"));
  }
}
