package dev.restmapper.testing;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded values that mostly fit a schema. */
final class RandomValues {
  private final Random random;
  private double faultRate;

  RandomValues(Random random) {
    this.random = random;
  }

  /**
   * A spec and a status. In every other object, values are out of place in the part that counts. In
   * the ignored part they never are, since a real server then drops all of the managedFields.
   */
  JsonObject object(JsonObject root, String ignored) {
    faultRate = 0;
    JsonObject fitting = fields(root);
    faultRate = random.nextBoolean() ? 0 : 0.12;
    return fields(root).withFieldOf(fitting, ignored);
  }

  private Object value(JsonObject schema) {
    if (faulty()) {
      return pick("[null, null, zzzz, '', 7, -1, 1.5, 4294967296, true, [], [1], {}, {z: 1}]");
    }
    if (schema.containsKey("enum")) {
      return pick(Json.write(schema.get("enum")));
    }
    return switch (schema.text("type")) {
      case "string" -> text(schema.text("format"));
      case "integer" -> pick("[2, 2, 2, 2, 0, 1, 3]");
      case "number" -> pick("[2, 2, 2, 2, 1, 2.5, 3]");
      case "boolean" -> random.nextBoolean();
      case "array" ->
          Stream.generate(() -> value(schema.object("items")))
              .limit(random.nextInt(3) + (faulty() ? 2 : 0))
              .toList();
      case "object" -> fields(schema);
      default -> pick("[1, a]");
    };
  }

  private Object text(String format) {
    return pick(
        switch (faulty() ? "" : format) {
          case "date-time" ->
              "['2026-01-02T03:04:05Z', '2026-01-02t03:04:05.5+01:00', '2026-02-30T00:00:00Z']";
          case "date" -> "['2026-01-02', '2024-02-29', '2026-1-2']";
          case "byte" -> "[YQ==, YWI=, YWJj, YQ]";
          case "uuid" -> "[123e4567-e89b-12d3-a456-426614174000, 123E4567E89B12D3A456426614174000]";
          case "ipv4" -> "[10.0.0.1, 10.0.0.2, 10.0.0.256]";
          case "ipv6" -> "['::1', 'fe80::1', ':::']";
          default -> "[bb, bb, ab, b, a, \"b\\n\", 😀b]";
        });
  }

  private JsonObject fields(JsonObject schema) {
    List<?> required = schema.list("required");
    JsonObject object =
        schema
            .object("properties")
            .mapValues(
                (name, property) ->
                    (required.contains(name) ? faulty() : random.nextInt(4) == 0)
                        ? null
                        : value(Json.asObject(property)));
    if (schema.get("additionalProperties") instanceof JsonObject entries) {
      for (int i = random.nextInt(3); i >= 0; i--) {
        object = object.with("key" + i, value(entries));
      }
    }
    if (schema.isTrue("x-kubernetes-embedded-resource") && !faulty()) {
      object =
          object.withAll(JsonObject.ofKind("v1", "Pod")).withMeta(faulty() ? "typo" : "name", "a");
    }
    boolean open = schema.isTrue("x-kubernetes-preserve-unknown-fields");
    return open || faulty() ? object.with("unknown", pick("[1, null, {deep: [null]}]")) : object;
  }

  private boolean faulty() {
    return random.nextDouble() < faultRate;
  }

  private Object pick(String options) {
    List<?> list = Api.yaml("options: " + options).list("options");
    return list.get(random.nextInt(list.size()));
  }
}
