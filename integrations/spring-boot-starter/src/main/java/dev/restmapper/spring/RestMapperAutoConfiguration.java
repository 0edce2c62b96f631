package dev.restmapper.spring;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;

/**
 * Provides a {@link MappedKubernetesClient} and its {@link DynamicRestMapper}. It is public so that
 * an application can exclude it, or order its own auto-configuration around it.
 *
 * <p>It comes before Spring Cloud, which then makes no client but still makes its {@code Config}.
 */
@AutoConfiguration(
    beforeName = "org.springframework.cloud.kubernetes.fabric8.Fabric8AutoConfiguration")
@EnableConfigurationProperties(RestMapperProperties.class)
@Import({MapperMeters.class, Boot3Health.class, Boot4Health.class})
public final class RestMapperAutoConfiguration {
  RestMapperAutoConfiguration() {}

  /** It is primary because Spring Cloud keeps the client that it imported configuration with. */
  @Bean(ProvidedMapper.CLIENT)
  @Primary
  @Lazy(false)
  @Conditional({Enabled.class, NoClientOfItsOwn.class})
  MappedKubernetesClient mappedKubernetesClient(
      BeanFactory beans, RestMapperProperties properties) {
    return MappedKubernetesClient.wrap(newClient(beans), properties::applyTo);
  }

  @Bean
  @Conditional(Enabled.Not.class)
  @ConditionalOnMissingBean
  KubernetesClient stockKubernetesClient(BeanFactory beans) {
    return newClient(beans);
  }

  /**
   * It is on whichever client is injected, so the two never talk to different clusters. It is lazy,
   * so an application's own client is left alone unless the application asks for a mapper.
   */
  @Bean
  @Lazy
  @Conditional(Enabled.class)
  @ConditionalOnMissingBean
  DynamicRestMapper restMapper(KubernetesClient client, RestMapperProperties properties) {
    return client instanceof MappedKubernetesClient wrapped
        ? wrapped.mapper()
        : MappedKubernetesClient.wrap(client, properties::applyTo).mapper();
  }

  private static KubernetesClient newClient(BeanFactory beans) {
    KubernetesClientBuilder builder = new KubernetesClientBuilder();
    beans.getBeanProvider(Config.class).ifAvailable(builder::withConfig);
    beans.getBeanProvider(HttpClient.Factory.class).ifAvailable(builder::withHttpClientFactory);
    beans
        .getBeanProvider(KubernetesSerialization.class)
        .ifAvailable(builder::withKubernetesSerialization);
    return builder.build();
  }
}
