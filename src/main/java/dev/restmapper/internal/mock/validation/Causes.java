package dev.restmapper.internal.mock.validation;

import static com.google.common.base.Strings.emptyToNull;
import static java.util.stream.Collectors.joining;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.mapping.GroupKind;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Collects what is invalid in one object, with a server's reasons and in its words. */
public final class Causes {
  public static final GroupKind OPTIONS = new GroupKind("meta.k8s.io", "Options");

  private record Cause(String reason, String field, String message) {}

  private final Set<Cause> found = new LinkedHashSet<>();

  private void add(String reason, String field, String message) {
    found.add(new Cause("FieldValue" + reason, field.isEmpty() ? "<nil>" : field, message));
  }

  public void invalid(String field, Object value, String why) {
    add("Invalid", field, "Invalid value: " + Json.write(value) + ": " + why);
  }

  void wrongType(String field, String value, String why) {
    add("TypeInvalid", field, "Invalid value: " + Json.write(value) + ": " + why);
  }

  public void required(String field, String why) {
    add("Required", field, "Required value" + (why.isEmpty() ? "" : ": " + why));
  }

  void forbidden(String field, String why) {
    add("Forbidden", field, "Forbidden: " + why);
  }

  void duplicate(String field, Object value) {
    add("Duplicate", field, "Duplicate value: " + Json.write(value));
  }

  void tooLong(String field, long max) {
    add("TooLong", field, "Too long: may not be more than " + max + " bytes");
  }

  void tooMany(String field, int actual, long max) {
    add("TooMany", field, "Too many: " + actual + ": must have at most " + max + " items");
  }

  void requireOneOf(String field, Object value, Collection<?> supported) {
    if (!supported.contains(value)) {
      String names = supported.stream().map(Json::write).collect(joining(", "));
      add(
          "NotSupported",
          field,
          "Unsupported value: " + Json.write(value) + ": supported values: " + names);
    }
  }

  void addAll(Causes others) {
    found.addAll(others.found);
  }

  int size() {
    return found.size();
  }

  boolean isEmpty() {
    return found.isEmpty();
  }

  /** The 422 for the one cause that a step adds. */
  public static ApiError refusal(GroupKind kind, String name, Consumer<Causes> step) {
    Causes causes = new Causes();
    step.accept(causes);
    return causes.error(kind, name);
  }

  /** Refuses a request whose option has none of these values. */
  public static void requireOption(String option, String value, List<String> supported) {
    Causes causes = new Causes();
    causes.requireOneOf(option, value, supported);
    causes.throwIfAny(OPTIONS, "");
  }

  /** Refuses the object with a 422 if anything has been found. */
  public void throwIfAny(GroupKind kind, String name) {
    if (!found.isEmpty()) {
      throw error(kind, name);
    }
  }

  private ApiError error(GroupKind kind, String name) {
    String all =
        found.stream().map(cause -> cause.field() + ": " + cause.message()).collect(joining(", "));
    JsonObject details =
        ApiError.causes(
                found.stream()
                    .map(
                        c ->
                            Map.of(
                                "reason", c.reason(), "message", c.message(), "field", c.field()))
                    .toList())
            .with("name", emptyToNull(name))
            .with("group", emptyToNull(kind.group()))
            .with("kind", kind.kind());
    String message =
        "%s %s is invalid: %s"
            .formatted(kind, Json.write(name), found.size() == 1 ? all : "[" + all + "]");
    return new ApiError(422, "Invalid", message, details);
  }
}
