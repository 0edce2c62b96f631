package dev.restmapper.josdk;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import java.util.IdentityHashMap;

/** Finds the mapper that goes with an operator's client. */
final class OperatorMappers {
  /** For operators on a stock client. Each mapper's threads end when its client closes. */
  private static final IdentityHashMap<HttpClient, DynamicRestMapper> SHARED =
      new IdentityHashMap<>();

  private OperatorMappers() {}

  static DynamicRestMapper of(KubernetesClient client) {
    try {
      // The client may be a framework's proxy for a wrapped one.
      return client.adapt(MappedKubernetesClient.class).mapper();
    } catch (IllegalStateException notWrapped) {
      synchronized (SHARED) {
        SHARED.keySet().removeIf(HttpClient::isClosed);
        return SHARED.computeIfAbsent(
            client.getHttpClient(), http -> DynamicRestMapper.create(client));
      }
    }
  }
}
