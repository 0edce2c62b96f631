package dev.restmapper.quarkus.runtime;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.MapperStatus;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;
import org.jspecify.annotations.Nullable;

/** A readiness check that is up from the first good read on, as hits outlast an outage. */
@Singleton
class MapperHealth {
  /** SmallRye Health leaves out a check that is null. */
  @Produces
  @Readiness
  @Nullable HealthCheck check(ClientBeans beans) {
    return beans.providedMapper().map(Check::new).orElse(null);
  }

  private record Check(DynamicRestMapper mapper) implements HealthCheck {
    @Override
    public HealthCheckResponse call() {
      MapperStatus status = mapper.status();
      HealthCheckResponseBuilder response =
          HealthCheckResponse.named("restmapper")
              .status(status.lastRead().isPresent())
              .withData("mappings", status.mappingCount())
              .withData("watch", status.watchState().name());
      status.lastError().ifPresent(error -> response.withData("lastError", error.toString()));
      return response.build();
    }
  }
}
