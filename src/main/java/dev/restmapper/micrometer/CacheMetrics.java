package dev.restmapper.micrometer;

import static dev.restmapper.micrometer.Meters.vacate;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Ascii;
import dev.restmapper.cache.CacheState;
import dev.restmapper.cache.CacheStatus;
import dev.restmapper.cache.DynamicResourceCache;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;

/**
 * Publishes a cache's {@link CacheStatus}es as meters named {@code restmapper.cache.*}. They are
 * read when the registry is scraped, so they send no request, and neither start a kind nor keep one
 * in use. No meter is tagged with a kind, because a cluster may have thousands. They take the place
 * of any that an earlier cache has under the same tags.
 */
public final class CacheMetrics implements MeterBinder {
  private final DynamicResourceCache cache;
  private final Tags tags;

  /**
   * Creates the binder.
   *
   * @param cache the cache to observe
   * @param tags tags for every meter, to tell several caches apart
   */
  public CacheMetrics(DynamicResourceCache cache, Tag... tags) {
    this.cache = requireNonNull(cache, "cache");
    this.tags = Tags.of(tags);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    for (CacheState state : CacheState.values()) {
      if (state != CacheState.UNWATCHED) {
        Tags ofState = tags.and("state", Ascii.toLowerCase(state.name()));
        Gauge.builder(
                vacate(registry, "cache.kinds", ofState),
                cache,
                c -> (double) statuses(c).filter(status -> status.state() == state).count())
            .description("Kinds that the cache holds, by their state")
            .tags(ofState)
            .register(registry);
      }
    }
    Gauge.builder(
            vacate(registry, "cache.objects", tags),
            cache,
            c -> statuses(c).mapToDouble(CacheStatus::objectCount).sum())
        .description("Objects that the cache holds")
        .tags(tags)
        .register(registry);
    Gauge.builder(vacate(registry, "cache.backlog", tags), cache, c -> (double) c.backlog())
        .description("Events that are queued for handlers and listeners")
        .tags(tags)
        .register(registry);
    TimeGauge.builder(
            vacate(registry, "cache.staleness", tags), cache, MILLISECONDS, CacheMetrics::staleness)
        .description("The longest time since a kind that is stalled or syncing was up to date")
        .tags(tags)
        .register(registry);
  }

  private static Stream<CacheStatus> statuses(DynamicResourceCache cache) {
    return cache.statuses().values().stream();
  }

  private static double staleness(DynamicResourceCache cache) {
    return statuses(cache)
        .filter(
            status -> status.state() == CacheState.STALLED || status.state() == CacheState.SYNCING)
        .flatMap(status -> status.lastSynced().stream())
        .mapToDouble(synced -> (double) Duration.between(synced, Instant.now()).toMillis())
        .max()
        .orElse(0);
  }
}
