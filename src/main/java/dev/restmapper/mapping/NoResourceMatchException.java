package dev.restmapper.mapping;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** No resource has that name. */
public final class NoResourceMatchException extends NoMatchException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates the error.
   *
   * @param message what was asked for, and what is near
   * @param retryAfter the time until the next reload, or null if none was refused
   */
  public NoResourceMatchException(String message, @Nullable Duration retryAfter) {
    super(message, retryAfter);
  }

  NoResourceMatchException(Supplier<String> message) {
    super(message);
  }
}
