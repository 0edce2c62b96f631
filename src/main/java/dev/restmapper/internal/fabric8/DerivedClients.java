package dev.restmapper.internal.fabric8;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.net.URI;
import java.util.Arrays;
import java.util.List;

/** HTTP clients for our own requests, with the auth, TLS, proxy and interceptors of the user's. */
public final class DerivedClients {
  /** The name of the interceptor through which a wrapped client's traffic informs its mapper. */
  public static final String MAPPER_INTERCEPTOR = "restmapper";

  private DerivedClients() {}

  /** A client from withRequestConfig has its impersonation in a tag, not in its config. */
  public static RequestConfig requestConfig(KubernetesClient client) {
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

  /** Whether the HTTP client is the one in this package of fabric8's, such as {@code jetty}. */
  static boolean uses(KubernetesClient client, String packageName) {
    return client.getHttpClient().getClass().getPackageName().endsWith("." + packageName);
  }
}
