package dev.restmapper.internal.mock.apply;

import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeMultimap;
import dev.restmapper.internal.mock.json.ApiError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Refuses an apply that would change what another manager owns, in a server's words. */
final class Conflicts {
  private Conflicts() {}

  static void refuseAny(ManagedFields owners, Manager applier, Set<FieldPath> changed) {
    Multimap<Manager, FieldPath> conflicts =
        TreeMultimap.create(comparing(Manager::toString), comparing(FieldPath::toString));
    for (Manager other : Sets.difference(owners.managers(), Set.of(applier))) {
      conflicts.putAll(other, Sets.intersection(owners.of(other), changed));
    }
    if (conflicts.isEmpty()) {
      return;
    }
    List<Map<String, String>> causes = new ArrayList<>();
    conflicts.forEach(
        (other, path) ->
            causes.add(
                ImmutableMap.of(
                    "reason",
                    "FieldManagerConflict",
                    "message",
                    "conflict with " + other,
                    "field",
                    path.toString())));
    throw new ApiError(409, "Conflict", message(conflicts), ApiError.causes(causes));
  }

  private static String message(Multimap<Manager, FieldPath> conflicts) {
    if (conflicts.size() == 1) {
      Map.Entry<Manager, FieldPath> only = conflicts.entries().iterator().next();
      return "Apply failed with 1 conflict: conflict with "
          + only.getKey()
          + ": "
          + only.getValue();
    }
    List<String> lines = new ArrayList<>();
    for (Manager other : conflicts.keySet()) {
      lines.add("conflicts with " + other + ":");
      conflicts.get(other).forEach(path -> lines.add("- " + path));
    }
    return "Apply failed with " + conflicts.size() + " conflicts: " + String.join("\n", lines);
  }
}
