package dev.restmapper.client;

import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.NoKindMatchException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says where a write or a delete of a list stopped. The error keeps its type, code and status. It
 * takes its name and namespace from a request, so this also intercepts the list's requests.
 */
final class ListProgress implements Interceptor {
  private final Manifest manifest;
  private final String verb;
  private final String done;
  private int count;
  private volatile @Nullable HttpRequest lastRequest;

  /** Takes the words for the message, such as "write" and "written". */
  ListProgress(Manifest manifest, String verb, String done) {
    this.manifest = manifest;
    this.verb = verb;
    this.done = done;
  }

  @Override
  public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
    lastRequest = request;
  }

  /** Takes the step that completes an item. */
  <T> T complete(int index, Supplier<T> step) {
    T result = prepare(index, step);
    count++;
    return result;
  }

  /** Takes an earlier step for an item. */
  <T> T prepare(int index, Supplier<T> step) {
    lastRequest = null;
    try {
      return step.get();
    } catch (KubernetesClientException e) {
      String message =
          "Cannot %s %s, and stopped with %s of %s items %s. %s"
              .formatted(
                  verb,
                  manifest.describe(index),
                  count,
                  manifest.items().size(),
                  done,
                  e.getMessage());
      if (e instanceof NoKindMatchException miss) {
        throw new NoKindMatchException(message, miss.retryAfter().orElse(null));
      }
      throw e instanceof DiscoveryUnavailableException
          ? new DiscoveryUnavailableException(message, e)
          : e.getClass() == KubernetesClientException.class
              ? new KubernetesClientException(
                  message, e.getCause(), e.getCode(), e.getStatus(), lastRequest)
              : e;
    }
  }
}
