package dev.restmapper.internal.discovery;

import dev.restmapper.internal.wire.ReadFailure;
import org.jspecify.annotations.Nullable;

/** A root document that has never been discovery, so the address may not be an API server's. */
final class NoApiFound extends ReadFailure {
  private static final long serialVersionUID = 1L;

  /** The kind of the JSON that came in its place; null for a 404. */
  final @Nullable String kind;

  NoApiFound(String message, @Nullable String kind) {
    super(message);
    this.kind = kind;
  }
}
