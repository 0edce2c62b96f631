package dev.restmapper.internal.wire;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A request that gave no usable document. The message is safe to log. */
public class ReadFailure extends KubernetesClientException {
  private static final long serialVersionUID = 1L;

  private final Duration retryAfter;

  public ReadFailure(String message) {
    this(message, (Throwable) null);
  }

  public ReadFailure(String message, @Nullable Throwable cause) {
    super(message, cause);
    retryAfter = Duration.ZERO;
  }

  public ReadFailure(String message, Reply reply) {
    // Callers read a 404 anywhere in a chain of causes as "the object is gone".
    super(message, reply.code == 404 ? -1 : reply.code, null);
    retryAfter = reply.retryAfter;
  }

  /** Whether it is a 429 or a timeout, which more requests would only make worse. */
  public boolean isOverload() {
    return getCode() == 429 || getCause() instanceof TimeoutException;
  }

  /** How long the server asked us to stay away, if this error is its reply. */
  public static Duration retryAfterOf(@Nullable Throwable error) {
    return error instanceof ReadFailure failure ? failure.retryAfter : Duration.ZERO;
  }
}
