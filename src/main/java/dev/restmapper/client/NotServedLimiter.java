package dev.restmapper.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.MappingChange;
import dev.restmapper.Registration;
import dev.restmapper.internal.concurrent.TokenBucket;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Invalidates a group whose URL turned out not to be served. A type can be listed and give 404 for
 * ever, so each group has a small budget, which a real change in that group restores.
 */
final class NotServedLimiter {
  private static final int BURST = 3;
  private static final long REFILL_NANOS = SECONDS.toNanos(10);

  private final DynamicRestMapper mapper;
  private final Ticker ticker;

  // Guarded by this.
  private final Map<String, TokenBucket> budgets =
      CacheBuilder.newBuilder().maximumSize(256).<String, TokenBucket>build().asMap();
  private @Nullable Registration changes;

  NotServedLimiter(DynamicRestMapper mapper, Ticker ticker) {
    this.mapper = mapper;
    this.ticker = ticker;
  }

  synchronized void notServed(String group) {
    if (budgets
        .computeIfAbsent(group, key -> new TokenBucket(BURST, REFILL_NANOS))
        .tryTake(ticker.read())) {
      mapper.invalidate(group);
    }
    if (changes == null) {
      try {
        changes = mapper.subscribe(this::restoreBudgets);
      } catch (IllegalStateException mapperClosed) {
        // There is nothing left to heal.
      }
    }
  }

  private synchronized void restoreBudgets(MappingChange change) {
    if (!change.before().mappings().isEmpty()) {
      Iterables.concat(change.added(), change.removed(), change.changed())
          .forEach(mapping -> budgets.remove(mapping.gvk().group()));
    }
  }

  synchronized void close() {
    if (changes != null) {
      changes.close();
    }
  }
}
