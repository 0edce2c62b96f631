package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Kubernetes label selectors. */
final class Labels {
  private Labels() {}

  static Predicate<Map<String, String>> matcher(LabelSelector selector) {
    Map<String, String> required =
        Map.copyOf(requireNonNullElse(selector.getMatchLabels(), Map.of()));
    Predicate<Map<String, String>> all =
        labels -> labels.entrySet().containsAll(required.entrySet());
    for (LabelSelectorRequirement requirement :
        requireNonNullElse(selector.getMatchExpressions(), List.<LabelSelectorRequirement>of())) {
      all = all.and(matcher(requirement));
    }
    return all;
  }

  private static Predicate<Map<String, String>> matcher(LabelSelectorRequirement requirement) {
    String key = requirement.getKey();
    checkArgument(!isNullOrEmpty(key), "A label requirement has no key");
    Set<String> values =
        ImmutableSet.copyOf(requireNonNullElse(requirement.getValues(), List.of()));
    String operator = nullToEmpty(requirement.getOperator());
    Predicate<Map<String, String>> matcher =
        switch (operator) {
          case "In" -> labels -> values.contains(labels.get(key));
          case "NotIn" -> labels -> !values.contains(labels.get(key));
          case "Exists" -> labels -> labels.containsKey(key);
          case "DoesNotExist" -> labels -> !labels.containsKey(key);
          default ->
              throw new IllegalArgumentException(
                  "A label operator must be In, NotIn, Exists or DoesNotExist");
        };
    checkArgument(
        values.isEmpty() != operator.endsWith("In"),
        "In and NotIn need values, and the other label operators take none");
    return matcher;
  }
}
