package dev.restmapper.quarkus.runtime;

import dev.restmapper.micrometer.RestMapperMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/**
 * Publishes the mapper's meters. It is no {@code MeterBinder}, because Quarkus binds those before
 * Vert.x is there, which the client needs.
 */
@Singleton
class MapperMeters {
  void bind(@Observes StartupEvent start, ClientBeans beans, MeterRegistry registry) {
    beans.providedMapper().ifPresent(mapper -> new RestMapperMetrics(mapper).bindTo(registry));
  }
}
