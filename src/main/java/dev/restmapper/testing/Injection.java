package dev.restmapper.testing;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/**
 * Fills one test's empty fields, and empties them again: a class or an instance outlives a test.
 */
final class Injection {
  /** The static fields that hold the values of a running test. It is also the lock. */
  private static final Map<Field, Injection> HOLDERS = new HashMap<>();

  private final List<Runnable> undo = new ArrayList<>();

  void fill(Field field, Object test, Object value) {
    synchronized (HOLDERS) {
      if (!HOLDERS.getOrDefault(field, this).equals(this)) {
        throw new ExtensionConfigurationException(
            "Tests that run at the same time each have a mock server, so they cannot share the"
                + " static field "
                + field.getName()
                + ". Make it an instance field");
      }
      if (replace(field, test, null, value)) {
        undo.add(() -> replace(field, test, value, null));
        if (Modifier.isStatic(field.getModifiers())) {
          HOLDERS.put(field, this);
        }
      }
    }
  }

  void undo() {
    synchronized (HOLDERS) {
      undo.forEach(Runnable::run);
      HOLDERS.values().removeIf(this::equals);
    }
  }

  private static boolean replace(
      Field field, Object test, @Nullable Object expected, @Nullable Object value) {
    try {
      field.setAccessible(true);
      boolean replaced = field.get(test) == expected;
      if (replaced) {
        field.set(test, value);
      }
      return replaced;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot inject " + field, e);
    }
  }
}
