package dev.restmapper.internal.mock.validation;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.schema.OpenApi;
import java.util.List;

/** Checks that a schema gives the items of a set or a map something to be told apart by. */
final class ListTypeRules {
  private ListTypeRules() {}

  static void check(String path, OpenApi list, Causes causes) {
    String type = list.listType();
    List<?> keys = list.json().list(OpenApi.LIST_KEYS);
    if (!keys.isEmpty() && !type.equals("map")) {
      causes.invalid(path + "." + OpenApi.LIST_TYPE, type, "must be map if there are keys");
    }
    if (type.isEmpty()) {
      return;
    }
    causes.requireOneOf(path + "." + OpenApi.LIST_TYPE, type, List.of("atomic", "set", "map"));
    if (!list.type().equals("array")) {
      causes.invalid(path + ".type", list.type(), "must be array if it has a list type");
    }
    OpenApi items = list.items();
    if (!type.equals("atomic") && items.json().isTrue("nullable")) {
      causes.forbidden(path + ".items.nullable", "cannot be nullable in a " + type);
    }
    String mapType = items.json().text(OpenApi.MAP_TYPE);
    if (type.equals("set") && items.type().equals("object") && !mapType.equals("atomic")) {
      causes.invalid(path + ".items." + OpenApi.MAP_TYPE, mapType, "must be atomic in a set");
    }
    if (type.equals("map")) {
      checkKeys(path, keys, items, causes);
    }
  }

  private static void checkKeys(String path, List<?> keys, OpenApi items, Causes causes) {
    if (keys.isEmpty()) {
      causes.required(path + "." + OpenApi.LIST_KEYS, "must not be empty for a map");
    }
    if (!items.type().equals("object")) {
      causes.invalid(path + ".items.type", items.type(), "must be object in a map");
      return;
    }
    for (Object key : keys) {
      String at = path + ".items.properties[" + key + "]";
      if (!(items.properties().get(key.toString()) instanceof JsonObject property)) {
        causes.invalid(path + "." + OpenApi.LIST_KEYS, keys, "must all be properties of the items");
      } else if (List.of("array", "object").contains(property.text("type"))) {
        causes.invalid(at + ".type", property.text("type"), "a key must be a scalar");
      } else if (!property.containsKey("default") && !items.json().list("required").contains(key)) {
        causes.required(at + ".default", "a key must have a default or be a required property");
      }
    }
  }
}
