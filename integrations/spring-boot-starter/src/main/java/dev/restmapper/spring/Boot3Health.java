package dev.restmapper.spring;

import dev.restmapper.DynamicRestMapper;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives {@link MapperHealth} to the health API of Spring Boot 3. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
final class Boot3Health {
  @Bean
  @ConditionalOnEnabledHealthIndicator("restmapper")
  @Nullable HealthIndicator restmapperHealthIndicator(ConfigurableListableBeanFactory beans) {
    return ProvidedMapper.in(beans).map(Boot3Health::indicator).orElse(null);
  }

  private static HealthIndicator indicator(DynamicRestMapper mapper) {
    return () -> {
      MapperHealth health = MapperHealth.of(mapper);
      return Health.status(health.status()).withDetails(health.details()).build();
    };
  }
}
