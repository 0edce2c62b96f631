package dev.restmapper.client;

import static java.util.Objects.requireNonNull;

import dev.restmapper.DynamicRestMapper;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.NamespacedKubernetesClient;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A fabric8 client whose lookups go through a {@link DynamicRestMapper}. Use it wherever you used
 * the stock client; do not implement it.
 *
 * <pre>{@code
 * KubernetesClient client = MappedKubernetesClient.wrap(stock);
 * }</pre>
 *
 * <p>Generic resources, custom classes, {@code supports} and {@code hasApiGroup} cost what a lookup
 * costs, and throw what it throws; a custom class falls back on its annotations. A single object of
 * one of fabric8's own classes needs no discovery. A list from {@code load} or {@code resourceList}
 * has its kinds checked before anything is written, and its items ordered by what they need. The
 * two clients share their connections, so closing either closes both.
 */
public interface MappedKubernetesClient extends NamespacedKubernetesClient {
  /**
   * Wraps a client with its default mapper, which closes with it. This sends no request. A client
   * has one default mapper however often it is wrapped, and one that is already wrapped keeps its
   * mapper.
   *
   * @param client a client from {@code KubernetesClientBuilder}, or one derived from such a client
   * @return the wrapped client
   * @throws IllegalArgumentException if fabric8 did not make the client
   */
  static MappedKubernetesClient wrap(KubernetesClient client) {
    return MappedClient.wrap(client);
  }

  /**
   * Wraps a client with a mapper of these options, which closes with it. A client that is already
   * wrapped keeps its own mapper, and the result has the new one.
   *
   * <pre>{@code
   * MappedKubernetesClient.wrap(stock, options -> options.watchCrds().loadOnStart());
   * }</pre>
   *
   * @param client a client from {@code KubernetesClientBuilder}, or one derived from such a client
   * @param options sets the mapper's options; it must not call {@code build()}
   * @return the wrapped client
   * @throws IllegalArgumentException if fabric8 did not make the client
   */
  static MappedKubernetesClient wrap(
      KubernetesClient client, Consumer<DynamicRestMapper.Builder> options) {
    return MappedClient.wrap(client, requireNonNull(options, "options"));
  }

  /**
   * Wraps a client with a mapper that the caller closes. This sends no request.
   *
   * @param client a client from {@code KubernetesClientBuilder}, or one derived from such a client
   * @param mapper a mapper for the same cluster
   * @return the wrapped client
   * @throws IllegalArgumentException if fabric8 did not make the client
   */
  static MappedKubernetesClient wrap(KubernetesClient client, DynamicRestMapper mapper) {
    return MappedClient.wrap(client, requireNonNull(mapper, "mapper"));
  }

  /** {@return the mapper, which derived clients share} */
  DynamicRestMapper mapper();

  /**
   * Gets the object that an owner reference points to, with one request. The owner may be of either
   * scope, and comes in the reference's version or, if that is no longer served, in the preferred
   * one. Unlike a lookup, this never takes a miss that the reload limit refuses for an absence: it
   * waits its turn, as {@link DynamicRestMapper#findProven(GroupKind)} does.
   *
   * @param child the object that has the reference; a namespaced owner is in its namespace
   * @param reference the reference
   * @return the owner; empty if it is gone, has another uid or is of a kind that is absent, or if
   *     the reference is malformed, as one from a cluster-scoped child to a namespaced kind is
   * @throws KubernetesClientException if that is not known, as in an outage or without the right to
   *     get the owner
   */
  default Optional<GenericKubernetesResource> ownerOf(HasMetadata child, OwnerReference reference) {
    return MappedClient.wrap(this).ownerOf(child, reference);
  }
}
