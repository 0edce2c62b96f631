package dev.restmapper.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Lookups for callers that act on an absence. A miss that the reload limit refused is no proof of
 * one, so they wait for their turn to read.
 */
final class ProvenLookups {
  private static final Duration LONGEST_WAIT_FOR_A_READ = Duration.ofSeconds(2);

  private ProvenLookups() {}

  /**
   * Runs a lookup of a kind until it hits, or misses with proof.
   *
   * @throws NoMatchException if the absence is proven
   * @throws DiscoveryUnavailableException in an outage, or if its turn is too far off
   */
  static RestMapping run(GroupVersionKind kind, Supplier<RestMapping> lookup) {
    Duration waited = Duration.ZERO;
    while (true) {
      try {
        return lookup.get();
      } catch (NoMatchException miss) {
        Duration untilRead = miss.retryAfter().orElseThrow(() -> miss);
        waited = waited.plus(untilRead);
        if (waited.compareTo(LONGEST_WAIT_FOR_A_READ) > 0) {
          throw new DiscoveryUnavailableException(
              "Cannot tell whether %s is absent: the reload limit allows no read"
                  .formatted(Faults.oneLine(kind.toString())),
              null);
        }
        sleep(untilRead);
      }
    }
  }

  private static void sleep(Duration time) {
    try {
      NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DiscoveryUnavailableException("Interrupted while waiting for API discovery", e);
    }
  }
}
