package dev.restmapper.internal.discovery;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A request that gave no usable document. The message is safe to log. */
final class ReadFailure extends KubernetesClientException {
  private static final long serialVersionUID = 1L;

  final Duration retryAfter;

  ReadFailure(String message) {
    this(message, (Throwable) null);
  }

  ReadFailure(String message, @Nullable Throwable cause) {
    super(message, cause);
    retryAfter = Duration.ZERO;
  }

  ReadFailure(String message, Reply reply) {
    // Callers read a 404 anywhere in a chain of causes as "the object is gone".
    super(message, reply.code == 404 ? -1 : reply.code, null);
    retryAfter = reply.retryAfter;
  }
}
