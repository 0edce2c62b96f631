package dev.restmapper.spring;

import dev.restmapper.DynamicRestMapper;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives {@link MapperHealth} to the health API of Spring Boot 4. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
final class Boot4Health {
  @Bean
  @ConditionalOnEnabledHealthIndicator("restmapper")
  @Nullable HealthIndicator restmapperHealthIndicator(ConfigurableListableBeanFactory beans) {
    return ProvidedMapper.in(beans).map(Boot4Health::indicator).orElse(null);
  }

  private static HealthIndicator indicator(DynamicRestMapper mapper) {
    return () -> {
      MapperHealth health = MapperHealth.of(mapper);
      return Health.status(health.status()).withDetails(health.details()).build();
    };
  }
}
