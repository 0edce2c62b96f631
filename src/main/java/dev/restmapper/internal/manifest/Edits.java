package dev.restmapper.internal.manifest;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the changes that an object has had in the JSON that it was read from. */
final class Edits {
  private static final String NAME = "name";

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
        && after instanceof List<?> a
        && o.size() == b.size()) {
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
    Map<Integer, Integer> origins = origins(before, after);
    List<@Nullable Object> result = new ArrayList<>(after);
    origins.forEach(
        (to, from) -> result.set(to, replay(original.get(from), before.get(from), after.get(to))));
    return result;
  }

  /**
   * Says which element was which, by index. A builder copies every element, so only content can
   * tell. The surest signs are tried first, and an element that none fits is new.
   */
  private static Map<Integer, Integer> origins(List<?> before, List<?> after) {
    ImmutableList<BiPredicate<Map<?, ?>, Map<?, ?>>> signs =
        ImmutableList.of(
            Map::equals,
            (old, now) -> old.containsKey(NAME) && Objects.equals(old.get(NAME), now.get(NAME)),
            (old, now) -> withoutName(old).equals(withoutName(now)),
            (old, now) ->
                areUnnamed(old, now) && !Collections.disjoint(old.entrySet(), now.entrySet()),
            (old, now) -> areUnnamed(old, now) && before.size() == after.size());
    List<Integer> unclaimed =
        IntStream.range(0, before.size()).boxed().collect(Collectors.toList());
    Map<Integer, Integer> origins = new HashMap<>();
    for (BiPredicate<Map<?, ?>, Map<?, ?>> sign : signs) {
      for (int to = 0; to < after.size(); to++) {
        for (Iterator<Integer> candidates = unclaimed.iterator();
            !origins.containsKey(to) && candidates.hasNext(); ) {
          int from = candidates.next();
          if (before.get(from) instanceof Map<?, ?> old
              && after.get(to) instanceof Map<?, ?> now
              && sign.test(old, now)) {
            origins.put(to, from);
            candidates.remove();
          }
        }
      }
    }
    return origins;
  }

  private static boolean areUnnamed(Map<?, ?> old, Map<?, ?> now) {
    return !old.containsKey(NAME) && !now.containsKey(NAME);
  }

  private static Map<?, ?> withoutName(Map<?, ?> element) {
    return Maps.filterKeys(element, key -> !NAME.equals(key));
  }
}
