package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.Registration;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.ThreadScheduler;
import dev.restmapper.internal.fabric8.HttpStreams;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.internal.wire.StreamTransport;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoMatchException;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Live copies of any kind, started on demand, that follow their CRDs as those come, change and go.
 * It is thread-safe; close it after use.
 *
 * <pre>{@code
 * try (var cache = DynamicResourceCache.builder(client, mapper).build()) {
 *   List<GenericKubernetesResource> widgets = cache.list(new GroupKind("example.com", "Widget"));
 * }
 * }</pre>
 *
 * <p><b>What a read costs.</b> The first of a kind costs a list and a watch, and waits for them;
 * later ones send no request. The reads of this class parse a copy of each object that they return,
 * and those of a {@link #view} parse nothing.
 *
 * <p><b>What a read throws.</b> An answer is complete, so an empty one means that the objects do
 * not exist. Otherwise a read throws {@link CacheUnavailableException}, or the mapper's {@link
 * NoMatchException} or {@link DiscoveryUnavailableException}. It throws {@link
 * IllegalArgumentException} for a namespace that is malformed or does not fit the kind's scope, and
 * {@link IllegalStateException} once the cache is closed. A read that would copy an object which
 * cannot be parsed, transformed or indexed throws a {@link KubernetesClientException} that names
 * it.
 */
public final class DynamicResourceCache implements AutoCloseable {
  private final CacheContext context;
  private final WatchedKinds kinds;
  private final CompleteReads reads;
  private final DirectReads direct;

  private DynamicResourceCache(Builder options, CacheContext context) {
    this.context = context;
    kinds = new WatchedKinds(context, Scheduler.nanos(options.idleTimeout), options.eagerLimit);
    KindLookup lookup = new KindLookup(context, kinds);
    direct = new DirectReads(options.client, context, lookup);
    reads = new CompleteReads(context, kinds, lookup, direct, Scheduler.nanos(options.syncTimeout));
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
   * Starts a kind, which need not exist yet, and returns at once with a view of it.
   *
   * @param kind the kind
   * @return reads that give the stored objects themselves, in place of copies
   */
  public KindView view(GroupKind kind) {
    kinds.startInBackground(KindNames.check(kind));
    return new IndexView(kind, context.spec(kind), reads, new LastKnownReads(kinds));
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
    LabelMatcher matcher = new LabelMatcher(selector);
    return copies(reads.many(kind, namespace, objects -> objects.select(namespace, matcher)));
  }

  /**
   * Lists the objects in the namespaces that may be read; {@link #status} names them. It still
   * throws if none may be read, or one is not synced.
   *
   * @param kind the kind
   * @return the objects, by namespace and name
   */
  public List<GenericKubernetesResource> listVisible(GroupKind kind) {
    return copies(reads.visible(kind));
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
    return reads.many(kind, namespace, objects -> objects.count(namespace));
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
    return reads.one(kind, namespace, name).map(context.unreadable()::copy);
  }

  /**
   * Lists the objects that name an owner, among the kinds and namespaces that are being watched. It
   * starts nothing and never waits, so during a first list or an outage it may be incomplete. An
   * object in any namespace can name any uid, so prefer {@link #ownedBy(HasMetadata)}.
   *
   * @param uid the owner's uid
   * @return the objects, in no promised order
   */
  public List<CachedObject> ownedBy(String uid) {
    kinds.checkOpen();
    return kinds.ownedBy(requireNonNull(uid, "uid"));
  }

  /**
   * Lists an owner's children by Kubernetes' rule: a namespaced owner has children only in its own
   * namespace. Otherwise it is the same as {@link #ownedBy(String)}.
   *
   * @param owner the owner, as the server or the cache gave it
   * @return the objects, in no promised order
   * @throws IllegalArgumentException if it has no uid, or is of a namespaced class and has no
   *     namespace
   */
  public List<CachedObject> ownedBy(HasMetadata owner) {
    ObjectMeta metadata = owner.getMetadata();
    checkArgument(
        metadata != null && !isNullOrEmpty(metadata.getUid()),
        "The owner has no uid; pass the object that the server returned");
    String namespace = emptyToNull(metadata.getNamespace());
    checkArgument(
        namespace != null || !(owner instanceof Namespaced),
        "The owner has no namespace; pass the object that the server returned");
    return ownedBy(metadata.getUid()).stream()
        .filter(child -> namespace == null || namespace.equals(child.namespace()))
        .toList();
  }

  /**
   * Waits until reads see a write or a later one, for at most the sync timeout. It starts the kind
   * as a read does. For a kind with a selector it may send one small request, because the watch
   * says nothing of an object that does not match.
   *
   * @param written the object that a create, update, patch or apply returned
   * @throws CacheUnavailableException if the time is up first
   * @throws IllegalArgumentException if the object has no name or no resource version
   */
  public void awaitWrite(HasMetadata written) {
    reads.awaitWrite(written);
  }

  /**
   * Gets one object from the server, with one request. It starts no watch. It uses the kind's
   * pinned version, but applies no other option and no transform.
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
   * Asks the server how many objects {@link #count(GroupKind)} would find. It starts no watch, and
   * lists the metadata of one object, in each namespace if the cache is confined to some.
   *
   * @param kind the kind
   * @return the number, or empty if the server does not say; with a selector it seldom does
   * @throws KubernetesClientException if the request fails
   */
  public OptionalLong countDirect(GroupKind kind) {
    return direct.count(kind);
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
    var listener = new HandlerAdapter(requireNonNull(handler, "handler"), context.unreadable());
    return kinds.subscribe(KindNames.check(kind), new Subscriber(listener, context));
  }

  /**
   * Subscribes to every kind that is watched or comes to be. It starts none, and keeps none from
   * being stopped as idle. The listener first gets an initial add for each object there is. Its
   * calls come one at a time, on a thread of the cache's; it may block and may read the cache.
   *
   * @param listener the listener; one that throws is logged and stays subscribed
   * @return the handle that ends the subscription
   */
  public Registration subscribeAll(Consumer<CacheEvent> listener) {
    return kinds.subscribeAll(new Subscriber(requireNonNull(listener, "listener"), context));
  }

  /**
   * Subscribes to the changes of each kind's state, from now on, and to those of a PARTIAL kind's
   * namespaces. Call {@link #statuses} afterwards for the present states. The listener's calls come
   * in order, on a thread of the cache's; it may block and may read the cache. It starts no kind.
   *
   * @param listener gets the kind and its new status; one that throws is logged and stays
   *     subscribed
   * @return the handle that ends the subscription
   */
  public Registration subscribeStatus(BiConsumer<GroupKind, CacheStatus> listener) {
    kinds.checkOpen();
    return context.statusListeners().add(requireNonNull(listener, "listener"));
  }

  /**
   * {@return how many events are queued for the handlers and listeners of objects, all together}
   */
  public long backlog() {
    return context.backlog().get();
  }

  /**
   * Starts several kinds in parallel, and waits up to the sync timeout for all of them.
   *
   * @param wanted the kinds
   * @return the status of each, in the order given; one that cannot be watched is no error here
   */
  public Map<GroupKind, CacheStatus> warmUp(GroupKind... wanted) {
    return reads.warmUp(ImmutableSet.copyOf(wanted));
  }

  /**
   * Tells how far the cache can answer for a kind. It sends no request and starts nothing.
   *
   * @param kind the kind
   * @return its state, the reason, and the namespaces covered
   */
  public CacheStatus status(GroupKind kind) {
    return kinds.status(kind);
  }

  /** {@return the status of each kind that has been asked for and not stopped; it never waits} */
  public Map<GroupKind, CacheStatus> statuses() {
    return kinds.statuses();
  }

  /**
   * Asks at once for whatever was forbidden of a kind, for a caller who knows that a right has been
   * granted. By itself the cache asks about once a minute. It starts no kind, and never waits.
   *
   * @param kind the kind
   */
  public void retryForbidden(GroupKind kind) {
    Optional.ofNullable(kinds.ifStarted(kind)).ifPresent(KindCache::retry);
  }

  /**
   * Stops a kind's watches, drops its objects and ends its own subscriptions, with no delete
   * events. Reads that are waiting throw; a later one starts the kind again.
   *
   * @param kind the kind
   */
  public void stop(GroupKind kind) {
    kinds.stop(kind);
  }

  /** Stops every watch and thread. The client and the mapper stay open. */
  @Override
  public void close() {
    kinds.close();
  }

  private List<GenericKubernetesResource> copies(List<CachedObject> objects) {
    return objects.stream()
        .sorted(CachedObject.BY_NAMESPACE_AND_NAME)
        .map(context.unreadable()::copy)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** The options of a cache. */
  public static final class Builder {
    private final KubernetesClient client;
    private final DynamicRestMapper mapper;
    private ImmutableSet<String> namespaces = ImmutableSet.of();
    private boolean confined;
    private Duration syncTimeout = Duration.ofSeconds(30);
    private Duration idleTimeout = Duration.ZERO;
    private int eagerLimit = -1;
    private boolean keepManagedFields;
    private @Nullable UnaryOperator<GenericKubernetesResource> transform;
    private final List<Consumer<KindOptions>> ofEveryKind = new ArrayList<>();
    private final ListMultimap<GroupKind, Consumer<KindOptions>> ofOneKind =
        ArrayListMultimap.create();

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
      namespaces = Stream.of(names).map(KindLookup::checkNamespace).collect(toImmutableSet());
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
     * Sets the longest that a call waits for its kinds to sync. The default is 30 s. A read's
     * lookup of its kind counts against this, but is ended only by the mapper's own timeout.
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
     * Keeps {@code managedFields}, which are dropped by default. An update of a copy that lacks
     * them leaves them as they are.
     *
     * @return this builder
     */
    public Builder keepManagedFields() {
      keepManagedFields = true;
      return this;
    }

    /**
     * Changes each object before it is stored, for example to drop large fields. Its name and
     * labels are indexed as the server gave them. If it throws for an object, reads of that object
     * fail. Do not write back a copy that has lost fields.
     *
     * @param transform a function, which may change and return its argument; it runs on a worker,
     *     and delays only the kind that it is working on
     * @return this builder
     */
    public Builder transform(UnaryOperator<GenericKubernetesResource> transform) {
      this.transform = requireNonNull(transform, "transform");
      return this;
    }

    /**
     * Sets the options of one kind, on top of those of {@link #everyKind}.
     *
     * @param kind the kind
     * @param options sets them; it is run by {@link #build}
     * @return this builder
     * @throws IllegalArgumentException if the kind is malformed
     */
    public Builder kind(GroupKind kind, Consumer<KindOptions> options) {
      ofOneKind.put(KindNames.check(kind), requireNonNull(options, "options"));
      return this;
    }

    /**
     * Sets options for every kind. They are applied before those of {@link #kind}.
     *
     * @param options sets them; it is run by {@link #build}, perhaps several times
     * @return this builder
     */
    public Builder everyKind(Consumer<KindOptions> options) {
      ofEveryKind.add(requireNonNull(options, "options"));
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
      return build(
          scheduler,
          new HttpStreams(client, scheduler, MapperInternals.of(mapper)::isFabric8sMock));
    }

    DynamicResourceCache build(Scheduler scheduler, StreamTransport transport) {
      KindSpec everyKind = spec(List.of());
      Map<GroupKind, KindSpec> specs =
          ImmutableMap.copyOf(Maps.transformValues(ofOneKind.asMap(), this::spec));
      CacheContext context =
          new CacheContext(
              transport,
              mapper,
              scheduler,
              new ObjectFreezer(client.getKubernetesSerialization(), keepManagedFields, transform),
              namespaces,
              confined,
              everyKind,
              specs,
              new StatusListeners(scheduler),
              new UnreadableObjects(scheduler),
              new AtomicLong());
      DynamicResourceCache cache = new DynamicResourceCache(this, context);
      if (eagerLimit >= 0) {
        cache.kinds.start();
      }
      return cache;
    }

    private KindSpec spec(Iterable<Consumer<KindOptions>> own) {
      KindOptions options = new KindOptions();
      Iterables.concat(ofEveryKind, own).forEach(setter -> setter.accept(options));
      return options.toSpec();
    }
  }
}
