package dev.restmapper.spring;

import io.fabric8.kubernetes.client.KubernetesClient;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.Ordered;

/**
 * Lets an application start with the starter turned off, if nothing else gives it a client. It
 * comes last, so beside any other source of a client the starter then adds no bean.
 */
@AutoConfiguration
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@Conditional(Enabled.Not.class)
@ConditionalOnMissingBean(KubernetesClient.class)
final class StockClientAutoConfiguration {
  @Bean
  KubernetesClient stockKubernetesClient(BeanFactory beans) {
    return StockClient.from(beans);
  }
}
