package dev.restmapper.micrometer;

import static dev.restmapper.micrometer.Meters.vacate;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Ascii;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.MapperStatus;
import dev.restmapper.WatchState;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.time.Instant;
import java.util.function.ToDoubleFunction;

/**
 * Publishes a mapper's {@link MapperStatus} as meters named {@code restmapper.*}. They are read
 * when the registry is scraped, so they send no request and add nothing to a lookup. They take the
 * place of any that an earlier mapper has under the same tags.
 */
public final class RestMapperMetrics implements MeterBinder {
  private final DynamicRestMapper mapper;
  private final Tags tags;

  /**
   * Creates the binder.
   *
   * @param mapper the mapper to observe
   * @param tags tags for every meter, to tell several mappers apart
   */
  public RestMapperMetrics(DynamicRestMapper mapper, Tag... tags) {
    this.mapper = requireNonNull(mapper, "mapper");
    this.tags = Tags.of(tags);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    counter(
        registry,
        "misses",
        "Lookups that the snapshot could not answer",
        tags,
        MapperStatus::misses);
    counter(
        registry,
        "misses.throttled",
        "Misses for which the limit refused a reload",
        tags,
        MapperStatus::throttledMisses);
    for (String cause : mapper.status().reloads().keySet()) {
      ToDoubleFunction<MapperStatus> failed =
          status -> status.failedReloads().getOrDefault(cause, 0L);
      counter(
          registry,
          "reloads",
          "Reads of discovery",
          tags.and("cause", cause, "outcome", "failure"),
          failed);
      counter(
          registry,
          "reloads",
          "Reads of discovery",
          tags.and("cause", cause, "outcome", "success"),
          status -> status.reloads().getOrDefault(cause, 0L) - failed.applyAsDouble(status));
    }
    FunctionTimer.builder(
            vacate(registry, "reload.time", tags),
            mapper,
            m -> m.status().reloads().values().stream().mapToLong(Long::longValue).sum(),
            m -> (double) m.status().reloadTime().toNanos(),
            NANOSECONDS)
        .description("Time spent reading discovery")
        .tags(tags)
        .register(registry);
    Instant bound = Instant.now();
    TimeGauge.builder(
            vacate(registry, "snapshot.age", tags),
            mapper,
            MILLISECONDS,
            m ->
                (double)
                    Duration.between(m.status().lastRead().orElse(bound), Instant.now()).toMillis())
        .description("Time since the last good read, or since binding if there was none")
        .tags(tags)
        .register(registry);
    gauge(
        registry,
        "snapshot.mappings",
        "Mappings in the snapshot",
        tags,
        MapperStatus::mappingCount);
    gauge(
        registry,
        "snapshot.unavailable",
        "Group versions that could not be read",
        tags,
        status -> status.unavailableGroupVersions().size());
    for (WatchState state : WatchState.values()) {
      gauge(
          registry,
          "watch.state",
          "1 for the state that the CRD watch is in",
          tags.and("state", Ascii.toLowerCase(state.name())),
          status -> status.watchState() == state ? 1 : 0);
    }
  }

  private void counter(
      MeterRegistry registry,
      String name,
      String description,
      Tags withTags,
      ToDoubleFunction<MapperStatus> value) {
    FunctionCounter.builder(
            vacate(registry, name, withTags), mapper, m -> value.applyAsDouble(m.status()))
        .description(description)
        .tags(withTags)
        .register(registry);
  }

  private void gauge(
      MeterRegistry registry,
      String name,
      String description,
      Tags withTags,
      ToDoubleFunction<MapperStatus> value) {
    Gauge.builder(vacate(registry, name, withTags), mapper, m -> value.applyAsDouble(m.status()))
        .description(description)
        .tags(withTags)
        .register(registry);
  }
}
