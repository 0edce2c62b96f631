package dev.restmapper.internal.mock.validation;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableMap;
import com.google.common.net.InetAddresses;
import com.google.re2j.Pattern;
import dev.restmapper.internal.json.JsonObject;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.Predicate;

/** Checks one value against the limits, pattern and format of its schema, but not its parts. */
record Bounds(String path, JsonObject schema, Causes causes) {
  private static final LoadingCache<String, Pattern> PATTERNS =
      CacheBuilder.newBuilder()
          .maximumSize(1_000)
          .build(CacheLoader.from(text -> Pattern.compile(text)));
  private static final Pattern BASE64 =
      Pattern.compile("([A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}(==|[A-Za-z0-9+/][A-Za-z0-9+/=])");
  private static final Pattern UUID =
      Pattern.compile("(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}");
  private static final Pattern WITH_SECONDS = Pattern.compile(".{11}\\d\\d:\\d\\d:.*");

  private static final ImmutableMap<String, Predicate<String>> FORMATS =
      ImmutableMap.of(
          "date", text -> parses(DateTimeFormatter.ISO_LOCAL_DATE, text),
          "date-time",
              text ->
                  WITH_SECONDS.matches(text)
                      && parses(DateTimeFormatter.ISO_OFFSET_DATE_TIME, text),
          "byte", BASE64::matches,
          "uuid", UUID::matches,
          "ipv4", text -> InetAddresses.isInetAddress(text) && text.contains("."),
          "ipv6", text -> InetAddresses.isInetAddress(text) && text.contains(":"));

  private static boolean parses(DateTimeFormatter format, String text) {
    try {
      var unused = format.parse(text);
      return true;
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  void check(Object value) {
    if (value instanceof String text) {
      checkText(text);
    } else if (value instanceof Number number) {
      checkNumber(number);
    } else if (value instanceof List<?> items) {
      checkSize(items.size(), "Items", "items");
    } else if (value instanceof JsonObject object) {
      checkSize(object.size(), "Properties", "properties");
    }
  }

  /** A server names only the first of length and pattern. */
  private void checkText(String text) {
    int length = text.codePointCount(0, text.length());
    String pattern = schema.text("pattern");
    if (schema.containsKey("maxLength") && length > schema.number("maxLength")) {
      causes.tooLong(path, schema.number("maxLength"));
    } else if (length < schema.number("minLength")) {
      invalid(text, "should be at least " + schema.number("minLength") + " chars long");
    } else if (!pattern.isEmpty() && !PATTERNS.getUnchecked(pattern).matcher(text).find()) {
      invalid(text, "should match '" + pattern + "'");
    }
    String format = schema.text("format");
    if (!FORMATS.getOrDefault(format, any -> true).test(text)) {
      causes.wrongType(path, text, path + " in body must be of type " + format);
    }
  }

  private void checkNumber(Number number) {
    BigDecimal value = decimal(number);
    if (schema.get("minimum") instanceof Number minimum) {
      checkLimit(number, minimum, -1, schema.isTrue("exclusiveMinimum"));
    }
    if (schema.get("maximum") instanceof Number maximum) {
      checkLimit(number, maximum, 1, schema.isTrue("exclusiveMaximum"));
    }
    if (schema.get("multipleOf") instanceof Number factor
        && (factor.doubleValue() <= 0 || value.remainder(decimal(factor)).signum() != 0)) {
      invalid(number, "should be a multiple of " + factor);
    }
  }

  /** For a whole number, a server drops the limit's fraction. */
  private void checkLimit(Number number, Number limit, int wrongSide, boolean exclusive) {
    BigDecimal bound =
        number instanceof Long ? decimal(limit).setScale(0, RoundingMode.DOWN) : decimal(limit);
    int side = decimal(number).compareTo(bound);
    if (side == wrongSide || (exclusive && side == 0)) {
      String than = wrongSide < 0 ? "greater than " : "less than ";
      invalid(number, "should be " + than + (exclusive ? "" : "or equal to ") + limit);
    }
  }

  private static BigDecimal decimal(Number number) {
    return new BigDecimal(number.toString());
  }

  private void checkSize(int size, String keyword, String parts) {
    if (size < schema.number("min" + keyword)) {
      invalid(size, "should have at least " + schema.number("min" + keyword) + " " + parts);
    }
    if (schema.get("max" + keyword) instanceof Long max && size > max) {
      causes.tooMany(path, size, max);
    }
  }

  private void invalid(Object value, String why) {
    causes.invalid(path, value, path + " in body " + why);
  }
}
