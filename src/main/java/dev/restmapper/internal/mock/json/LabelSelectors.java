package dev.restmapper.internal.mock.json;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.primitives.Longs;
import dev.restmapper.internal.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a label selector into a test of an object. */
public final class LabelSelectors {
  private static final String NAME = "[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?";
  private static final Pattern VALUE = Pattern.compile("(?:" + NAME + ")?");

  /** One requirement, and the comma or the end that follows it. */
  private static final Pattern REQUIREMENT =
      Pattern.compile(
          "\\s*+(?<not>!\\s*+)?(?<key>(?:[a-z0-9][-a-z0-9.]{0,252}/)?"
              + NAME
              + ")(?:\\s*+(?<sign>==?|!=|<|>)(?<value>[^,]*+)"
              + "|\\s++(?<word>in|notin)\\s*+\\((?<values>[^()]*+)\\))?\\s*+(?:(?<comma>,)|\\z)");

  private LabelSelectors() {}

  /** Spells the {@code matchLabels} and {@code matchExpressions} of a selector as a server does. */
  public static String textOf(JsonObject selector) {
    ListMultimap<String, String> byKey = MultimapBuilder.treeKeys().arrayListValues().build();
    selector.object("matchLabels").forEach((key, value) -> byKey.put(key, key + "=" + value));
    for (JsonObject expression : selector.objects("matchExpressions")) {
      String key = expression.text("key");
      String values =
          expression.list("values").stream()
              .map(Object::toString)
              .sorted()
              .collect(joining(",", "(", ")"));
      byKey.put(
          key,
          switch (expression.text("operator")) {
            case "In" -> key + " in " + values;
            case "NotIn" -> key + " notin " + values;
            case "DoesNotExist" -> "!" + key;
            default -> key;
          });
    }
    return String.join(",", byKey.values());
  }

  public static Predicate<JsonObject> parse(String selector) {
    List<Predicate<JsonObject>> requirements = new ArrayList<>();
    Matcher next = REQUIREMENT.matcher(selector);
    boolean more = !selector.isBlank();
    while (more) {
      if (!next.lookingAt()) {
        throw malformed(selector);
      }
      String key = next.group("key");
      Predicate<@Nullable Object> test = test(next, selector);
      requirements.add(object -> test.test(object.at("metadata", "labels", key)));
      more = next.group("comma") != null;
      next.region(next.end(), selector.length());
    }
    return object -> requirements.stream().allMatch(requirement -> requirement.test(object));
  }

  /** A test of a label's value, which is null if the object does not have the label. */
  private static Predicate<@Nullable Object> test(Matcher requirement, String selector) {
    boolean negated = requirement.group("not") != null;
    boolean ofSet = requirement.group("word") != null;
    String operator = requirement.group(ofSet ? "word" : "sign");
    if (operator == null) {
      return label -> (label == null) == negated;
    }
    List<String> values =
        Splitter.on(',').trimResults().splitToList(requirement.group(ofSet ? "values" : "value"));
    if (negated || !values.stream().allMatch(VALUE.asMatchPredicate())) {
      throw malformed(selector);
    }
    if (operator.equals("<") || operator.equals(">")) {
      Long bound = Longs.tryParse(values.get(0));
      if (bound == null) {
        throw malformed(selector);
      }
      return label -> {
        Long number = Longs.tryParse(String.valueOf(label));
        return number != null && (operator.equals("<") ? number < bound : number > bound);
      };
    }
    boolean wanted = !operator.equals("!=") && !operator.equals("notin");
    return label -> (label instanceof String text && values.contains(text)) == wanted;
  }

  private static ApiError malformed(String selector) {
    return ApiError.badRequest("unable to parse the label selector \"" + selector + "\"");
  }
}
