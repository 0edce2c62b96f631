package dev.restmapper.testing;

import static dev.restmapper.testing.Api.yaml;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.patch.MergePatch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random writes to one object by three managers, with few enough values that they often meet. */
final class RandomWrites {
  /** It can be sent to either server. */
  record Step(String kind, String description, Function<Api, Api.Reply> send) {}

  private final Random random;
  private final String resource;

  RandomWrites(long seed, String resource) {
    this.random = new Random(seed);
    this.resource = resource;
  }

  Step next() {
    boolean ofStatus = random.nextInt(5) == 0;
    String manager = "?fieldManager=" + one("a", "b", "c");
    String object = resource + "/o" + (ofStatus ? "/status" : "");
    String path = object + manager;
    JsonObject content = ofStatus ? status() : content();
    JsonObject change = thinned(content);
    String json = Json.write(change);
    String kind =
        one(
            "apply",
            "apply",
            "apply",
            "force",
            "force",
            "force",
            "update",
            "merge",
            "strategic-merge",
            "json",
            "rare");
    if (kind.equals("rare")) {
      kind = one("create", "delete", "release");
    }
    String patchType = kind;
    List<String> pointer = pointer(content);
    Object value = random.nextBoolean() ? content.at(pointer.toArray(String[]::new)) : null;
    String operation =
        Json.write(
            JsonObject.EMPTY
                .with("op", value == null ? "remove" : "add")
                .with("path", "/" + String.join("/", pointer))
                .with("value", value));
    Function<Api, Api.Reply> send =
        switch (kind) {
          case "apply" -> api -> api.apply(path, content);
          case "force" -> api -> api.apply(path + "&force=true", content);
          case "update" -> api -> update(api, object, manager, change);
          case "json" -> api -> api.patch(path, "json", "[" + operation + "]");
          case "create" -> api -> api.create(resource + manager, Json.write(whole(content)));
          case "delete" -> api -> api.delete(resource + "/o");
          case "release" -> api -> api.patch(path, "merge", "{metadata: {finalizers: null}}");
          default -> api -> api.patch(path, patchType, json);
        };
    String sent =
        kind.equals("json")
            ? operation
            : kind.matches("apply|force|create") ? Json.write(content) : json;
    return new Step(kind, kind + " " + path + " " + sent, send);
  }

  /** A creator owns what a real server defaults, so it names the one such field that others set. */
  private JsonObject whole(JsonObject content) {
    return content
        .withMeta("name", "o")
        .withAt(List.of("spec", "replicas"), resource.equals("deployments") ? 2 : null);
  }

  private static Api.Reply update(Api api, String path, String manager, JsonObject change) {
    Api.Reply live = api.get(path);
    return live.code() == 200
        ? api.update(path + manager, MergePatch.apply(live.body(), change))
        : live;
  }

  /** A part of an object, with some of its fields as nulls. */
  private JsonObject thinned(JsonObject object) {
    return object.mapValues(
        (name, value) -> {
          int dice = random.nextInt(8);
          if (value instanceof JsonObject nested && (dice > 0 || isKept(name))) {
            return thinned(nested);
          }
          return dice == 0 && !isKept(name) ? Json.NULL : dice < 4 ? null : value;
        });
  }

  /** The way to a field that may be added or removed. */
  private List<String> pointer(JsonObject object) {
    List<String> names = List.copyOf(object.keySet());
    if (names.isEmpty()) {
      return List.of("missing");
    }
    String name = names.get(random.nextInt(names.size()));
    boolean deeper =
        isKept(name) || (object.get(name) instanceof JsonObject && random.nextBoolean());
    return Stream.concat(
            Stream.of(name), deeper ? pointer(object.object(name)).stream() : Stream.of())
        .toList();
  }

  /** A real server would put back, or default, such a field if it were removed. */
  private static boolean isKept(String field) {
    return List.of("metadata", "spec", "status", "template", "replicas").contains(field);
  }

  private JsonObject content() {
    String metadata =
        object(
            "labels: " + map(),
            "annotations: " + map(),
            "finalizers: " + list("x.io/p", "x.io/q"),
            "ownerReferences: " + list(owner("p"), owner("q")));
    String spec =
        switch (resource) {
          case "deployments" -> deployment();
          case "services" -> service();
          default -> gizmo();
        };
    return yaml("{metadata: " + metadata + ", spec: " + spec + "}");
  }

  private String owner(String uid) {
    return "{apiVersion: v1, kind: Pod, uid: %s, name: %s}".formatted(uid, word());
  }

  private String deployment() {
    String pod =
        "{containers: %s, %s}"
            .formatted(
                list(container("p"), container("q"), container("r")),
                fields(
                    "nodeSelector: " + map(),
                    "tolerations: "
                        + list("{key: p, operator: Exists}", "{key: q, operator: Exists}"),
                    "volumes: "
                        + list(
                            "{name: p, emptyDir: {}}", "{name: q, emptyDir: {medium: Memory}}")));
    return "{selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}, annotations: %s}, spec: %s}, %s}"
        .formatted(
            map(), pod, fields("replicas: " + one("2", "3"), "minReadySeconds: " + one("1", "2")));
  }

  private String container(String name) {
    return "{name: %s, image: %s, %s}"
        .formatted(
            name,
            one("i", "i", "j"),
            fields(
                "args: " + list("p", "q"),
                "env: "
                    + list("{name: P, value: " + word() + "}", "{name: Q, value: " + word() + "}"),
                "ports: "
                    + list(
                        "{containerPort: 1, protocol: TCP}", "{containerPort: 2, protocol: UDP}"),
                "resources: {limits: {" + one("cpu", "memory") + ": '" + one("1", "2") + "'}}"));
  }

  private String service() {
    return "{ports: %s, %s}"
        .formatted(
            list(
                port("p", "1, protocol: TCP"),
                port("q", "2, protocol: UDP"),
                port("r", "3, protocol: TCP")),
            fields(
                "selector: " + map(),
                "externalIPs: " + list("192.0.2.1", "192.0.2.2"),
                "publishNotReadyAddresses: true"));
  }

  private String port(String name, String number) {
    return "{name: %s, port: %s, %s}".formatted(name, number, fields("appProtocol: " + word()));
  }

  private String gizmo() {
    return object(
        "hue: " + word(),
        "plainList: " + list("p", "q"),
        "atomicList: " + list("p", "q"),
        "set: " + list("p", "q", "r", "s"),
        "parts: " + list(part("p"), part("q"), part("r")),
        "ports: "
            + list("{port: 1, protocol: TCP, note: " + word() + "}", "{port: 1, protocol: UDP}"),
        "map: " + map(),
        "atomicMap: " + map(),
        "nested: " + object("a: " + word(), "b: " + word()),
        "free: "
            + object("p: " + one(word(), map(), list("p", "q")), "q: " + object("r: " + map())));
  }

  private String part(String name) {
    return "{name: %s, %s}"
        .formatted(name, fields("weight: " + one("1", "2"), "tags: " + list("1", "2", "3")));
  }

  private JsonObject status() {
    String scalar =
        switch (resource) {
          case "deployments" -> "collisionCount: " + one("1", "2");
          case "services" -> "loadBalancer: {}";
          default -> "phase: " + word();
        };
    return yaml("status: " + object(scalar, "conditions: " + list(condition("P"), condition("Q"))));
  }

  private String condition(String type) {
    String time = "'2026-01-01T00:00:00Z'";
    return "{type: %s, status: '%s', %s}"
        .formatted(
            type,
            one("True", "False"),
            switch (resource) {
              case "deployments" -> "lastTransitionTime: " + time + ", lastUpdateTime: " + time;
              case "services" -> "lastTransitionTime: " + time + ", reason: R, message: m";
              default -> "";
            });
  }

  private String word() {
    return one("u", "u", "v");
  }

  private String map() {
    return object("p: " + word(), "q: " + word());
  }

  private String one(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String fields(String... choices) {
    return Stream.of(choices)
        .filter(choice -> random.nextBoolean())
        .collect(Collectors.joining(", "));
  }

  private String object(String... fields) {
    return "{" + fields(fields) + "}";
  }

  private String list(String... items) {
    List<String> shuffled = new ArrayList<>(List.of(items));
    Collections.shuffle(shuffled, random);
    return shuffled
        .subList(0, random.nextInt(10) == 0 ? 0 : 1 + random.nextInt(items.length))
        .toString();
  }
}
