package dev.restmapper.spring;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.springframework.beans.factory.BeanFactory;

/** Builds a fabric8 client from the parts that the application has beans for. */
final class StockClient {
  private StockClient() {}

  static KubernetesClient from(BeanFactory beans) {
    KubernetesClientBuilder builder = new KubernetesClientBuilder();
    beans.getBeanProvider(Config.class).ifAvailable(builder::withConfig);
    beans.getBeanProvider(HttpClient.Factory.class).ifAvailable(builder::withHttpClientFactory);
    beans
        .getBeanProvider(KubernetesSerialization.class)
        .ifAvailable(builder::withKubernetesSerialization);
    return builder.build();
  }
}
