package dev.restmapper.spring;

import dev.restmapper.micrometer.RestMapperMetrics;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Publishes the mapper's meters where the application has Micrometer. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterBinder.class)
final class MapperMeters {
  @Bean
  @Nullable RestMapperMetrics restMapperMetrics(ConfigurableListableBeanFactory beans) {
    return ProvidedMapper.in(beans).map(RestMapperMetrics::new).orElse(null);
  }
}
