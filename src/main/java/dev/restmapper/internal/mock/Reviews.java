package dev.restmapper.internal.mock;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.partitioningBy;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.rbac.Access;
import dev.restmapper.internal.mock.rbac.Roles;
import dev.restmapper.internal.mock.rbac.User;
import java.util.List;
import java.util.Map;

/** Answers the kinds that are questions, and are never stored. */
record Reviews(Roles roles) {
  static boolean isOne(ResourceType type) {
    return type.builtIn() && type.kind().endsWith("Review");
  }

  JsonObject answer(ResourceType type, JsonObject review, User asker) {
    JsonObject spec = review.object("spec");
    Map<String, ?> status =
        switch (type.kind()) {
          case "SelfSubjectRulesReview" -> rules(asker, spec.text("namespace"));
          case "SelfSubjectReview" ->
              Map.of("userInfo", Map.of("username", asker.name(), "groups", asker.groups()));
          case "TokenReview" -> Map.of("authenticated", false);
          case "SelfSubjectAccessReview" -> Map.of("allowed", roles.allow(asker, access(spec)));
          default -> Map.of("allowed", roles.allow(subject(spec), access(spec)));
        };
    return review.withAll(JsonObject.ofKind(type.apiVersion(), type.kind())).with("status", status);
  }

  private Map<String, ?> rules(User user, String namespace) {
    Map<Boolean, List<JsonObject>> rules =
        roles
            .rulesOf(user, namespace)
            .collect(partitioningBy(rule -> rule.containsKey("resources")));
    return Map.of(
        "resourceRules", rules.getOrDefault(true, List.of()),
        "nonResourceRules", rules.getOrDefault(false, List.of()),
        "incomplete", false);
  }

  private static User subject(JsonObject spec) {
    return new User(
        spec.text("user"),
        spec.list("groups").stream().map(Object::toString).collect(toImmutableSet()));
  }

  private static Access access(JsonObject spec) {
    if (spec.get("nonResourceAttributes") instanceof JsonObject asked) {
      return new Access.ToPath(asked.text("verb"), asked.text("path"));
    }
    JsonObject asked = spec.object("resourceAttributes");
    String subresource = asked.text("subresource");
    return new Access.ToResource(
        asked.text("verb"),
        asked.text("group"),
        asked.text("resource") + (subresource.isEmpty() ? "" : "/" + subresource),
        asked.text("namespace"),
        asked.text("name"));
  }
}
