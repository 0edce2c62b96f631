package dev.restmapper.josdk;

import static com.google.common.base.Preconditions.checkState;

import dev.restmapper.cache.CacheState;
import dev.restmapper.cache.CachedObject;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.health.Status;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The life of a {@link DynamicEventSource}. The cache follows the CRD by itself. It is replaced
 * when the namespaces change, and when rights are granted, which it would notice only after a
 * minute. This object's monitor orders those replacements; reads and health checks do not take it.
 */
final class LiveSecondaries<P extends HasMetadata> {
  private final EventSourceContext<P> context;
  private final FollowedKind kind;
  private final String labelSelector;
  private final SecondaryEvents<?> events;
  private final Primaries<P> primaries;
  private final Rights rights;

  /** Where each primary's last read found objects. A cache that is replaced forgets that. */
  private final Map<ResourceID, Set<String>> seenIn = new ConcurrentHashMap<>();

  /** What the reviews said at the last tick. Only ticks use it. */
  private boolean hadRights;

  /** Null while the source is not running. */
  private volatile @Nullable Secondaries secondaries;

  LiveSecondaries(
      EventSourceContext<P> context,
      GroupVersionKind gvk,
      String labelSelector,
      SecondaryEvents<?> events,
      Primaries<P> primaries) {
    KubernetesClient client = context.getClient();
    this.context = context;
    this.labelSelector = labelSelector;
    this.events = events;
    this.primaries = primaries;
    kind = new FollowedKind(client, MappedKubernetesClient.wrap(client).mapper(), gvk);
    rights = new Rights(client, Rights.TO_WATCH, () -> running().namespaces());
  }

  void start() {
    if (secondaries == null) {
      startUnlessRunning();
    }
  }

  private synchronized void startUnlessRunning() {
    if (secondaries == null) {
      openLocked(Namespaces.ofController(context));
      kind.start(this::noticeAGrant, this::catchUp);
    }
  }

  synchronized void moveTo(Set<String> others) {
    if (secondaries != null && !others.equals(secondaries.namespaces())) {
      openLocked(others);
    }
  }

  private void openLocked(Set<String> where) {
    boolean served = kind.find() instanceof Presence.Served;
    Secondaries old = secondaries;
    Secondaries next = new Secondaries(context.getClient(), kind, labelSelector, where, events);
    secondaries = next;
    try {
      if (served) {
        next.awaitFirstList(
            context.getControllerConfiguration().getConfigurationService().cacheSyncTimeout());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      next.opened();
      if (old != null) {
        old.handOver();
      }
    }
  }

  void stop() {
    // This comes first as well, to interrupt a replacement that holds the monitor.
    kind.stop();
    synchronized (this) {
      kind.stop();
      Secondaries last = secondaries;
      secondaries = null;
      if (last != null) {
        last.close();
      }
    }
  }

  private Secondaries running() {
    Secondaries present = secondaries;
    checkState(present != null, "The event source for %s is not running", kind.gvk());
    return present;
  }

  List<CachedObject> of(P primary) {
    ResourceID id = ResourceID.fromResource(primary);
    Optional<Answer> answer = Optional.empty();
    try {
      Optional<RestMapping> mapping = findMapping();
      Secondaries present = running();
      Optional<List<CachedObject>> all = mapping.flatMap(served -> present.allOf(id));
      present.checkChildrenOf(primary);
      // One 403 can come from a server whose authorizer has not caught up.
      boolean unexplained =
          all.isEmpty()
              && mapping.isPresent()
              && isRefusal(present.status().state())
              && rights.missing(mapping.get()).isEmpty();
      answer = Optional.of(new Answer(mapping, all.isPresent()));
      if (unexplained) {
        throw present.cannotTell(id);
      }
      List<CachedObject> found =
          all.orElseGet(() -> present.visibleOf(id, seenIn.getOrDefault(id, Set.of())));
      seenIn.put(id, Secondaries.namespacesOf(found));
      return found;
    } finally {
      primaries.told(primary, answer);
    }
  }

  /** Empty only if the cache's objects do not speak against the kind's absence. */
  private Optional<RestMapping> findMapping() {
    Optional<RestMapping> mapping = kind.find().mappingOrProvenAbsent();
    if (mapping.isEmpty()) {
      running().checkAbsence();
    }
    return mapping;
  }

  private static boolean isRefusal(CacheState state) {
    return state == CacheState.DENIED || state == CacheState.PARTIAL;
  }

  private void catchUp() {
    seenIn.keySet().removeIf(primaries::isGone);
    Optional<RestMapping> mapping = findMapping();
    CacheState state = mapping.isEmpty() ? CacheState.ABSENT : running().awaitOutcome().state();
    if (Secondaries.isSettled(state)) {
      primaries.reconcileUnlessTold(new Answer(mapping, state == CacheState.SYNCED));
    }
  }

  private void noticeAGrant() {
    if (!(kind.current() instanceof Presence.Served served)
        || !isRefusal(running().status().state())) {
      rights.forget();
      hadRights = false;
      return;
    }
    rights.tick();
    boolean hasRights = rights.missing(served.mapping()).isEmpty();
    // If the reviews say yes and the list still says no, the cache is replaced only once.
    if (hasRights && !hadRights) {
      reopen();
    }
    hadRights = hasRights;
  }

  private synchronized void reopen() {
    if (secondaries != null) {
      openLocked(secondaries.namespaces());
    }
  }

  /** An operator is restarted for bad health, which can mend nothing but a watch that is down. */
  Status health() {
    Secondaries present = secondaries;
    CacheState state = present == null ? CacheState.UNWATCHED : present.status().state();
    if (Secondaries.isSettled(state)) {
      return Status.HEALTHY;
    }
    return state == CacheState.STALLED && kind.current() instanceof Presence.Served
        ? Status.UNHEALTHY
        : Status.UNKNOWN;
  }
}
