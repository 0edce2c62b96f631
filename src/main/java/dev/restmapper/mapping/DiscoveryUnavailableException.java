package dev.restmapper.mapping;

import io.fabric8.kubernetes.client.KubernetesClientException;
import org.jspecify.annotations.Nullable;

/**
 * The answer is not known: the server, or the group version that could hold it, could not be read.
 * Try again later, and do not treat the kind as absent.
 */
public final class DiscoveryUnavailableException extends KubernetesClientException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates the error.
   *
   * @param message what could not be read
   * @param cause why, if that is known
   */
  public DiscoveryUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
