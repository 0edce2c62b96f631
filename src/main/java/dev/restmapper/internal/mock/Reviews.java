package dev.restmapper.internal.mock;

import dev.restmapper.internal.mock.json.JsonObject;
import java.util.List;
import java.util.Map;

/** Answers the kinds that are questions, and are never stored. Everybody may do everything. */
final class Reviews {
  private static final List<String> ALL = List.of("*");

  private Reviews() {}

  static boolean isOne(ResourceType type) {
    return type.builtIn() && type.kind().endsWith("Review");
  }

  static JsonObject answer(ResourceType type, JsonObject review) {
    Map<String, ?> status =
        switch (type.kind()) {
          case "SelfSubjectRulesReview" ->
              Map.of(
                  "resourceRules",
                      List.of(Map.of("verbs", ALL, "apiGroups", ALL, "resources", ALL)),
                  "nonResourceRules", List.of(Map.of("verbs", ALL, "nonResourceURLs", ALL)),
                  "incomplete", false);
          case "SelfSubjectReview" ->
              Map.of("userInfo", Map.of("username", "fabric8-mock-server-user"));
          case "TokenReview" -> Map.of("authenticated", false);
          default -> Map.of("allowed", true);
        };
    return review.withAll(JsonObject.ofKind(type.apiVersion(), type.kind())).with("status", status);
  }
}
