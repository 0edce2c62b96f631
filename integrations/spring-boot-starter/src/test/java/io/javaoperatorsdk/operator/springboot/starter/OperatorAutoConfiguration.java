package io.javaoperatorsdk.operator.springboot.starter;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.openshift.client.OpenShiftClient;
import io.javaoperatorsdk.operator.Operator;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * A stand-in for the class of this name in Java Operator SDK's Spring starter, which this build
 * does not depend on. Its three beans have the names, types and conditions of the real ones, and
 * like the real class it declares no order.
 */
@Configuration
public class OperatorAutoConfiguration {
  @Bean
  @ConditionalOnMissingBean
  Config getClientConfiguration(@Value("${javaoperatorsdk.client.master-url}") String url) {
    return new ConfigBuilder(Config.empty()).withMasterUrl(url).withNamespace("of-the-sdk").build();
  }

  @Bean
  @ConditionalOnMissingBean
  KubernetesClient kubernetesClient(
      Config config,
      ObjectProvider<ObjectMapper> json,
      @Value("${javaoperatorsdk.client.openshift:false}") boolean openShift) {
    KubernetesSerialization serialization =
        new KubernetesSerialization(json.getIfAvailable(ObjectMapper::new), true);
    KubernetesClient plain =
        new KubernetesClientBuilder()
            .withConfig(config)
            .withKubernetesSerialization(serialization)
            .build();
    return openShift ? plain.adapt(OpenShiftClient.class) : plain;
  }

  @Bean(destroyMethod = "stop")
  @ConditionalOnMissingBean
  Operator operator(KubernetesClient kubernetesClient) {
    return new Operator(options -> options.withKubernetesClient(kubernetesClient));
  }
}
