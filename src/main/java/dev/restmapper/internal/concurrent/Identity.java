package dev.restmapper.internal.concurrent;

import org.jspecify.annotations.Nullable;

/** Comparison by identity, where {@code equals} would walk thousands of mappings. */
public final class Identity {
  private Identity() {}

  public static boolean same(@Nullable Object a, @Nullable Object b) {
    return a == b;
  }
}
