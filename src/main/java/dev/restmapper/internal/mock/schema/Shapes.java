package dev.restmapper.internal.mock.schema;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds what keeps a server from even reading a value into its type. That is how it reads metadata
 * and the body of an apply, before any validation. Any number will do for an integer, any scalar
 * for most formats, and null for anything but an item that has to be told from others.
 */
public final class Shapes {
  private final List<String> misfits = new ArrayList<>();

  private Shapes() {}

  /** Each is a path and what is wrong there. */
  public static List<String> misfits(Object value, OpenApi schema) {
    Shapes shapes = new Shapes();
    shapes.check("", value, schema, false);
    return shapes.misfits;
  }

  /** Here a node that preserves unknown fields lets them pass at every depth below it. */
  private void check(String path, Object value, OpenApi schema, boolean belowPreserving) {
    boolean preserving = belowPreserving || schema.preservesUnknownFields();
    if (!fits(value, schema)) {
      misfits.add(path + ": expected " + schema.type() + ", got " + Json.typeOf(value));
    } else if (value instanceof JsonObject object) {
      object.forEach(
          (name, field) -> checkField(path + "." + name, name, field, schema, preserving));
    } else if (value instanceof List<?> items) {
      if (schema.hasKeyedItems() && items.contains(Json.NULL)) {
        misfits.add(path + ": an associative list may not have a null element");
      }
      for (int i = 0; i < items.size(); i++) {
        check(path + "[" + i + "]", items.get(i), schema.items(), preserving);
      }
    }
  }

  private static boolean fits(Object value, OpenApi schema) {
    String actual = Json.typeOf(value);
    if (schema.type().equals("string") && !schema.json().text("format").matches("|byte")) {
      return !actual.matches("object|array");
    }
    return schema.type().isEmpty()
        || actual.equals("null")
        || actual.replace("integer", "number").equals(schema.type().replace("integer", "number"));
  }

  private void checkField(
      String path, String name, Object value, OpenApi parent, boolean preserving) {
    OpenApi field = parent.field(name);
    if (parent.isResourceField(name)) {
      if (name.equals("metadata")) {
        check(path, value, ObjectMetaType.SCHEMA, false);
      }
    } else if (field != null) {
      check(path, value, field, preserving);
    } else if (!preserving && (parent.isResource() || !parent.properties().isEmpty())) {
      misfits.add(path + ": field not declared in schema");
    }
  }
}
