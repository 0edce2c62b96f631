package dev.restmapper.internal.fabric8;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** HTTP clients for our own requests, with the auth, TLS, proxy and interceptors of the user's. */
public final class DerivedClients {
  private DerivedClients() {}

  /** A client from withRequestConfig has its impersonation in a tag, not in its config. */
  static RequestConfig requestConfig(KubernetesClient client) {
    RequestConfig tagged =
        client.getHttpClient() instanceof Interceptor.RequestTags tags
            ? tags.getTag(RequestConfig.class)
            : null;
    return tagged != null ? tagged : client.getConfiguration().getRequestConfig();
  }

  /** A value that is equal for clients which impersonate the same user, or none. */
  public static List<?> impersonation(KubernetesClient client) {
    RequestConfig config = requestConfig(client);
    return Arrays.asList(
        config.getImpersonateUsername(), Arrays.toString(config.getImpersonateGroups()));
  }

  /**
   * fabric8 would retry ten times; we do our own back-off. Derive one for each request, because
   * users may change impersonation on a live config. Never close it: that closes {@code http}.
   */
  static HttpClient withoutRetries(KubernetesClient client, HttpClient http) {
    return http.newBuilder()
        .tag(
            new RequestConfigBuilder(requestConfig(client)).withRequestRetryBackoffLimit(0).build())
        .build();
  }

  /** The query is added apart, because fabric8's join would decode it. */
  static URI uri(KubernetesClient client, String path, String query) {
    String url = URLUtils.join(client.getMasterUrl().toString(), path);
    return URI.create(query.isEmpty() ? url : url + (url.contains("?") ? "&" : "?") + query);
  }

  /** OkHttp applies a request's timeout to the whole reply, and the others only to its headers. */
  static boolean timeoutCoversTheBody(KubernetesClient client) {
    return client.getHttpClient().getClass().getName().contains(".okhttp.");
  }

  static boolean usesJdkClient(KubernetesClient client) {
    return client.getHttpClient().getClass().getName().contains(".jdkhttp.");
  }

  /**
   * The JDK's client puts all requests on one HTTP/2 connection, and fails any request once the
   * server's 100 streams are taken. For that client alone, this returns a copy that has HTTP/1.1
   * connections of its own. The caller closes it.
   */
  static Optional<HttpClient> apartIfStreamsAreScarce(KubernetesClient client) {
    return usesJdkClient(client)
            && client.getHttpClient().newBuilder()
                instanceof StandardHttpClientBuilder<?, ?, ?> derived
        ? Optional.of(derived.copy(null).preferHttp11().build())
        : Optional.empty();
  }
}
