package dev.restmapper.spring;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;

/**
 * Provides a {@link MappedKubernetesClient} and its {@link DynamicRestMapper}. It is public so that
 * an application can exclude it, or order its own auto-configuration around it.
 *
 * <p>It comes after Java Operator SDK's starter, whose client it wraps, and before Spring Cloud,
 * which then makes no client but still makes its {@code Config}.
 */
@AutoConfiguration(
    afterName = OperatorClientWrapper.SDK_STARTER,
    beforeName = "org.springframework.cloud.kubernetes.fabric8.Fabric8AutoConfiguration")
@Conditional(Enabled.class)
@EnableConfigurationProperties(RestMapperProperties.class)
@Import({MapperMeters.class, Boot3Health.class, Boot4Health.class})
public final class RestMapperAutoConfiguration {
  RestMapperAutoConfiguration() {}

  /** It is primary because Spring Cloud keeps the client that it imported configuration with. */
  @Bean(ProvidedMapper.CLIENT)
  @Primary
  @Lazy(false)
  @Conditional(NoClientOfItsOwn.class)
  MappedKubernetesClient mappedKubernetesClient(
      BeanFactory beans, RestMapperProperties properties) {
    return MappedKubernetesClient.wrap(StockClient.from(beans), properties::applyTo);
  }

  @Bean
  @ConditionalOnBean(type = OperatorClientWrapper.SDK_STARTER)
  static OperatorClientWrapper restMapperOperatorClientWrapper(
      ConfigurableListableBeanFactory beans, Environment environment) {
    return new OperatorClientWrapper(beans, environment);
  }

  /**
   * It is on whichever client is injected, so the two never talk to different clusters. It is lazy,
   * so an application's own client is left alone unless the application asks for a mapper.
   */
  @Bean
  @Lazy
  @ConditionalOnMissingBean
  DynamicRestMapper restMapper(KubernetesClient client, RestMapperProperties properties) {
    return client instanceof MappedKubernetesClient wrapped
        ? wrapped.mapper()
        : MappedKubernetesClient.wrap(client, properties::applyTo).mapper();
  }
}
