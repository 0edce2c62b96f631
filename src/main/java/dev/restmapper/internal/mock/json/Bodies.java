package dev.restmapper.internal.mock.json;

import com.google.common.base.Throwables;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import java.util.Map;

/** Parses the bodies of requests, from JSON or YAML. One of another shape is a bad request. */
public final class Bodies {
  private Bodies() {}

  public static JsonObject parseObject(String text) {
    if (parse(text, Map.class) instanceof JsonObject object) {
      return object;
    }
    throw ApiError.badRequest("the body is not an object");
  }

  public static List<?> parseList(String text) {
    if (parse(text, List.class) instanceof List<?> list) {
      return list;
    }
    throw ApiError.badRequest("the body is not a list");
  }

  private static Object parse(String text, Class<?> type) {
    try {
      return Json.parse(text, type);
    } catch (RuntimeException e) {
      throw ApiError.badRequest(
          "the body cannot be parsed: " + Throwables.getRootCause(e).getMessage());
    }
  }
}
