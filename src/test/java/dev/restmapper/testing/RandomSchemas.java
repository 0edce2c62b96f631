package dev.restmapper.testing;

import static dev.restmapper.testing.Api.yaml;

import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import java.util.Random;

/** Seeded schemas for CRDs. A share of their nodes get a keyword that may not belong there. */
final class RandomSchemas {
  private final Random random;
  private final double faultRate;

  RandomSchemas(long seed, double faultRate) {
    this.random = new Random(seed * 7919);
    this.faultRate = faultRate;
  }

  JsonObject root() {
    return maybe(yaml("type: object"), 0.2, "required: [spec]")
        .with(
            "properties",
            JsonObject.EMPTY.with("spec", spoiled(object(3))).with("status", spoiled(object(1))));
  }

  private JsonObject node(int depth) {
    JsonObject node =
        switch (random.nextInt(depth == 0 ? 5 : 10)) {
          case 0, 1 -> text();
          case 2 -> number();
          case 3 -> maybe(yaml("type: boolean"), 0.3, "default: true");
          case 4 ->
              yaml(
                  pick(
                      "x-kubernetes-int-or-string: true",
                      "{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}",
                      "x-kubernetes-preserve-unknown-fields: true",
                      "{type: object, x-kubernetes-preserve-unknown-fields: true}",
                      "{type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}",
                      "type: object"));
          case 5, 6 -> object(depth - 1);
          case 7 ->
              maybe(
                      yaml("type: object"),
                      0.4,
                      "maxProperties: 2",
                      "minProperties: 1",
                      "x-kubernetes-map-type: atomic")
                  .with("additionalProperties", node(depth - 1));
          default -> maybe(list(depth - 1), 0.4, "maxItems: 2", "minItems: 1");
        };
    return spoiled(maybe(node, 0.15, "nullable: true"));
  }

  private JsonObject text() {
    return maybe(
        yaml("type: string"),
        0.8,
        "default: a",
        "enum: [a, bb]",
        "{enum: [a, bb], default: bb}",
        "{minLength: 1, maxLength: 2}",
        "pattern: '^[a-z]+$'",
        "{pattern: b, maxLength: 3}",
        "format: " + pick("date-time", "date", "byte", "uuid", "ipv4", "ipv6"),
        "not: {enum: [a]}");
  }

  private JsonObject number() {
    return maybe(
        yaml(pick("type: integer", "{type: integer, format: int32}", "type: number")),
        0.8,
        "default: 2",
        "{minimum: 1, maximum: 3}",
        "{minimum: 1, exclusiveMinimum: true}",
        "{maximum: 3, exclusiveMaximum: true, default: 0}",
        "multipleOf: 2",
        "enum: [1, 2]",
        "anyOf: [{maximum: 0}, {minimum: 3}]",
        "allOf: [{minimum: 1}, {maximum: 2}]");
  }

  private JsonObject object(int depth) {
    JsonObject properties = JsonObject.EMPTY;
    for (String name : List.of("a", "b", "c")) {
      properties = properties.with(name, node(depth));
    }
    JsonObject object = yaml("type: object").with("properties", properties);
    return maybe(
        maybe(
            object,
            0.15,
            "x-kubernetes-preserve-unknown-fields: true",
            "x-kubernetes-map-type: atomic"),
        0.6,
        "required: [a]",
        "required: [b, c]",
        "default: {}",
        "oneOf: [{required: [a]}, {required: [b]}]");
  }

  private JsonObject list(int depth) {
    JsonObject list = yaml("type: array");
    return switch (random.nextInt(3)) {
      case 0 -> list.with("items", node(depth));
      case 1 ->
          list.with("x-kubernetes-list-type", "set").with("items", text().with("default", null));
      default ->
          list.withAll(yaml("{x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, l]}"))
              .with(
                  "items",
                  yaml("{type: object, required: [k], properties: {k: {type: integer}, l: {type: string, default: a}}}")
                      .withAt(List.of("properties", "a"), node(depth)));
    };
  }

  private JsonObject spoiled(JsonObject node) {
    if (random.nextDouble() < faultRate / 4) {
      return node.with(pick("type", "items", "properties", "required"), null);
    }
    return maybe(
        node,
        faultRate,
        "type: array",
        "type: string",
        "type: text",
        "default: zzzz",
        "default: {z: 1}",
        "uniqueItems: true",
        "additionalProperties: false",
        "additionalProperties: true",
        "additionalProperties: {type: string}",
        "x-kubernetes-preserve-unknown-fields: false",
        "x-kubernetes-embedded-resource: true",
        "x-kubernetes-list-type: set",
        "x-kubernetes-list-type: map",
        "x-kubernetes-list-type: bag",
        "x-kubernetes-list-map-keys: [a]",
        "x-kubernetes-map-type: atomic",
        "pattern: '(a'",
        "pattern: '(a)\\1'",
        "anyOf: [{nullable: true}]",
        "oneOf: [{properties: {a: {type: string}}}]",
        "allOf: [{properties: {z: {minimum: 1}}}]",
        "not: {description: a}",
        "$ref: '#/a'");
  }

  private JsonObject maybe(JsonObject node, double chance, String... keywords) {
    return random.nextDouble() < chance ? node.withAll(yaml(pick(keywords))) : node;
  }

  private String pick(String... options) {
    return options[random.nextInt(options.length)];
  }
}
