package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.Registration;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.ThreadScheduler;
import dev.restmapper.internal.fabric8.DerivedClients;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoMatchException;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Informers for any kind, started on demand, that follow their CRDs as those come, change and go.
 * It is thread-safe; close it after use.
 *
 * <pre>{@code
 * try (var cache = DynamicResourceCache.builder(client, mapper).build()) {
 *   List<GenericKubernetesResource> widgets = cache.list(new GroupKind("example.com", "Widget"));
 * }
 * }</pre>
 *
 * <p><b>What a read costs.</b> The first of a kind costs a probe, a list and a watch, and waits for
 * them; later ones send no request. Each returns copies, in the kind's preferred version.
 *
 * <p><b>What a read throws.</b> An answer is complete, so an empty one means that the objects do
 * not exist. Otherwise a read throws {@link CacheUnavailableException}, or the mapper's {@link
 * NoMatchException} or {@link DiscoveryUnavailableException}. It throws {@link
 * IllegalArgumentException} for a namespace that is malformed or does not fit the kind's scope, and
 * {@link IllegalStateException} once the cache is closed.
 */
public final class DynamicResourceCache implements AutoCloseable {
  private static final CacheStatus UNWATCHED =
      new CacheStatus(CacheState.UNWATCHED, "nothing has asked for it");

  private final KubernetesClient client;
  private final Scheduler scheduler;
  private final Kinds kinds;
  private final Reads reads;
  private final DirectReads direct;

  private DynamicResourceCache(Builder options, Scheduler scheduler) {
    client = options.client;
    this.scheduler = scheduler;
    Setting setting =
        new Setting(
            DerivedClients.forInformers(
                client, scheduler, new WatchRetry(scheduler, this::watches)),
            options.mapper,
            scheduler,
            new ProbeQueue(scheduler),
            options.namespaces,
            options.confined,
            options.wholeTransform());
    kinds = new Kinds(setting, Scheduler.nanos(options.idleTimeout), options.eagerLimit);
    reads = new Reads(setting, kinds, Scheduler.nanos(options.syncTimeout));
    direct = new DirectReads(client, options.mapper, reads, scheduler);
  }

  private boolean watches(URI uri) {
    return kinds.watches(uri);
  }

  /**
   * Starts to configure a cache.
   *
   * @param client the client to list and watch with; the caller closes it
   * @param mapper a mapper for the same cluster, best with {@code watchCrds()}; the caller closes
   *     it
   * @return a builder with the default options
   */
  public static Builder builder(KubernetesClient client, DynamicRestMapper mapper) {
    return new Builder(requireNonNull(client, "client"), requireNonNull(mapper, "mapper"));
  }

  /**
   * Lists every object of a kind.
   *
   * @param kind the kind
   * @return the objects, by namespace and name
   */
  public List<GenericKubernetesResource> list(GroupKind kind) {
    return list(kind, null);
  }

  /**
   * Lists the objects in one namespace.
   *
   * @param kind the kind
   * @param namespace the namespace, or null for all
   * @return the objects, by namespace and name
   */
  public List<GenericKubernetesResource> list(GroupKind kind, @Nullable String namespace) {
    return list(kind, namespace, new LabelSelector());
  }

  /**
   * Lists the objects that match a label selector.
   *
   * @param kind the kind
   * @param namespace the namespace, or null for all
   * @param selector the selector; an empty one matches everything
   * @return the objects, by namespace and name
   */
  public List<GenericKubernetesResource> list(
      GroupKind kind, @Nullable String namespace, LabelSelector selector) {
    Predicate<Map<String, String>> matches = Labels.matcher(selector);
    return copies(
        reads.many(kind, namespace, store -> store.list(namespace)).stream()
            .filter(object -> matches.test(object.labels)));
  }

  /**
   * Lists the objects in the namespaces that may be read; {@link #status} names them. It still
   * throws if none may be read, or one is not synced.
   *
   * @param kind the kind
   * @return the objects, by namespace and name
   */
  public List<GenericKubernetesResource> listVisible(GroupKind kind) {
    return copies(reads.visible(kind).stream());
  }

  /**
   * Counts every object of a kind, without copying any.
   *
   * @param kind the kind
   * @return the number of objects
   */
  public int count(GroupKind kind) {
    return count(kind, null);
  }

  /**
   * Counts the objects in one namespace, without copying any.
   *
   * @param kind the kind
   * @param namespace the namespace, or null for all
   * @return the number of objects
   */
  public int count(GroupKind kind, @Nullable String namespace) {
    return reads.many(kind, namespace, store -> store.count(namespace));
  }

  /**
   * Gets one object.
   *
   * @param kind the kind
   * @param namespace its namespace; null for a cluster-scoped kind
   * @param name its name
   * @return the object, or empty if it does not exist
   */
  public Optional<GenericKubernetesResource> get(
      GroupKind kind, @Nullable String namespace, String name) {
    checkArgument(!name.isEmpty(), "The name is empty");
    return reads.one(kind, namespace, name).map(this::copy);
  }

  /**
   * Gets one object from the server, with one request. It starts no informer and applies no
   * transform.
   *
   * @param kind the kind
   * @param namespace its namespace; null for a cluster-scoped kind
   * @param name its name
   * @return the object, or empty if it does not exist
   * @throws KubernetesClientException if the request fails
   */
  public Optional<GenericKubernetesResource> getDirect(
      GroupKind kind, @Nullable String namespace, String name) {
    return direct.get(kind, namespace, name);
  }

  /**
   * Subscribes to a kind, which need not exist yet. This returns at once. The handler first gets an
   * add for each object there is, and stays attached when the kind goes, returns or changes. Its
   * calls come in order, on a thread of the cache's; it may block and may read the cache. Problems
   * show in {@link #status}.
   *
   * @param kind the kind
   * @param handler the handler; one that throws is logged and stays subscribed
   * @return the handle that ends the subscription
   */
  public Registration subscribe(
      GroupKind kind, ResourceEventHandler<? super GenericKubernetesResource> handler) {
    Subscriber subscriber =
        new Subscriber(
            requireNonNull(handler, "handler"), client.getKubernetesSerialization(), scheduler);
    return reads.subscribe(kind, subscriber);
  }

  /**
   * Starts several kinds in parallel, and waits up to the sync timeout for all of them.
   *
   * @param wanted the kinds
   * @return the status of each, in the order given; one that cannot be watched is no error here
   */
  public Map<GroupKind, CacheStatus> warmUp(GroupKind... wanted) {
    return reads.warmUp(List.of(wanted));
  }

  /**
   * Tells how far the cache can answer for a kind. It sends no request and starts nothing.
   *
   * @param kind the kind
   * @return its state, the reason, and the namespaces covered
   */
  public CacheStatus status(GroupKind kind) {
    KindCache cache = kinds.peek(kind);
    return cache == null ? UNWATCHED : cache.status();
  }

  /**
   * Stops a kind's informers, drops its objects and ends its subscriptions, with no delete events.
   * Reads that are waiting throw; a later one starts the kind again.
   *
   * @param kind the kind
   */
  public void stop(GroupKind kind) {
    kinds.stop(kind);
  }

  /** Stops every informer and thread. The client and the mapper stay open. */
  @Override
  public void close() {
    kinds.close();
  }

  private List<GenericKubernetesResource> copies(Stream<Stored> objects) {
    return objects.map(this::copy).collect(Collectors.toCollection(ArrayList::new));
  }

  private GenericKubernetesResource copy(Stored object) {
    return object.copy(client.getKubernetesSerialization());
  }

  /** The options of a cache. */
  public static final class Builder {
    private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    private final KubernetesClient client;
    private final DynamicRestMapper mapper;
    private ImmutableSet<String> namespaces = ImmutableSet.of();
    private boolean confined;
    private Duration syncTimeout = Duration.ofSeconds(30);
    private Duration idleTimeout = Duration.ZERO;
    private int eagerLimit = -1;
    private boolean keepBookkeeping;
    private UnaryOperator<GenericKubernetesResource> transform = UnaryOperator.identity();

    private Builder(KubernetesClient client, DynamicRestMapper mapper) {
      this.client = client;
      this.mapper = mapper;
    }

    /**
     * Names the namespaces to watch when a kind may not be watched cluster-wide. By default only a
     * namespace that a read asks for is tried. This replaces {@link #onlyNamespaces}.
     *
     * @param names the namespaces
     * @return this builder
     * @throws IllegalArgumentException if a name is malformed
     */
    public Builder fallbackNamespaces(String... names) {
      namespaces = Stream.of(names).map(Reads::checkNamespace).collect(toImmutableSet());
      confined = false;
      return this;
    }

    /**
     * Confines namespaced kinds to these namespaces: they are never asked for cluster-wide, and
     * "all" means all of these. This replaces {@link #fallbackNamespaces}.
     *
     * @param names the namespaces
     * @return this builder
     * @throws IllegalArgumentException if there is none, or a name is malformed
     */
    public Builder onlyNamespaces(String... names) {
      checkArgument(names.length > 0, "onlyNamespaces needs at least one namespace");
      fallbackNamespaces(names).confined = true;
      return this;
    }

    /**
     * Sets the longest that a read waits for its informer. The default is 30 s.
     *
     * @param timeout the longest wait; zero for reads that never wait
     * @return this builder
     * @throws IllegalArgumentException if it is negative
     */
    public Builder syncTimeout(Duration timeout) {
      checkArgument(!timeout.isNegative(), "The sync timeout is negative: %s", timeout);
      syncTimeout = timeout;
      return this;
    }

    /**
     * Stops a kind that has no handler and has not been read for this long. By default none is
     * stopped.
     *
     * @param timeout the time; zero for never
     * @return this builder
     * @throws IllegalArgumentException if it is negative
     */
    public Builder idleTimeout(Duration timeout) {
      checkArgument(!timeout.isNegative(), "The idle timeout is negative: %s", timeout);
      idleTimeout = timeout;
      return this;
    }

    /**
     * Keeps {@code managedFields} and the last-applied annotation, which are dropped by default.
     *
     * @return this builder
     */
    public Builder keepManagedFields() {
      keepBookkeeping = true;
      return this;
    }

    /**
     * Changes each object before it is stored, for example to drop large fields. Its name and
     * labels are indexed as the server gave them. While it throws, the kind is stalled.
     *
     * @param transform a quick function, which may change and return its argument
     * @return this builder
     */
    public Builder transform(UnaryOperator<GenericKubernetesResource> transform) {
      this.transform = requireNonNull(transform, "transform");
      return this;
    }

    /**
     * Turns on {@linkplain #eager(int) eager mode} for kinds with at most 100 objects.
     *
     * @return this builder
     */
    public Builder eager() {
      return eager(100);
    }

    /**
     * Watches every small custom kind from the start, and those installed later. Counting a kind
     * costs one list. It is off by default.
     *
     * @param mostObjects the most objects that a kind may have when it is first seen
     * @return this builder
     * @throws IllegalArgumentException if it is negative
     */
    public Builder eager(int mostObjects) {
      checkArgument(mostObjects >= 0, "The number of objects is negative: %s", mostObjects);
      eagerLimit = mostObjects;
      return this;
    }

    /** {@return the cache; this never blocks, and only eager mode starts before first use} */
    public DynamicResourceCache build() {
      return build(new ThreadScheduler("restmapper-cache"));
    }

    DynamicResourceCache build(Scheduler scheduler) {
      DynamicResourceCache cache = new DynamicResourceCache(this, scheduler);
      if (eagerLimit >= 0) {
        cache.kinds.start();
      }
      return cache;
    }

    private UnaryOperator<GenericKubernetesResource> wholeTransform() {
      UnaryOperator<GenericKubernetesResource> own = transform;
      if (keepBookkeeping) {
        return own;
      }
      return object -> {
        object.getMetadata().setManagedFields(new ArrayList<>());
        if (object.getMetadata().getAnnotations() != null) {
          object.getMetadata().getAnnotations().remove(LAST_APPLIED);
        }
        return own.apply(object);
      };
    }
  }
}
