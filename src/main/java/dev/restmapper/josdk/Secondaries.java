package dev.restmapper.josdk;

import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.cache.CacheState;
import dev.restmapper.cache.CacheStatus;
import dev.restmapper.cache.CacheUnavailableException;
import dev.restmapper.cache.CachedObject;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.cache.KindView;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoMatchException;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;

/**
 * The objects of a {@link DynamicEventSource} in one set of namespaces, in a cache of their own.
 */
final class Secondaries implements AutoCloseable {
  /** The states in which waiting would not bring a complete answer. */
  private static final ImmutableSet<CacheState> OUT_OF_REACH =
      Sets.immutableEnumSet(
          CacheState.ABSENT, CacheState.DENIED, CacheState.PARTIAL, CacheState.UNSUPPORTED);

  private static final String BY_PRIMARY = "primary";
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(10);

  private final DynamicRestMapper mapper;
  private final GroupKind kind;
  private final Set<String> namespaces;
  private final SecondaryEvents<?> events;
  private final DynamicResourceCache cache;
  private final KindView view;

  /** A permit for each add that has been passed on, until the first list has been waited for. */
  private final Semaphore adds = new Semaphore(0);

  private volatile boolean countingAdds = true;

  Secondaries(
      KubernetesClient client,
      FollowedKind followed,
      String labelSelector,
      Set<String> namespaces,
      SecondaryEvents<?> events) {
    this.events = events;
    this.namespaces = Set.copyOf(namespaces);
    mapper = followed.mapper();
    kind = followed.gvk().groupKind();
    DynamicResourceCache.Builder builder =
        DynamicResourceCache.builder(client, mapper)
            .syncTimeout(READ_TIMEOUT)
            // The SDK's matcher reads them.
            .keepManagedFields()
            .kind(
                kind,
                options ->
                    options
                        .version(followed.gvk().version())
                        .labelSelector(labelSelector)
                        .index(
                            BY_PRIMARY,
                            object ->
                                events.primariesOf(object).stream()
                                    .map(Secondaries::key)
                                    .toList()));
    if (!Namespaces.areAll(namespaces)) {
      builder.onlyNamespaces(namespaces.toArray(String[]::new));
    }
    cache = builder.build();
    view = cache.view(kind);
    cache.subscribe(kind, new Handler());
  }

  /** Whether waiting would change nothing: the kind has been listed, or is out of reach. */
  static boolean isSettled(CacheState state) {
    return state == CacheState.SYNCED || OUT_OF_REACH.contains(state);
  }

  Set<String> namespaces() {
    return namespaces;
  }

  private static String key(ResourceID primary) {
    return primary.getNamespace().orElse("") + "/" + primary.getName();
  }

  /**
   * Waits until the first list has ended and its events have been passed on. The SDK then merges
   * them with each primary's own first event.
   */
  void awaitFirstList(Duration timeout) throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    CacheStatus status;
    do {
      status = awaitOutcome();
    } while (status.state() == CacheState.SYNCING && waited.elapsed().compareTo(timeout) < 0);
    int readable = (int) view.lastKnown().list().stream().filter(Secondaries::isReadable).count();
    var unused =
        adds.tryAcquire(readable, Scheduler.nanos(timeout.minus(waited.elapsed())), NANOSECONDS);
  }

  /** A handler hears nothing of the others. */
  private static boolean isReadable(CachedObject object) {
    try {
      object.json();
      return true;
    } catch (KubernetesClientException unreadable) {
      return false;
    }
  }

  void opened() {
    countingAdds = false;
  }

  CacheStatus status() {
    return cache.status(kind);
  }

  /** Waits, as a read does, while the kind is being listed or its watch is down. */
  CacheStatus awaitOutcome() {
    return requireNonNull(cache.warmUp(kind).get(kind));
  }

  /**
   * For a caller whom the mapper has told that the kind is absent. It throws while the cache still
   * holds objects of the kind, unless only their version is no longer served.
   */
  void checkAbsence() {
    if (status().objectCount() > 0) {
      CacheStatus status = awaitOutcome();
      if (status.state() == CacheState.STALLED) {
        throw new DiscoveryUnavailableException(status.reason(), null);
      }
    }
  }

  /** All of a primary's secondaries; empty if the kind is out of reach. An outage throws. */
  Optional<List<CachedObject>> allOf(ResourceID primary) {
    try {
      return Optional.of(view.byIndex(BY_PRIMARY, key(primary)));
    } catch (NoMatchException justRemoved) {
      return Optional.empty();
    } catch (CacheUnavailableException e) {
      if (OUT_OF_REACH.contains(e.state())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** An object that cannot be read is in no index, and its owner must not take it for absent. */
  void checkChildrenOf(HasMetadata primary) {
    if (primary.getMetadata().getUid() != null) {
      cache.ownedBy(primary).forEach(CachedObject::json);
    }
  }

  /**
   * What can be read of a kind that is out of reach. It throws rather than leave out an object that
   * has been seen, and has not been seen to go.
   *
   * @param seenIn the namespaces in which the primary's last read found objects
   */
  List<CachedObject> visibleOf(ResourceID primary, Set<String> seenIn) {
    List<CachedObject> known = view.lastKnown().byIndex(BY_PRIMARY, key(primary));
    Set<String> needed = Sets.union(Sets.filter(seenIn, this::isWanted), namespacesOf(known));
    if (needed.isEmpty()
        || MapperInternals.of(mapper).current(kind, "", true) instanceof Presence.Absent) {
      return List.of();
    }
    CacheStatus status = status();
    if (status.isClusterWide() || status.namespaces().containsAll(needed)) {
      return known;
    }
    throw cannotTell(primary);
  }

  private boolean isWanted(String namespace) {
    return namespace.isEmpty() || Namespaces.areAll(namespaces) || namespaces.contains(namespace);
  }

  /** A cluster-scoped object counts as being in the empty one. */
  static Set<String> namespacesOf(List<CachedObject> objects) {
    return objects.stream().map(o -> nullToEmpty(o.namespace())).collect(toImmutableSet());
  }

  KubernetesClientException cannotTell(ResourceID primary) {
    return new KubernetesClientException(
        "Cannot tell what has become of the %s objects of %s: %s"
            .formatted(kind, key(primary), status().reason()));
  }

  /** Closes this for another to take over. The other cannot report what was deleted in between. */
  void handOver() {
    List<CachedObject> last = view.lastKnown().list();
    close();
    last.stream()
        .filter(Secondaries::isReadable)
        .forEach(object -> events.reconcilePrimariesOf(object.as(GenericKubernetesResource.class)));
  }

  @Override
  public void close() {
    cache.close();
  }

  private final class Handler implements ResourceEventHandler<GenericKubernetesResource> {
    @Override
    public void onAdd(GenericKubernetesResource object) {
      try {
        events.added(object);
      } finally {
        adds.release(countingAdds ? 1 : 0);
      }
    }

    @Override
    public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {
      events.updated(before, after);
    }

    @Override
    public void onDelete(GenericKubernetesResource object, boolean finalStateUnknown) {
      events.deleted(object, finalStateUnknown);
    }
  }
}
