package dev.restmapper.internal.yaml;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value in a document, with its aliases and merge keys resolved. */
public sealed interface Node {
  /** Where it begins, counted from 1; or 0 if it is from no file. */
  int line();

  default boolean isNull() {
    return this instanceof Scalar scalar && scalar.value() == null;
  }

  /**
   * A single value.
   *
   * @param text how it is written, such as {@code 0644}
   * @param value what kubectl makes of it: a String, Boolean, Integer, Long, Double or null
   */
  record Scalar(int line, String text, @Nullable Object value) implements Node {}

  /** A list. */
  record Sequence(int line, List<Node> elements) implements Node {}

  /** An object, with its members in the order of the file. */
  record Mapping(int line, Map<String, Node> members) implements Node {
    /** Returns a member as it is written, or an empty text if it is null or no scalar. */
    public String text(String name) {
      return members.get(name) instanceof Scalar scalar && scalar.value() != null
          ? scalar.text()
          : "";
    }
  }

  /** Takes maps, lists and single values that are from no file. */
  static Node of(@Nullable Object plain) {
    if (plain instanceof Map<?, ?> map) {
      Map<String, Node> members = new LinkedHashMap<>();
      map.forEach((name, value) -> members.put(String.valueOf(name), of(value)));
      return new Mapping(0, members);
    }
    return plain instanceof List<?> list
        ? new Sequence(0, list.stream().map(Node::of).toList())
        : new Scalar(0, String.valueOf(plain), plain);
  }
}
