package dev.restmapper.mapping;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The kind is not served. */
public final class NoKindMatchException extends NoMatchException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates the error.
   *
   * @param message what was asked for, and what is near
   * @param retryAfter the time until the next reload, or null if none was refused
   */
  public NoKindMatchException(String message, @Nullable Duration retryAfter) {
    super(message, retryAfter);
  }

  NoKindMatchException(Supplier<String> message) {
    super(message);
  }
}
