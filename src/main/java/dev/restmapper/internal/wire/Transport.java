package dev.restmapper.internal.wire;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends discovery's GET requests. */
public interface Transport {
  /**
   * Sends one request, with no retries. The future fails if no whole reply comes in time, and
   * cancelling it drops the request.
   */
  CompletableFuture<Reply> get(String path, String accept, @Nullable String etag);

  /** Whether the client underneath has been closed. */
  boolean isClosed();

  /** Blanks out any credential that a server has echoed into {@code text}. */
  default String redact(String text) {
    return text;
  }
}
