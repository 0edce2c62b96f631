package dev.restmapper.josdk;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Stopwatch;
import dev.restmapper.Registration;
import dev.restmapper.cache.CacheState;
import dev.restmapper.cache.CacheStatus;
import dev.restmapper.cache.CachedObject;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.cache.KindOptions;
import dev.restmapper.cache.KindView;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.mapping.GroupKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.SecondaryToPrimaryMapper;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The objects and events of one kind, from a cache that serves one set of namespaces. */
final class KindFeed implements AutoCloseable {
  private static final String BY_PRIMARY = "primary";

  private final DynamicResourceCache cache;
  private final Set<String> namespaces;
  private final GroupKind kind;
  private final SecondaryEvents<?> events;
  private final KindView view;
  private final Registration subscription;

  /** A permit for each add that has been passed on. */
  private final Semaphore adds = new Semaphore(0);

  KindFeed(
      DynamicResourceCache cache,
      Set<String> namespaces,
      GroupKind kind,
      SecondaryEvents<?> events) {
    this.cache = cache;
    this.namespaces = namespaces;
    this.kind = kind;
    this.events = events;
    view = cache.view(kind);
    subscription = cache.subscribe(kind, new Handler());
  }

  /** Adds the index that {@link #of} reads. */
  static void indexByPrimary(
      KindOptions options, SecondaryToPrimaryMapper<GenericKubernetesResource> toPrimaries) {
    options.index(
        BY_PRIMARY,
        object -> toPrimaries.toPrimaryResourceIDs(object).stream().map(KindFeed::key).toList());
  }

  private static String key(ResourceID primary) {
    return primary.getNamespace().orElse("") + "/" + primary.getName();
  }

  KindView view() {
    return view;
  }

  Set<String> namespaces() {
    return namespaces;
  }

  /** A cluster-scoped object is in no namespace, or in the empty one. */
  boolean covers(@Nullable String namespace) {
    return namespace == null
        || namespace.isEmpty()
        || Namespaces.areAll(namespaces)
        || namespaces.contains(namespace);
  }

  CacheStatus status() {
    return cache.status(kind);
  }

  /** Waits, as a read does, while the kind is being listed or its watch is down. */
  CacheStatus awaitOutcome() {
    return requireNonNull(cache.warmUp(kind).get(kind));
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
    int readable = (int) view.lastKnown().list().stream().filter(KindFeed::isReadable).count();
    var unused =
        adds.tryAcquire(readable, Scheduler.nanos(timeout.minus(waited.elapsed())), NANOSECONDS);
  }

  /** A handler hears nothing of the others. */
  static boolean isReadable(CachedObject object) {
    try {
      object.json();
      return true;
    } catch (KubernetesClientException unreadable) {
      return false;
    }
  }

  /** Asks again for what was forbidden. */
  void retry() {
    cache.retryForbidden(kind);
  }

  void awaitWrite(HasMetadata written) {
    cache.awaitWrite(written);
  }

  /** All of a primary's secondaries. */
  List<CachedObject> of(HasMetadata primary) {
    return of(primary, view);
  }

  /** Those of a primary's secondaries that the cache has seen, and has not seen go. */
  List<CachedObject> lastKnownOf(HasMetadata primary) {
    return of(primary, view.lastKnown());
  }

  private List<CachedObject> of(HasMetadata primary, KindView objects) {
    List<CachedObject> found = objects.byIndex(BY_PRIMARY, key(ResourceID.fromResource(primary)));
    // An object that has never been mapped is in no index, and its owner must not miss it.
    if (primary.getMetadata().getUid() != null) {
      cache.ownedBy(primary).stream()
          .filter(child -> child.gvk().groupKind().equals(kind))
          .forEach(CachedObject::json);
    }
    return found;
  }

  @Override
  public void close() {
    subscription.close();
  }

  private final class Handler implements ResourceEventHandler<GenericKubernetesResource> {
    @Override
    public void onAdd(GenericKubernetesResource object) {
      try {
        events.added(object);
      } finally {
        // A semaphore throws when its count overflows.
        adds.release(adds.availablePermits() < Integer.MAX_VALUE ? 1 : 0);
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
