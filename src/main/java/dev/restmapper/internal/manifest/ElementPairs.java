package dev.restmapper.internal.manifest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Says which object in one form of a list is which in another. A builder copies every element and a
 * set reorders them, so only their content can tell. An object that nothing fits has no partner.
 */
final class ElementPairs {
  private static final String NAME = "name";

  private ElementPairs() {}

  /** Returns the file's object for each index of the list that a class has made of it. */
  static Map<Integer, Map<?, ?>> asRead(List<?> inFile, List<?> inClass) {
    Collection<Map<?, ?>> unclaimed = objectsIn(inFile).values();
    Map<Integer, Map<?, ?>> pairs = new HashMap<>();
    objectsIn(inClass)
        .forEach(
            (index, read) -> {
              for (Iterator<Map<?, ?>> each = unclaimed.iterator(); each.hasNext(); ) {
                Map<?, ?> written = each.next();
                if (agree(written, read)) {
                  pairs.put(index, written);
                  each.remove();
                  return;
                }
              }
            });
    return pairs;
  }

  /** Whether no member that both have differs. A class may turn 1 into 1.0, or into "1". */
  private static boolean agree(@Nullable Object written, @Nullable Object read) {
    if (written instanceof Map<?, ?> members && read instanceof Map<?, ?> others) {
      return members.keySet().stream().allMatch(name -> agree(members.get(name), others.get(name)));
    }
    if (written instanceof List<?> elements && read instanceof List<?> others) {
      // One element is enough to tell most lists apart, and keeps this linear.
      return others.isEmpty() || elements.stream().anyMatch(one -> agree(one, others.get(0)));
    }
    if (written instanceof Number number && read instanceof Double other) {
      return number.doubleValue() == other;
    }
    return written == null || read == null || written.toString().equals(read.toString());
  }

  /** Returns the index before an edit for each index after it. The surest signs are tried first. */
  static Map<Integer, Integer> asEdited(List<?> before, List<?> after) {
    List<Function<Map<?, ?>, Collection<?>>> signs =
        List.of(
            element -> List.of(element),
            element -> element.get(NAME) == null ? List.of() : List.of(element.get(NAME)),
            element -> List.of(Maps.filterKeys(element, key -> !NAME.equals(key))),
            element -> element.containsKey(NAME) ? List.of() : element.entrySet(),
            // All that is left is the position.
            element ->
                element.containsKey(NAME) || before.size() != after.size()
                    ? List.of()
                    : List.of(true));
    Map<Integer, Map<?, ?>> unclaimed = objectsIn(before);
    Map<Integer, Map<?, ?>> edited = objectsIn(after);
    Map<Integer, Integer> pairs = new HashMap<>();
    for (Function<Map<?, ?>, Collection<?>> sign : signs) {
      SetMultimap<Object, Integer> bearers = LinkedHashMultimap.create();
      unclaimed.forEach((from, old) -> sign.apply(old).forEach(mark -> bearers.put(mark, from)));
      edited.forEach(
          (to, now) ->
              sign.apply(now).stream()
                  .map(bearers::get)
                  .filter(candidates -> !candidates.isEmpty())
                  .min(Comparator.comparingInt(Set::size))
                  .map(candidates -> candidates.iterator().next())
                  .ifPresent(
                      from -> {
                        pairs.put(to, from);
                        sign.apply(requireNonNull(unclaimed.remove(from)))
                            .forEach(mark -> bearers.remove(mark, from));
                      }));
      edited.keySet().removeAll(pairs.keySet());
    }
    return pairs;
  }

  private static Map<Integer, Map<?, ?>> objectsIn(List<?> list) {
    Map<Integer, Map<?, ?>> byIndex = new LinkedHashMap<>();
    for (int i = 0; i < list.size(); i++) {
      if (list.get(i) instanceof Map<?, ?> object) {
        byIndex.put(i, object);
      }
    }
    return byIndex;
  }
}
