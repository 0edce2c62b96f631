package dev.restmapper.internal.refresh;

import static com.google.common.base.Preconditions.checkState;

import dev.restmapper.internal.discovery.Reading;
import dev.restmapper.mapping.DiscoverySnapshot;

/**
 * The reloader's state as lookups see it, without its lock.
 *
 * @param reads how many reads have ended
 * @param loaded whether any of them was good
 * @param closed whether the mapper has been closed
 */
public record View(Reading reading, Staleness stale, long reads, boolean loaded, boolean closed) {
  public DiscoverySnapshot snapshot() {
    return reading.catalog().snapshot();
  }

  /** Returns this view. */
  public View checkOpen() {
    checkState(!closed, "The mapper is closed");
    return this;
  }

  /** Whether the snapshot can be handed out as a whole. */
  public boolean isSettled() {
    return loaded && !closed && stale.isEmpty();
  }
}
