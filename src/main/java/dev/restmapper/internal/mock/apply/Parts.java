package dev.restmapper.internal.mock.apply;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.schema.Schema;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Every part of one object that can have an owner, by its path. */
final class Parts {
  /**
   * @param divisible whether its own parts can have owners
   * @param declared whether it is one of its parent's fixed fields
   */
  private record Part(Object value, boolean divisible, boolean declared) {
    /** Naming something inside a fixed field does not claim the field itself. */
    boolean isClaimed() {
      return !divisible || !declared || value.equals(JsonObject.EMPTY);
    }

    /** A change inside a list or an object is a change of those parts, and not of this one. */
    boolean differsFrom(Part other) {
      boolean onlyInside =
          isDivisibleOrNull() && other.isDivisibleOrNull() && (hasParts() || other.hasParts());
      return !onlyInside && !value.equals(other.value);
    }

    private boolean hasParts() {
      return !Json.asObject(value).isEmpty() || !Json.asList(value).isEmpty();
    }

    private boolean isDivisibleOrNull() {
      return divisible || value.equals(Json.NULL);
    }
  }

  private final Map<FieldPath, Part> parts = new HashMap<>();

  Parts(JsonObject object, Schema schema) {
    addFields(FieldPath.ROOT, object, schema);
  }

  private void addFields(FieldPath path, JsonObject object, Schema schema) {
    object.forEach(
        (name, value) -> add(path.field(name), value, schema.field(name), schema.declares(name)));
  }

  private void add(FieldPath path, Object value, Schema schema, boolean declared) {
    parts.put(
        path, new Part(value, schema.mergesFields(value) || schema.mergesItems(value), declared));
    if (schema.mergesFields(value)) {
      addFields(path, (JsonObject) value, schema);
    } else if (schema.mergesItems(value)) {
      Json.asList(value).stream()
          .collect(groupingBy(item -> path.then(FieldPath.itemStep(item, schema))))
          .forEach(
              (itemPath, items) -> {
                // An update may repeat a key. The items that share it are then one part.
                if (items.size() > 1) {
                  add(itemPath, items, Schema.UNDECLARED, false);
                } else {
                  add(itemPath, items.get(0), schema.items(), false);
                }
              });
    }
  }

  /** What a manager owns by applying this object. */
  Set<FieldPath> claimed() {
    return Maps.filterValues(parts, Part::isClaimed).keySet();
  }

  Set<FieldPath> addedOrChangedSince(Parts before) {
    return Maps.filterEntries(
            parts,
            now -> {
              Part old = before.parts.get(now.getKey());
              return old == null || old.differsFrom(now.getValue());
            })
        .keySet();
  }

  Set<FieldPath> removedSince(Parts before) {
    return Sets.difference(before.parts.keySet(), parts.keySet());
  }
}
