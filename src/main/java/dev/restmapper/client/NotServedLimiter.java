package dev.restmapper.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Map;

/**
 * Invalidates a group whose URL turned out not to be served. A type can be listed and give 404 for
 * ever, so each group has a small budget, which a real change in that group restores.
 */
final class NotServedLimiter {
  private static final int BURST = 3;
  private static final long REFILL_NANOS = SECONDS.toNanos(10);

  private final DynamicRestMapper mapper;
  private final Ticker ticker;

  /** A group's budget, which holds for as long as the group has these mappings. */
  private record Budget(List<RestMapping> mappings, TokenBucket tokens) {}

  // Guarded by this.
  private final Map<String, Budget> budgets =
      CacheBuilder.newBuilder().maximumSize(256).<String, Budget>build().asMap();

  NotServedLimiter(DynamicRestMapper mapper, Ticker ticker) {
    this.mapper = mapper;
    this.ticker = ticker;
  }

  synchronized void notServed(String group) {
    List<RestMapping> mappings =
        mapper.current().map(DiscoverySnapshot::mappings).orElse(List.of()).stream()
            .filter(mapping -> mapping.gvk().group().equals(group))
            .toList();
    Budget budget = budgets.get(group);
    if (budget == null || !budget.mappings().equals(mappings)) {
      budget = new Budget(mappings, new TokenBucket(BURST, REFILL_NANOS));
      budgets.put(group, budget);
    }
    if (budget.tokens().tryTake(ticker.read())) {
      mapper.invalidate(group);
    }
  }
}
