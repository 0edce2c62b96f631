package dev.restmapper.cache;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the parts of one cache share.
 *
 * @param client a client for probes and informers; never closed, because that would close the
 *     user's
 * @param namespaces the fallback namespaces, or the only ones if {@code confined}
 */
record Setting(
    KubernetesClient client,
    DynamicRestMapper mapper,
    Scheduler scheduler,
    Executor probes,
    Set<String> namespaces,
    boolean confined,
    UnaryOperator<GenericKubernetesResource> transform) {

  /** A resource in one namespace, or everywhere for null. */
  FilterWatchListDeletable<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          Resource<GenericKubernetesResource>>
      resource(RestMapping mapping, @Nullable String namespace) {
    var all = client.genericKubernetesResources(mapping.toContext());
    return namespace == null
        ? all.inAnyNamespace().withNewFilter().endFilter()
        : all.inNamespace(namespace);
  }

  Backoff newBackoff() {
    return new Backoff(scheduler, Duration.ofMillis(250), Duration.ofSeconds(15));
  }

  /** A server that lists no verbs at all has not said that these two are missing. */
  static boolean isWatchable(RestMapping mapping) {
    return mapping.verbs().isEmpty() || mapping.verbs().containsAll(List.of("list", "watch"));
  }
}
