package dev.restmapper.apply;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientTimeoutException;
import java.time.Duration;
import java.util.Collection;

/** fabric8's exception for a wait that has timed out, with a message that says why. */
final class NotReadyInTime extends KubernetesClientTimeoutException {
  private static final long serialVersionUID = 1L;

  private final String message;

  NotReadyInTime(String message, Collection<Stored> unready, Duration timeout) {
    super(
        unready.stream().<HasMetadata>map(Stored::toResource).toList(),
        timeout.toMillis(),
        MILLISECONDS);
    this.message = message;
  }

  @Override
  public String getMessage() {
    return message;
  }
}
