package dev.restmapper.internal.refresh;

import static com.google.common.base.Preconditions.checkState;

import dev.restmapper.internal.discovery.Reading;
import dev.restmapper.mapping.DiscoverySnapshot;

/**
 * What lookups can see of the reloader without its lock.
 *
 * @param loaded whether any read has been good
 * @param closed whether the mapper has been closed
 */
public record Published(Reading reading, StaleGroups stale, boolean loaded, boolean closed) {
  public DiscoverySnapshot snapshot() {
    return reading.catalog().snapshot();
  }

  /** Returns this, unless the mapper is closed. */
  public Published checkOpen() {
    checkState(!closed, "The mapper is closed");
    return this;
  }
}
