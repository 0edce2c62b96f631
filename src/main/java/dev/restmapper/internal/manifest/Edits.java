package dev.restmapper.internal.manifest;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the changes that an object has had in the JSON that it was read from. */
final class Edits {
  private Edits() {}

  /**
   * Returns {@code original} with whatever differs between {@code before} and {@code after}.
   *
   * @param original a value as the file has it
   * @param before the same, as its class wrote it when it had just been read
   * @param after the same, as its class writes it now
   */
  static @Nullable Object replay(
      @Nullable Object original, @Nullable Object before, @Nullable Object after) {
    if (Objects.equals(before, after)) {
      return original;
    }
    if (original instanceof Map<?, ?> o
        && before instanceof Map<?, ?> b
        && after instanceof Map<?, ?> a) {
      return members(o, b, a);
    }
    if (original instanceof List<?> o
        && before instanceof List<?> b
        && after instanceof List<?> a) {
      return elements(o, b, a);
    }
    return after;
  }

  private static Map<?, ?> members(Map<?, ?> original, Map<?, ?> before, Map<?, ?> after) {
    Map<Object, @Nullable Object> result = new LinkedHashMap<>(original);
    result.keySet().removeIf(name -> before.containsKey(name) && !after.containsKey(name));
    after.forEach(
        (name, value) -> {
          if (!before.containsKey(name) || !Objects.equals(before.get(name), value)) {
            result.put(name, replay(original.get(name), before.get(name), value));
          }
        });
    return result;
  }

  private static List<?> elements(List<?> original, List<?> before, List<?> after) {
    Map<Integer, Map<?, ?>> originals = ElementPairs.asRead(original, before);
    List<@Nullable Object> result = new ArrayList<>(after);
    ElementPairs.asEdited(before, after)
        .forEach(
            (to, from) -> {
              if (originals.containsKey(from)) {
                result.set(to, replay(originals.get(from), before.get(from), after.get(to)));
              }
            });
    return result;
  }
}
