package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** A Kubernetes label selector that has been checked. */
final class LabelMatcher {
  private final List<Predicate<Map<String, String>>> requirements = new ArrayList<>();
  private final List<List<IndexKey>> requiredKeys = new ArrayList<>();

  /** Throws IllegalArgumentException for a selector that no server would take. */
  LabelMatcher(LabelSelector selector) {
    requireNonNullElse(selector.getMatchLabels(), Map.<String, String>of())
        .forEach((key, value) -> require(key, "In", Collections.singletonList(value)));
    for (LabelSelectorRequirement requirement :
        requireNonNullElse(selector.getMatchExpressions(), List.<LabelSelectorRequirement>of())) {
      require(
          requirement.getKey(),
          nullToEmpty(requirement.getOperator()),
          requireNonNullElse(requirement.getValues(), List.of()));
    }
  }

  private void require(String key, String operator, List<String> given) {
    checkArgument(!isNullOrEmpty(key), "A label requirement has no key");
    checkArgument(
        given.stream().allMatch(Objects::nonNull), "A label requirement has a null value");
    Set<String> values = ImmutableSet.copyOf(given);
    requirements.add(
        switch (operator) {
          case "In" -> labels -> values.contains(labels.get(key));
          case "NotIn" -> labels -> !values.contains(labels.get(key));
          case "Exists" -> labels -> labels.containsKey(key);
          case "DoesNotExist" -> labels -> !labels.containsKey(key);
          default ->
              throw new IllegalArgumentException(
                  "A label operator must be In, NotIn, Exists or DoesNotExist");
        });
    checkArgument(
        values.isEmpty() != operator.endsWith("In"),
        "In and NotIn need values, and the other label operators take none");
    if (operator.equals("In")) {
      requiredKeys.add(values.stream().map(value -> IndexKey.label(key, value)).toList());
    }
  }

  boolean matches(Map<String, String> labels) {
    for (Predicate<Map<String, String>> requirement : requirements) {
      if (!requirement.test(labels)) {
        return false;
      }
    }
    return true;
  }

  /** An object that matches has exactly one key of each of these lists. */
  List<List<IndexKey>> requiredKeys() {
    return requiredKeys;
  }
}
