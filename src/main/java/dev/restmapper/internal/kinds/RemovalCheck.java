package dev.restmapper.internal.kinds;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.RestMapping;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks a kind's removal against the objects of it that a cache or an informer holds. A server
 * that is cut off from etcd can fool a mapper that may not read CRDs. But a real deletion removes
 * the kind's objects first, and a watch sees each of them go. Not thread-safe.
 */
public final class RemovalCheck {
  /** A watcher that has missed the deletes keeps its objects for ever, and its watch stays down. */
  private static final long TIMEOUT_NANOS = MINUTES.toNanos(2);

  /** What the holders of a kind's objects can tell. */
  public enum Held {
    NONE,
    WATCHED,
    UNWATCHED
  }

  private final BiPredicate<RestMapping, Boolean> isDeletionConfirmed;
  private final LongSupplier nanoTime;

  /** The mapping that the held objects belong to, until its removal is accepted. */
  private @Nullable RestMapping served;

  /** When the kind was first found absent, or last had a live watch since. */
  private @Nullable Long lastSignOfLife;

  public RemovalCheck(
      BiPredicate<RestMapping, Boolean> isDeletionConfirmed, LongSupplier nanoTime) {
    this.isDeletionConfirmed = isDeletionConfirmed;
    this.nanoTime = nanoTime;
  }

  public void served(RestMapping mapping) {
    served = mapping;
    lastSignOfLife = null;
  }

  /** Accepts that the kind is absent, or throws {@link DiscoveryUnavailableException}. */
  public void absent(Held held) {
    if (served != null
        && held != Held.NONE
        && !isDeletionConfirmed.test(served, held == Held.WATCHED)) {
      long now = nanoTime.getAsLong();
      if (lastSignOfLife == null || held == Held.WATCHED) {
        lastSignOfLife = now;
      }
      if (now - lastSignOfLife < TIMEOUT_NANOS) {
        throw new DiscoveryUnavailableException(
            "Cannot tell whether %s is served: discovery lacks it, but its objects have not gone"
                .formatted(served.gvk()),
            null);
      }
    }
    served = null;
  }
}
