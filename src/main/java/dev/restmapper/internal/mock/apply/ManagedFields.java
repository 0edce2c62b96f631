package dev.restmapper.internal.mock.apply;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.restmapper.internal.json.JsonObject;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The entries of one object's {@code managedFields}, while a write changes them. */
final class ManagedFields {
  private static final FieldPath METADATA = FieldPath.ROOT.field("metadata");

  /** What identifies an object, or is the server's to set, has no owner. */
  private static final ImmutableSet<FieldPath> OWNERLESS =
      Stream.concat(
              Stream.of("apiVersion", "kind", "metadata").map(FieldPath.ROOT::field),
              Stream.of(
                      "name",
                      "namespace",
                      "uid",
                      "resourceVersion",
                      "generation",
                      "creationTimestamp",
                      "selfLink",
                      "managedFields")
                  .map(METADATA::field))
          .collect(toImmutableSet());

  private static final Comparator<JsonObject> SERVERS_ORDER =
      Stream.of("operation", "time", "manager", "apiVersion", "subresource")
          .map(field -> Comparator.comparing((JsonObject entry) -> entry.text(field)))
          .reduce(Comparator::thenComparing)
          .orElseThrow();

  private record Entry(String apiVersion, String time, Set<FieldPath> paths) {}

  private final Map<Manager, Entry> entries = new HashMap<>();

  ManagedFields(JsonObject object) {
    for (JsonObject entry : object.objects("metadata", "managedFields")) {
      String apiVersion = entry.text("apiVersion");
      put(
          Manager.of(
              entry.text("manager"),
              entry.text("operation"),
              entry.text("subresource"),
              apiVersion),
          apiVersion,
          entry.text("time"),
          FieldsV1.read(entry.object("fieldsV1")));
    }
  }

  Set<Manager> managers() {
    return Set.copyOf(entries.keySet());
  }

  Set<FieldPath> of(Manager manager) {
    Entry entry = entries.get(manager);
    return entry == null ? Set.of() : entry.paths();
  }

  /** When a manager last changed a value; empty if it never did. */
  String timeOf(Manager manager) {
    Entry entry = entries.get(manager);
    return entry == null ? "" : entry.time();
  }

  /** Sets all that a manager owns. One that owns nothing is forgotten. */
  void put(Manager manager, String apiVersion, String time, Set<FieldPath> paths) {
    Set<FieldPath> owned = ownable(paths);
    if (owned.isEmpty()) {
      entries.remove(manager);
    } else {
      entries.put(manager, new Entry(apiVersion, time, owned));
    }
  }

  static Set<FieldPath> ownable(Set<FieldPath> paths) {
    return Sets.difference(paths, OWNERLESS).immutableCopy();
  }

  /** Takes paths away from every manager. */
  void release(Set<FieldPath> paths) {
    Map.copyOf(entries)
        .forEach(
            (manager, old) ->
                put(manager, old.apiVersion(), old.time(), Sets.difference(old.paths(), paths)));
  }

  JsonObject writeTo(JsonObject object) {
    List<JsonObject> written =
        entries.entrySet().stream()
            .map(entry -> write(entry.getKey(), entry.getValue()))
            .sorted(SERVERS_ORDER)
            .toList();
    return object.withMeta("managedFields", written.isEmpty() ? null : written);
  }

  private static JsonObject write(Manager manager, Entry entry) {
    return JsonObject.EMPTY
        .with("manager", emptyToNull(manager.name()))
        .with("operation", manager.operation())
        .with("apiVersion", entry.apiVersion())
        .with("time", emptyToNull(entry.time()))
        .with("fieldsType", "FieldsV1")
        .with("fieldsV1", FieldsV1.write(entry.paths()))
        .with("subresource", emptyToNull(manager.subresource()));
  }
}
