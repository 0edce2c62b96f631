package dev.restmapper.cache;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.cache.KindState.Absent;
import dev.restmapper.cache.KindState.ByNamespace;
import dev.restmapper.cache.KindState.ClusterWide;
import dev.restmapper.cache.KindState.Doubted;
import dev.restmapper.cache.KindState.Stopped;
import dev.restmapper.cache.KindState.Unresolved;
import dev.restmapper.cache.KindState.Unwatchable;
import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.internal.kinds.RemovalCheck;
import dev.restmapper.internal.kinds.RemovalCheck.Held;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One kind: which watches it has, given its mapping and our rights.
 *
 * <p>The kind has one {@link KindStore} for life, and watches that come and go. Discovery decides
 * whether there are any, and {@link KindScopes} decides where. An outage moves nothing in this
 * table: it only makes a watch, or a kind with none, say that it is stalled.
 *
 * <pre>
 * From         On                                       To           The stored objects
 * any          the kind is proven absent (1)            Absent       are reported as deleted
 * any          it has a new plural or scope (1)         ClusterWide  are reported as deleted
 * any          it has a new version (2)                 ClusterWide  stay, until a list updates them
 * any          it lacks a verb or the pinned version    Unwatchable  stay
 * Doubted      discovery lists it again                 as before    stay
 * ClusterWide  a namespaced kind's watch is refused     ByNamespace  stay
 * ByNamespace  the cluster-wide list is granted         ClusterWide  stay, until the list ends
 * any          stop or close                            Stopped      are dropped, with no event
 *
 * (1) It is Doubted until the {@link RemovalCheck} agrees.
 * (2) If the old version is still served and has worked, a {@link VersionTrial} has to pass first.
 * A kind begins as Unresolved. In a confined cache, a namespaced one is never ClusterWide.
 * </pre>
 *
 * <p>This object's monitor guards the state, the store and the watches, and a {@link WaitingRead}
 * waits on it. No user's code runs under it, and nothing under it waits for the server. A read of a
 * synced scope does not take it, and goes by the {@link KindSnapshot}.
 */
final class KindCache {
  private static final Logger log = LoggerFactory.getLogger(KindCache.class);

  /** How often a doubt is looked at, because time alone can end it. */
  private static final long RECHECK_NANOS = SECONDS.toNanos(1);

  private final GroupKind kind;
  private final CacheContext context;
  private final KindSpec spec;
  private final KindStore store = new KindStore();
  private final KindScopes scopes;
  private final RemovalCheck removal;
  private final Set<Subscriber> handlers = new HashSet<>();

  private KindState state =
      new Unresolved(new CacheStatus(CacheState.SYNCING, "discovery has not been read"));

  /** The mapper's latest mapping, which may be of a version that is still on trial. */
  private @Nullable RestMapping following;

  private @Nullable VersionTrial trial;
  private Scheduler.Timer recheck = Scheduler.Timer.NONE;
  private CacheStatus announced = CacheStatus.UNWATCHED;
  private boolean warned;
  private volatile KindSnapshot snapshot = new KindSnapshot(CacheStatus.UNWATCHED, null, null);

  KindCache(GroupKind kind, CacheContext context) {
    this.kind = kind;
    this.context = context;
    spec = context.spec(kind);
    scopes = new KindScopes(this, context);
    removal =
        new RemovalCheck(
            (mapping, watched) -> context.internals().isDeletionConfirmed(mapping, watched),
            context.scheduler()::nanoTime);
  }

  /** Brings the watches into line with the mapper's last read. */
  synchronized void catchUp() {
    MapperInternals mapper = context.internals();
    boolean wasServed = state.known().isPresent();
    Presence presence = mapper.current(kind, spec.version(), wasServed);
    boolean lacksChosen = presence instanceof Presence.Absent && !spec.version().isEmpty();
    follow(lacksChosen ? mapper.current(kind, "", wasServed) : presence);
  }

  synchronized void follow(Presence presence) {
    if (state instanceof Stopped) {
      return;
    }
    if (!(presence instanceof Presence.Unknown unknown)) {
      moveToLocked(presence.mappingOrProvenAbsent().orElse(null));
    } else if (unknown.outage() && state instanceof Unresolved) {
      state = new Unresolved(stalledBy(unknown));
    } else {
      // An outage is no proof, so it does not count towards the time of an absence.
      state.known().ifPresent(removal::served);
    }
    publishLocked(context.scheduler().wallClock());
  }

  private void moveToLocked(@Nullable RestMapping next) {
    state = state.undoubted();
    following = next;
    RestMapping own = state.known().orElse(null);
    if (own != null && next != null && sameResource(own, next)) {
      removal.served(own);
      if (!staysLocked(own, next)) {
        restartLocked(next);
      }
    } else if (own == null || acceptsRemovalLocked(own)) {
      snapshot = snapshot.answeringNothing();
      store.deleteAll(
          () -> {
            restartLocked(next);
            publishLocked(context.scheduler().wallClock());
          });
    }
  }

  /** Objects survive a change of version, but another plural or scope means another CRD. */
  private static boolean sameResource(RestMapping a, RestMapping b) {
    return a.gvr().resource().equals(b.gvr().resource()) && a.isNamespaced() == b.isNamespaced();
  }

  /** Whether the watches stay as they are, for good or while the next version is on trial. */
  private boolean staysLocked(RestMapping own, RestMapping next) {
    boolean unwatchable = spec.whyUnwatchable(next).isPresent();
    if (own.gvr().equals(next.gvr())) {
      endTrialLocked();
      return (state instanceof Unwatchable) == unwatchable;
    }
    List<ScopeWatch> working = state.watches().stream().filter(ScopeWatch::hasWorked).toList();
    if (unwatchable
        || working.isEmpty()
        || context.internals().current(kind, own.gvk().version(), true)
            instanceof Presence.Absent) {
      return false;
    }
    if (trial == null || !trial.isOf(next)) {
      endTrialLocked();
      trial = new VersionTrial(next, working, context, this::catchUp);
    }
    return !trial.hasPassed();
  }

  private void endTrialLocked() {
    if (trial != null) {
      trial.stop();
      trial = null;
    }
  }

  /** If it does not, the kind is Doubted. */
  private boolean acceptsRemovalLocked(RestMapping own) {
    try {
      removal.absent(heldLocked(own));
      return true;
    } catch (DiscoveryUnavailableException notKnown) {
      state = new Doubted(state, nullToEmpty(notKnown.getMessage()));
      following = null;
      recheck.cancel();
      recheck = context.scheduler().schedule(RECHECK_NANOS, this::catchUp);
      return false;
    }
  }

  /** If only the scope has changed, the old watch still works, and brings the new CRD's objects. */
  private Held heldLocked(RestMapping own) {
    if (!store.objects().hasAny(own.isNamespaced())) {
      return Held.NONE;
    }
    return state.watches().stream().anyMatch(watch -> watch.state() == CacheState.SYNCED)
        ? Held.WATCHED
        : Held.UNWATCHED;
  }

  /** Call this when the objects or the watches have changed, which may end a doubt. */
  void recheckRemovalLocked() {
    if (state instanceof Doubted) {
      context.scheduler().execute(this::catchUp);
    }
  }

  /**
   * For a caller whom the mapper has told that the kind is absent. It throws if that is in doubt.
   */
  synchronized void checkAbsence() {
    catchUp();
    if (state instanceof Doubted) {
      throw new CacheUnavailableException(kind, CacheState.STALLED, state.status().reason());
    }
  }

  private void restartLocked(@Nullable RestMapping mapping) {
    state.watches().forEach(ScopeWatch::stop);
    endTrialLocked();
    if (mapping == null) {
      state = new Absent();
      return;
    }
    removal.served(mapping);
    Optional<String> obstacle = spec.whyUnwatchable(mapping);
    if (obstacle.isPresent()) {
      store.followNothing();
    }
    state = obstacle.isPresent() ? new Unwatchable(mapping, obstacle.get()) : scopes.start(mapping);
  }

  private static CacheStatus stalledBy(Presence.Unknown outage) {
    return new CacheStatus(CacheState.STALLED, nullToEmpty(outage.reason().getMessage()));
  }

  /**
   * Takes in a change to the state of a watch.
   *
   * @param asOf when the kind was last up to date, should this change end that
   */
  void watchChangedLocked(Instant asOf) {
    publishLocked(asOf);
    recheckRemovalLocked();
  }

  private void publishLocked(Instant asOf) {
    state = scopes.next(state);
    CacheStatus status = state.status();
    scopes.synced(status.namespaces());
    snapshot = snapshot.then(status, following, asOf);
    CacheStatus shown = status();
    if (shown.isNewsAfter(announced)) {
      announced = shown;
      context.statusListeners().send(kind, shown);
    }
    warnHandlersLocked(status);
    notifyAll();
  }

  /** Readers get an exception, but a handler would just hear nothing. */
  private void warnHandlersLocked(CacheStatus status) {
    boolean hopeless =
        status.state() == CacheState.DENIED || status.state() == CacheState.UNSUPPORTED;
    if (hopeless && !warned && !handlers.isEmpty()) {
      warned = true;
      log.warn("The cache cannot watch {}: {}", kind, status.reason());
    }
  }

  /** Adds a handler of this kind, which ends when the kind is stopped. */
  synchronized void addHandler(Subscriber handler) {
    handlers.add(handler);
    store.subscribe(handler);
  }

  /** Adds a listener to all kinds, which outlives this one. */
  synchronized void addListener(Subscriber listener) {
    store.subscribe(listener);
  }

  synchronized void unsubscribe(Subscriber subscriber) {
    handlers.remove(subscriber);
    store.unsubscribe(subscriber);
  }

  synchronized void retry() {
    state.watches().forEach(ScopeWatch::tryAgain);
  }

  synchronized void stop() {
    state.watches().forEach(ScopeWatch::stop);
    endTrialLocked();
    state = new Stopped();
    following = null;
    snapshot = snapshot.answeringNothing();
    handlers.forEach(Subscriber::close);
    handlers.clear();
    store.discard();
    publishLocked(context.scheduler().wallClock());
  }

  KindState stateLocked() {
    return state;
  }

  KindStore storeLocked() {
    return store;
  }

  KindScopes scopesLocked() {
    return scopes;
  }

  /** The one watch that answers for a scope, if there is one. A namespace's starts on demand. */
  Optional<ScopeWatch> watchForLocked(@Nullable String namespace) {
    if (state instanceof ClusterWide whole) {
      return Optional.of(whole.watch());
    }
    if (state instanceof ByNamespace split && namespace != null && context.mayWatch(namespace)) {
      boolean isNew = !split.namespaces().containsKey(namespace);
      ScopeWatch watch = scopes.watchOf(split, namespace);
      if (isNew) {
        publishLocked(context.scheduler().wallClock());
      }
      return Optional.of(watch);
    }
    return Optional.empty();
  }

  KindSnapshot snapshot() {
    return snapshot;
  }

  CacheStatus status() {
    KindSnapshot shown = snapshot;
    CacheStatus status = shown.status();
    if (status.state() == CacheState.ABSENT
        && context.internals().current(kind, "", false) instanceof Presence.Unknown unknown
        && unknown.outage()) {
      status = stalledBy(unknown);
    }
    return status.with(
        shown.isUpToDate() ? context.scheduler().wallClock() : shown.lastUpToDate(),
        store.read(objects -> objects.count(null)));
  }

  /** Reads with no lock. It returns null unless the scope is synced in this mapping throughout. */
  <T> @Nullable T readIfSynced(
      RestMapping mapping, @Nullable String namespace, Function<ObjectIndex, T> reader) {
    KindSnapshot before = snapshot;
    if (!mapping.equals(before.following()) || !before.covers(namespace)) {
      return null;
    }
    T result = store.read(reader);
    return Identity.same(before, snapshot) ? result : null;
  }

  /** Reads whatever the store has. It starts the watch of a namespace, as any read does. */
  <T> T readLastKnown(@Nullable String namespace, Function<ObjectIndex, T> reader) {
    if (namespace != null && !snapshot.covers(namespace)) {
      synchronized (this) {
        watchForLocked(namespace);
      }
    }
    return store.read(reader);
  }

  List<CachedObject> ownedBy(String uid) {
    return store.ownedBy(uid);
  }
}
