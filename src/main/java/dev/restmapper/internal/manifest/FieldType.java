package dev.restmapper.internal.manifest;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Primitives;
import com.google.common.reflect.TypeToken;
import dev.restmapper.internal.yaml.Node;
import dev.restmapper.internal.yaml.ParseFailure;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaPropsOrArray;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaPropsOrBool;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The Java type of one place in a document. It decides what a scalar there means: {@code 1.10} is
 * that very text in a String, and what kubectl makes of it where the type is not known.
 *
 * <p>Jackson knows these types too, but its API differs between versions of fabric8, so they are
 * found by reflection.
 */
final class FieldType {
  private static final ImmutableSet<Class<?>> WHOLE_NUMBERS =
      ImmutableSet.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class);

  /** In a file, each of these is a schema itself and not an object around one. */
  private static final ImmutableSet<Class<?>> SCHEMA_HOLDERS =
      ImmutableSet.of(JSONSchemaPropsOrArray.class, JSONSchemaPropsOrBool.class);

  /** In these fields fabric8 reads even the text "0644" as octal. */
  private static final ImmutableSet<String> FILE_MODES = ImmutableSet.of("mode", "defaultMode");

  private static final Pattern OCTAL = Pattern.compile("0[oO]?([0-7]{1,10})");
  private static final CharMatcher WORD_SEPARATORS = CharMatcher.anyOf("_-");

  private static final ClassValue<FieldType> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected FieldType computeValue(Class<?> type) {
          Class<?> written = SCHEMA_HOLDERS.contains(type) ? JSONSchemaProps.class : type;
          return new FieldType(TypeToken.of(written));
        }
      };

  private final TypeToken<?> type;
  private final Class<?> raw;

  // These are lazy because types are recursive.
  private final Supplier<Map<String, FieldType>> properties = Suppliers.memoize(this::properties);
  private final Supplier<FieldType> content = Suppliers.memoize(this::content);

  private FieldType(TypeToken<?> type) {
    this.type = type;
    raw = Primitives.wrap(type.getRawType());
  }

  static FieldType of(Class<?> type) {
    return OF_CLASS.get(type);
  }

  private static FieldType of(TypeToken<?> type) {
    return type.getType() instanceof Class<?> plain ? of(plain) : new FieldType(type);
  }

  /** Returns an object's members as maps, lists and single values that the caller may change. */
  Map<String, @Nullable Object> read(Node.Mapping mapping) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    mapping.members().forEach((name, value) -> members.put(name, member(name).value(name, value)));
    return members;
  }

  private @Nullable Object value(String name, Node node) {
    if (node instanceof Node.Mapping mapping) {
      // Old versions of fabric8 wrote a quantity as an object.
      return raw == Quantity.class
          ? mapping.text("amount") + mapping.text("format")
          : read(mapping);
    }
    if (node instanceof Node.Sequence sequence) {
      List<@Nullable Object> elements = new ArrayList<>(sequence.elements().size());
      sequence.elements().forEach(element -> elements.add(content.get().value(name, element)));
      return elements;
    }
    return scalar(name, (Node.Scalar) node);
  }

  private @Nullable Object scalar(String name, Node.Scalar scalar) {
    Object value = scalar.value();
    if (value == null) {
      return null;
    }
    if (raw == Boolean.class
        ? !(value instanceof Boolean)
        : Number.class.isAssignableFrom(raw) && value instanceof String) {
      return convert(name, value);
    }
    if (raw == String.class
        || (raw.isEnum() && value instanceof Boolean)
        || (raw == IntOrString.class && !(value instanceof Integer))) {
      return scalar.text();
    }
    if (!(value instanceof Double real)) {
      return value;
    }
    if (!Double.isFinite(real)) {
      throw new ParseFailure(scalar.line(), "JSON has no infinity and no NaN");
    }
    if (WHOLE_NUMBERS.contains(raw) && real != Math.rint(real)) {
      throw new ParseFailure(scalar.line(), "a field for a whole number has a fraction");
    }
    // A CRD takes a quantity with a fraction only as text.
    return raw == Quantity.class
        ? BigDecimal.valueOf(real).stripTrailingZeros().toPlainString()
        : real;
  }

  /** fabric8 takes a number or a boolean in some other spellings, which no server would. */
  private @Nullable Object convert(String name, Object value) {
    Matcher octal = OCTAL.matcher(value.toString());
    if (raw == Integer.class && FILE_MODES.contains(name) && octal.matches()) {
      return Integer.parseInt(octal.group(1), 8);
    }
    try {
      return value.equals("") ? null : FileContent.JSON.convertValue(value, raw);
    } catch (RuntimeException leftToTheClass) {
      return value;
    }
  }

  private FieldType member(String name) {
    Map<String, FieldType> known = properties.get();
    FieldType found = known.get(name);
    if (found == null && !known.isEmpty()) {
      found = known.get(loosely(name));
    }
    return found == null ? content.get() : found;
  }

  /** A naming strategy writes {@code imageTag} as {@code image_tag}, or the like. */
  private static String loosely(String name) {
    return Ascii.toLowerCase(WORD_SEPARATORS.removeFrom(name));
  }

  /** The type of an array's or a collection's elements, or of a map's values. */
  private FieldType content() {
    if (Map.class.isAssignableFrom(raw)) {
      return of(type.resolveType(Map.class.getTypeParameters()[1]));
    }
    if (Iterable.class.isAssignableFrom(raw)) {
      return of(type.resolveType(Iterable.class.getTypeParameters()[0]));
    }
    TypeToken<?> component = type.getComponentType();
    return component == null ? of(Object.class) : of(component);
  }

  private Map<String, FieldType> properties() {
    Map<String, FieldType> found = new HashMap<>();
    for (Class<?> owner = raw;
        owner != null && !owner.getName().startsWith("java.");
        owner = owner.getSuperclass()) {
      // A native image may know a class's getters and not its fields.
      for (Method getter : owner.getDeclaredMethods()) {
        if (getter.isAnnotationPresent(JsonProperty.class) && getter.getParameterCount() == 0) {
          add(getter, getter.getName(), type.resolveType(getter.getGenericReturnType()), found);
        }
      }
      for (Field field : owner.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())
            && !field.isAnnotationPresent(JsonIgnore.class)) {
          add(field, field.getName(), type.resolveType(field.getGenericType()), found);
        }
      }
    }
    Map.copyOf(found).forEach((name, property) -> found.putIfAbsent(loosely(name), property));
    return found;
  }

  private static void add(
      AnnotatedElement member, String javaName, TypeToken<?> type, Map<String, FieldType> found) {
    JsonProperty named = member.getAnnotation(JsonProperty.class);
    if (member.isAnnotationPresent(JsonUnwrapped.class)) {
      of(type).properties.get().forEach(found::putIfAbsent);
    } else {
      found.putIfAbsent(
          named == null || named.value().isEmpty() ? javaName : named.value(), of(type));
    }
  }
}
