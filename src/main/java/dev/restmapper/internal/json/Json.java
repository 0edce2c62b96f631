package dev.restmapper.internal.json;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import com.google.common.math.DoubleMath;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes immutable JSON values. A value is a {@link JsonObject}, a list, a string, a
 * boolean, a number or {@link #NULL}. Java's null stands for a value that is absent.
 */
public final class Json {
  public static final Object NULL = Null.VALUE;

  private static final KubernetesSerialization CODEC = new KubernetesSerialization();
  private static final double LARGEST_EXACT_INTEGER = 0x1p53;

  private enum Null {
    VALUE;

    @JsonValue
    public @Nullable Object json() {
      return null;
    }
  }

  private Json() {}

  /** Parses JSON or YAML, and throws if its top is not a Map or a List as asked for. */
  public static Object parse(String text, Class<?> type) {
    return of(CODEC.unmarshal(text, type));
  }

  public static JsonObject parseObject(String text) {
    return asObject(parse(text, Map.class));
  }

  /** Parses a file of this jar that lies beside a class. */
  public static JsonObject parseResource(Class<?> beside, String name) {
    try {
      return parseObject(Resources.toString(Resources.getResource(beside, name), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String write(Object value) {
    return CODEC.asJson(value);
  }

  /** The present time, as objects carry it. */
  public static String now() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** Converts an object to one of fabric8's model classes. */
  public static <T> T convert(JsonObject object, Class<T> type) {
    return CODEC.unmarshal(write(object), type);
  }

  /** Makes plain Java data a value. Whole numbers become longs, so that 1 equals 1.0. */
  static Object of(@Nullable Object plain) {
    if (plain == null) {
      return NULL;
    }
    if (plain instanceof Map<?, ?> map && !(plain instanceof JsonObject)) {
      ImmutableMap.Builder<String, Object> fields = ImmutableMap.builder();
      map.forEach((key, value) -> fields.put(String.valueOf(key), of(value)));
      return new JsonObject(fields.buildKeepingLast());
    }
    if (plain instanceof Collection<?> items) {
      return items.stream().map(Json::of).collect(toImmutableList());
    }
    if (plain instanceof Number number
        && DoubleMath.isMathematicalInteger(number.doubleValue())
        && Math.abs(number.doubleValue()) < LARGEST_EXACT_INTEGER) {
      return number.longValue();
    }
    return plain;
  }

  /** The value if it is an object, and otherwise an empty one. */
  public static JsonObject asObject(@Nullable Object value) {
    return value instanceof JsonObject object ? object : JsonObject.EMPTY;
  }

  /** The value if it is a list, and otherwise an empty one. */
  public static List<?> asList(@Nullable Object value) {
    return value instanceof List<?> list ? list : List.of();
  }

  /** The name that OpenAPI has for a value's type. */
  public static String typeOf(Object value) {
    if (value instanceof Number) {
      return value instanceof Long ? "integer" : "number";
    }
    if (value instanceof JsonObject || value instanceof List) {
      return value instanceof List ? "array" : "object";
    }
    return value instanceof String ? "string" : value instanceof Boolean ? "boolean" : "null";
  }
}
