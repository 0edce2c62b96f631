package dev.restmapper;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.internal.concurrent.BoundedMap;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Map;

/**
 * Limits the reads that follow a 404 for a type that is not served. A type can be listed and give
 * 404 for ever, so each group has a small budget, which a real change in that group restores.
 */
final class NotServedLimiter {
  private static final int BURST = 3;
  private static final long REFILL_NANOS = SECONDS.toNanos(10);

  /** A group's budget, which holds for as long as the group has these mappings. */
  private record Budget(List<RestMapping> mappings, TokenBucket tokens) {}

  private final Scheduler clock;

  @GuardedBy("this")
  private final Map<String, Budget> budgets = new BoundedMap<>(256);

  NotServedLimiter(Scheduler clock) {
    this.clock = clock;
  }

  synchronized boolean allowsRead(String group, DiscoverySnapshot snapshot) {
    List<RestMapping> mappings =
        snapshot.mappings().stream().filter(m -> m.gvk().group().equals(group)).toList();
    Budget budget = budgets.get(group);
    if (budget == null || !budget.mappings().equals(mappings)) {
      budget = new Budget(mappings, new TokenBucket(BURST, REFILL_NANOS));
      budgets.put(group, budget);
    }
    return budget.tokens().tryTake(clock.nanoTime());
  }
}
