package dev.restmapper.mapping;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Discovery was read and does not list what was asked for. The message says what is near. */
public abstract class NoMatchException extends KubernetesClientException {
  private static final long serialVersionUID = 1L;

  /** When the next reload is allowed, if one was refused. */
  private final @Nullable Duration retryAfter;

  /** The message, once it has been written. */
  private @Nullable String message;

  private transient @Nullable Supplier<String> writer;

  NoMatchException(String message, @Nullable Duration retryAfter) {
    super(message);
    this.retryAfter = retryAfter;
  }

  /** Finding what is near takes a scan of every mapping, and most misses are never shown. */
  NoMatchException(Supplier<String> writer) {
    this("", null);
    this.writer = writer;
  }

  @Override
  public synchronized @Nullable String getMessage() {
    if (writer != null) {
      message = writer.get();
      writer = null;
    }
    return message != null ? message : super.getMessage();
  }

  /**
   * Writes the message first.
   *
   * @param out the stream
   * @throws IOException if that fails
   */
  private void writeObject(ObjectOutputStream out) throws IOException {
    message = getMessage();
    out.defaultWriteObject();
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
