package dev.restmapper.apply;

import io.fabric8.kubernetes.client.KubernetesClientException;

/** Says that an item of a set has failed. The message names the first few. */
public final class ApplyException extends KubernetesClientException {
  private static final long serialVersionUID = 1L;

  /** Every item, also those that have not failed. */
  @SuppressWarnings("serial") // fabric8's exceptions hold a Status, and are not serialized either.
  private final ApplyResult result;

  ApplyException(String message, ApplyResult result) {
    super(message);
    this.result = result;
  }

  /** {@return what happened to every item, also to those that did not fail} */
  public ApplyResult result() {
    return result;
  }
}
