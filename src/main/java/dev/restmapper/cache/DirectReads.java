package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.internal.watch.Probes;
import dev.restmapper.internal.wire.NotFoundBodies;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one object from the server, and does not take an outdated mapping for a missing object. */
final class DirectReads {
  private static final Pattern NAME = Pattern.compile("(?!\\.\\.?$)[\\w.:@+=~-]+");

  private final KubernetesClient client;
  private final DynamicRestMapper mapper;
  private final Reads reads;
  private final Ticker ticker;

  /** A type can be listed and give 404 for ever. */
  private final TokenBucket invalidations = new TokenBucket(3, SECONDS.toNanos(10));

  DirectReads(KubernetesClient client, DynamicRestMapper mapper, Reads reads, Ticker ticker) {
    this.client = client;
    this.mapper = mapper;
    this.reads = reads;
    this.ticker = ticker;
  }

  Optional<GenericKubernetesResource> get(GroupKind kind, @Nullable String namespace, String name) {
    checkArgument(
        NAME.matcher(name).matches(),
        "The name is empty, or has characters that cannot stand in a URL");
    RestMapping mapping = reads.lookUpOne(kind, namespace);
    HttpResponse<String> response = send(mapping, namespace, name);
    KubernetesSerialization serialization = client.getKubernetesSerialization();
    if (response.isSuccessful()) {
      return Optional.of(serialization.unmarshal(response.body(), GenericKubernetesResource.class));
    }
    if (response.code() != 404) {
      throw new KubernetesClientException(
          "Cannot get " + mapping.gvr() + " " + name + ": HTTP " + response.code(),
          response.code(),
          null);
    }
    if (!NotFoundBodies.meansNotServed(nullToEmpty(response.body()), serialization)) {
      return Optional.empty();
    }
    if (mayInvalidate()) {
      mapper.invalidate(kind.group());
    }
    if (reads.lookUpOne(kind, namespace).equals(mapping)) {
      throw new CacheUnavailableException(
          kind, CacheState.STALLED, mapping.gvr() + " is listed, but not served");
    }
    return get(kind, namespace, name);
  }

  /** fabric8's own get hides the body of a 404, which tells the two meanings apart. */
  private HttpResponse<String> send(RestMapping mapping, @Nullable String namespace, String name) {
    String url =
        URLUtils.join(
            client.getMasterUrl().toString(),
            mapping.gvk().group().isEmpty() ? "api" : "apis",
            mapping.gvk().apiVersion(),
            (namespace == null ? "" : "namespaces/" + namespace + "/") + mapping.gvr().resource(),
            name);
    HttpClient http = client.getHttpClient();
    HttpRequest request =
        http.newHttpRequestBuilder()
            .uri(url)
            .timeout(client.getConfiguration().getRequestTimeout(), MILLISECONDS)
            .build();
    try {
      return http.sendAsync(request, String.class).get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KubernetesClientException(
          "Interrupted while getting " + mapping.gvr() + " " + name, e);
    } catch (ExecutionException e) {
      throw new KubernetesClientException(
          "Cannot get " + mapping.gvr() + " " + name + ": " + Probes.describe(e), e);
    }
  }

  private synchronized boolean mayInvalidate() {
    return invalidations.tryTake(ticker.read());
  }
}
