package dev.restmapper.internal.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import com.google.common.math.DoubleMath;
import dev.restmapper.internal.yaml.Node.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Says what a scalar means to kubectl. Its rules are those of go-yaml 2, which is close to YAML 1.1
 * but has no base-60 numbers, and leaves dates as text. The result then passes through JSON, where
 * 1.0 becomes 1 and every key becomes text.
 */
final class Scalars {
  /** What {@code !!} stands for in a tag. */
  static final String STANDARD_TAG = "tag:yaml.org,2002:";

  private static final ImmutableSet<String> NULL = ImmutableSet.of("", "~", "null", "Null", "NULL");
  private static final ImmutableSet<String> TRUE =
      ImmutableSet.of("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON");
  private static final ImmutableSet<String> FALSE =
      ImmutableSet.of("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF");
  private static final Pattern NOT_FINITE =
      Pattern.compile("[-+]?\\.(inf|Inf|INF)|\\.(nan|NaN|NAN)");

  /** Each group has the digits of one of {@link #RADIXES}. No more than 64 digits can fit. */
  private static final Pattern INTEGER =
      Pattern.compile(
          "[-+]?(?:0[xX]0*(\\p{XDigit}{1,64})|0[bB]0*([01]{1,64})|0[oO]?0*([0-7]{1,64})|(0|[1-9]\\d{0,63}))");

  private static final int[] RADIXES = {16, 2, 8, 10};
  private static final Pattern FLOAT =
      Pattern.compile("[-+]?(\\.\\d++|\\d++(\\.\\d*+)?)([eE][-+]?\\d++)?");

  /** After a leading point, an underscore has to stand between digits. */
  private static final Pattern STRAY_UNDERSCORE = Pattern.compile("(?<!\\d)_|_(?!\\d)");

  private Scalars() {}

  /** Reads a scalar that has neither quotes nor a tag. */
  static Scalar plain(int line, String text) {
    return new Scalar(line, text, resolve(text));
  }

  /** Reads a scalar with a tag. One that is unknown, such as {@code !Ref}, leaves it as text. */
  static Scalar tagged(int line, String text, String tag) {
    return switch (tag) {
      case STANDARD_TAG + "null" -> checked(line, text, value -> value == null);
      case STANDARD_TAG + "bool" -> checked(line, text, value -> value instanceof Boolean);
      case STANDARD_TAG + "int" -> checked(line, text, value -> isInteger(text));
      case STANDARD_TAG + "float" -> checked(line, text, value -> value instanceof Number);
      case STANDARD_TAG + "binary" -> quoted(line, decode(line, text));
      default -> quoted(line, text);
    };
  }

  static Scalar quoted(int line, String text) {
    return new Scalar(line, text, text);
  }

  private static Scalar checked(int line, String text, Predicate<@Nullable Object> fitsTheTag) {
    Scalar scalar = plain(line, text);
    if (!fitsTheTag.test(scalar.value())) {
      throw new ParseFailure(line, "a value is not of the type that its tag gives");
    }
    return scalar;
  }

  /** kubectl would replace the bytes that are not text, and so store something else. */
  private static String decode(int line, String base64) {
    try {
      byte[] bytes = Base64.getDecoder().decode(CharMatcher.anyOf("\r\n").removeFrom(base64));
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (IllegalArgumentException | CharacterCodingException e) {
      throw new ParseFailure(line, "a !!binary value is not the base64 of UTF-8 text");
    }
  }

  private static @Nullable Object resolve(String text) {
    if (NULL.contains(text)) {
      return null;
    }
    if (TRUE.contains(text) || FALSE.contains(text)) {
      return TRUE.contains(text);
    }
    Number number = "+-.0123456789".indexOf(text.charAt(0)) < 0 ? null : number(text);
    return number == null ? text : number;
  }

  private static @Nullable Number number(String text) {
    if (NOT_FINITE.matcher(text).matches()) {
      return Ascii.equalsIgnoreCase(text, ".nan")
          ? Double.NaN
          : Double.parseDouble(text.replaceAll("\\..*", "Infinity"));
    }
    if (text.startsWith(".") && STRAY_UNDERSCORE.matcher(text).find()) {
      return null;
    }
    BigInteger integer = integer(text);
    if (integer != null) {
      return smallestType(integer);
    }
    String digits = text.replace("_", "");
    double real = FLOAT.matcher(digits).matches() ? Double.parseDouble(digits) : Double.NaN;
    if (DoubleMath.isMathematicalInteger(real)) {
      return smallestType(shortest(real, BigDecimal::doubleValue).toBigInteger());
    }
    return Double.isFinite(real) ? real : null;
  }

  private static boolean isInteger(String text) {
    return resolve(text) instanceof Number && integer(text) != null;
  }

  /** Returns null unless it is written as an integer, and fits Go's int64 or uint64. */
  private static @Nullable BigInteger integer(String text) {
    Matcher parts = INTEGER.matcher(text.replace("_", ""));
    if (!parts.matches()) {
      return null;
    }
    int group = 1;
    while (parts.group(group) == null) {
      group++;
    }
    BigInteger size = new BigInteger(parts.group(group), RADIXES[group - 1]);
    BigInteger value = text.startsWith("-") ? size.negate() : size;
    boolean signed = text.startsWith("-") || text.startsWith("+");
    return value.bitLength() <= (signed ? 63 : 64) ? value : null;
  }

  /** The fewest digits that read back as the value, as Go writes it. Java 17 can write more. */
  private static BigDecimal shortest(double value, ToDoubleFunction<BigDecimal> readBack) {
    BigDecimal exact = new BigDecimal(value);
    return IntStream.rangeClosed(1, 17)
        .mapToObj(digits -> exact.round(new MathContext(digits, RoundingMode.HALF_EVEN)))
        .filter(rounded -> readBack.applyAsDouble(rounded) == value)
        .findFirst()
        .orElse(exact)
        .stripTrailingZeros();
  }

  private static Number smallestType(BigInteger value) {
    if (value.bitLength() < Integer.SIZE) {
      return value.intValue();
    }
    if (value.bitLength() < Long.SIZE) {
      return value.longValue();
    }
    return value.doubleValue();
  }

  /** Returns the name that a key has in JSON, where {@code on} is "true" and 0x10 is "16". */
  static String name(Node key) {
    if (!(key instanceof Scalar scalar) || scalar.value() == null) {
      throw new ParseFailure(key.line(), "a key is null, a list or an object");
    }
    if (!(scalar.value() instanceof Number number)) {
      return scalar.value().toString();
    }
    BigInteger integer = integer(scalar.text());
    return integer == null
        ? floatName(number.floatValue(), scalar.text().startsWith("-") ? "-" : "")
        : integer.toString();
  }

  /** A key with a fraction or an exponent is written as Go's %g writes a float32. */
  private static String floatName(float value, String sign) {
    if (!Float.isFinite(value)) {
      return Float.isNaN(value) ? ".nan" : sign + ".inf";
    }
    BigDecimal size = shortest(Math.abs(value), BigDecimal::floatValue);
    int exponent = size.precision() - size.scale() - 1;
    return exponent >= -4 && exponent < 6
        ? sign + size.toPlainString()
        : sign + String.format(Locale.ROOT, "%." + (size.precision() - 1) + "e", size);
  }
}
