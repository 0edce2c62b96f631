package dev.restmapper.internal.mock.apply;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.schema.Forms;
import dev.restmapper.internal.mock.schema.Schema;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Works out who owns which field after one write, and for an apply also the new values.
 *
 * <p>An updater gains the fields that it adds or changes, and their other owners lose them. An
 * applier owns exactly what it last sent. Sending a value that is already there shares it, and
 * changing another manager's value is a conflict unless the apply is forced. What an applier stops
 * sending is removed, unless somebody else owns it. A removed field has no owner.
 *
 * @param writer the name of the manager that writes
 * @param time the time of the write, as it is stored
 */
public record Ownership(
    Schema schema, String apiVersion, String subresource, String writer, String time) {
  private static final String UNKNOWN_WRITER = "before-first-apply";

  public static Ownership now(Schema schema, String apiVersion, String subresource, String writer) {
    return new Ownership(schema, apiVersion, subresource, writer, Json.now());
  }

  /** Returns the proposed object with its owners. For a create, the live one is empty. */
  public JsonObject update(JsonObject live, JsonObject proposed) {
    // A write to the object itself may edit the entries, and clears them with one empty entry.
    boolean edited = subresource.isEmpty() && !proposed.list("metadata", "managedFields").isEmpty();
    ManagedFields owners = new ManagedFields(edited ? proposed : live);
    JsonObject result = Forms.trimmed(proposed, schema);
    if (owners.managers().stream().anyMatch(Manager::isApplier)) {
      result = Forms.withListKeys(result, schema);
    }
    // An existing object that has no entries gets none until its first apply.
    if (live.isEmpty() || !owners.managers().isEmpty()) {
      recordUpdate(owners, writer, parts(live), parts(result));
    }
    return owners.writeTo(result);
  }

  private void recordUpdate(ManagedFields owners, String name, Parts before, Parts after) {
    Set<FieldPath> gained = ManagedFields.ownable(after.addedOrChangedSince(before));
    owners.release(Sets.union(gained, after.removedSince(before)));
    if (!gained.isEmpty()) {
      Manager updater = Manager.of(name, Manager.UPDATE, subresource, apiVersion);
      owners.put(updater, apiVersion, time, Sets.union(owners.of(updater), gained));
    }
  }

  /**
   * Returns the live object with the sent one merged in, and its owners.
   *
   * @param reach gives the part of an object that this subresource can write
   */
  public JsonObject apply(
      JsonObject live, JsonObject sent, UnaryOperator<JsonObject> reach, boolean force) {
    Merge.checkKeys(FieldPath.ROOT, sent, schema);
    ManagedFields owners = new ManagedFields(live);
    if (owners.managers().isEmpty()) {
      recordUpdate(owners, UNKNOWN_WRITER, parts(JsonObject.EMPTY), parts(reach.apply(live)));
    }
    Manager applier = Manager.of(writer, Manager.APPLY, subresource, apiVersion);
    JsonObject applied = reach.apply(sent);
    Set<FieldPath> claimed = new Parts(applied, schema).claimed();
    Stream<FieldPath> ofOthers =
        owners.managers().stream()
            .filter(manager -> !manager.equals(applier))
            .flatMap(manager -> owners.of(manager).stream());
    JsonObject merged = Merge.overlay(live, applied, schema);
    Set<FieldPath> dropped =
        dropped(
            compared(merged),
            withParents(owners.of(applier).stream()),
            withParents(Stream.concat(claimed.stream(), ofOthers)));

    JsonObject result = Merge.prune(compared(merged), dropped, schema);
    Parts before = parts(live);
    Parts after = new Parts(result, schema);
    Set<FieldPath> changed = after.addedOrChangedSince(before);
    if (!force) {
      Conflicts.refuseAny(owners, applier, changed);
    }
    // On a server, a difference in the part that this subresource ignores also counts as a change.
    boolean unchanged =
        result.equals(compared(live)) && result.equals(compared(Merge.overlay(live, sent, schema)));
    String lastChange = unchanged ? owners.timeOf(applier) : time;
    owners.release(Sets.union(changed, after.removedSince(before)).immutableCopy());
    owners.put(applier, apiVersion, lastChange, claimed);
    JsonObject stored = Forms.trimmed(Merge.prune(merged, dropped, schema), schema);
    return owners.writeTo(Forms.withListKeys(stored, schema));
  }

  /** What the applier had and nobody now owns, and what it had that holds nothing that is owned. */
  private Set<FieldPath> dropped(JsonObject object, Set<FieldPath> had, Set<FieldPath> owned) {
    Set<FieldPath> unowned = Sets.difference(lostWithout(had, object), owned);
    return Sets.intersection(had, lostWithout(unowned, object));
  }

  /** These parts, everything in them, and the parents that are hollow without them. */
  private Set<FieldPath> lostWithout(Set<FieldPath> paths, JsonObject object) {
    return Sets.difference(filled(object), filled(Merge.prune(object, paths, schema)));
  }

  private Set<FieldPath> filled(JsonObject object) {
    return withParents(new Parts(object, schema).claimed().stream());
  }

  /** A fixed field goes with the last owned thing in it. The object's metadata always stays. */
  private Set<FieldPath> withParents(Stream<FieldPath> paths) {
    return ManagedFields.ownable(
        paths.flatMap(path -> path.withDeclaredParents(schema)).collect(toSet()));
  }

  private Parts parts(JsonObject object) {
    return new Parts(compared(object), schema);
  }

  private JsonObject compared(JsonObject object) {
    return Forms.padded(object.withMeta("managedFields", null), schema);
  }
}
