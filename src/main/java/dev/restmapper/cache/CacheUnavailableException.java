package dev.restmapper.cache;

import dev.restmapper.mapping.GroupKind;
import io.fabric8.kubernetes.client.KubernetesClientException;

/** The cache cannot give a complete answer. The objects may well exist. */
public final class CacheUnavailableException extends KubernetesClientException {
  private static final long serialVersionUID = 1L;

  /** The state of the scope that was asked for. */
  private final CacheState state;

  CacheUnavailableException(GroupKind kind, CacheState state, String reason) {
    super("The cache cannot answer for " + kind + " (" + state + "): " + reason);
    this.state = state;
  }

  /** {@return the state of the scope that was asked for} */
  public CacheState state() {
    return state;
  }
}
