package dev.restmapper.mapping;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Discovery was read and does not list what was asked for. The message says what is near. */
public abstract class NoMatchException extends KubernetesClientException {
  private static final long serialVersionUID = 1L;

  /** When the next reload is allowed, if one was refused. */
  private final @Nullable Duration retryAfter;

  NoMatchException(String message, @Nullable Duration retryAfter) {
    super(message);
    this.retryAfter = retryAfter;
  }

  /**
   * Tells whether the reload limit kept the mapper from asking the server again.
   *
   * @return the time until the next reload is allowed; empty if the answer is fresh
   */
  public Optional<Duration> retryAfter() {
    return Optional.ofNullable(retryAfter);
  }
}
