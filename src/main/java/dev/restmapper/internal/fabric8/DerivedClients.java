package dev.restmapper.internal.fabric8;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.util.concurrent.Executor;

/**
 * Views of the user's client for our own requests. Never close one: they share its connections, and
 * closing one closes the user's client.
 */
public final class DerivedClients {
  private DerivedClients() {}

  /** fabric8 would retry ten times and ignore {@code Retry-After}; we do our own back-off. */
  public static HttpClient.DerivedClientBuilder withoutRetries(KubernetesClient client) {
    HttpClient http = client.getHttpClient();
    // A client from withRequestConfig has its impersonation in the tag, not in its config.
    RequestConfig tagged =
        http instanceof Interceptor.RequestTags tags ? tags.getTag(RequestConfig.class) : null;
    RequestConfig config = tagged != null ? tagged : client.getConfiguration().getRequestConfig();
    return http.newBuilder()
        .tag(new RequestConfigBuilder(config).withRequestRetryBackoffLimit(0).build());
  }

  /** A stock client for informers: no retries, callbacks on {@code executor}. */
  public static KubernetesClient forInformers(
      KubernetesClient client, Executor executor, Interceptor interceptor) {
    HttpClient.Factory factory =
        new HttpClient.Factory() {
          @Override
          public HttpClient.Builder newBuilder() {
            return (HttpClient.Builder)
                withoutRetries(client)
                    .addOrReplaceInterceptor("restmapper-informer", interceptor)
                    .addOrReplaceInterceptor("restmapper-http-watch", new HttpWatchStart());
          }

          @Override
          public HttpClient.Builder newBuilder(Config config) {
            return newBuilder();
          }
        };
    return new KubernetesClientBuilder()
        .withConfig(withoutStreamingLists(client.getConfiguration()))
        .withKubernetesSerialization(client.getKubernetesSerialization())
        .withTaskExecutor(executor)
        .withHttpClientFactory(factory)
        .build();
  }

  /** With streaming lists an informer says that it is watching before it has caught up. */
  private static Config withoutStreamingLists(Config config) {
    if (!config.isWatchList()) {
      return config;
    }
    Config copy = new ConfigBuilder(config).build();
    copy.setWatchList(false);
    return copy;
  }
}
