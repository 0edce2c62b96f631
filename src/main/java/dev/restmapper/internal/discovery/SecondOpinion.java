package dev.restmapper.internal.discovery;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupVersionResource;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where {@code /readyz} keeps failing, tells which reads to believe. A starting server's discovery
 * is complete within a second or so, so what two reads some seconds apart both lack is absent.
 */
final class SecondOpinion {
  private static final long APART_NANOS = SECONDS.toNanos(5);

  private final Ticker ticker;
  private final Map<GroupVersionResource, Long> missingSince = new HashMap<>();
  private @Nullable DiscoverySnapshot first;
  private long since;

  SecondOpinion(Ticker ticker) {
    this.ticker = ticker;
  }

  /**
   * Takes in a read, and returns whether all of it can be believed.
   *
   * @param missing what it would remove
   * @param everProven if false there is nothing complete to compare with, so it must not have grown
   */
  boolean confirms(DiscoverySnapshot read, Set<GroupVersionResource> missing, boolean everProven) {
    long now = ticker.read();
    if (first == null || (!everProven && !first.mappings().equals(read.mappings()))) {
      first = read;
      since = now;
    }
    missingSince.keySet().retainAll(missing);
    missing.forEach(resource -> missingSince.putIfAbsent(resource, now));
    return now - since >= APART_NANOS && confirmedRemovals().size() == missing.size();
  }

  Set<GroupVersionResource> confirmedRemovals() {
    long now = ticker.read();
    return Set.copyOf(Maps.filterValues(missingSince, time -> now - time >= APART_NANOS).keySet());
  }

  void clear() {
    first = null;
    missingSince.clear();
  }
}
