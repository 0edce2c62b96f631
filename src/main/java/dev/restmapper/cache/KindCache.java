package dev.restmapper.cache;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.restmapper.cache.KindState.Absent;
import dev.restmapper.cache.KindState.ByNamespace;
import dev.restmapper.cache.KindState.ClusterWide;
import dev.restmapper.cache.KindState.Stopped;
import dev.restmapper.cache.KindState.Unresolved;
import dev.restmapper.cache.KindState.Unwatchable;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One kind: which watches it has, given its mapping and our rights.
 *
 * <p>The kind has one {@link KindStore} for life, and watches that come and go. Discovery decides
 * whether there are any, and the server's refusals decide whether there is one for the cluster or
 * one for each namespace. The two sorts never write to the store at the same time. An outage moves
 * nothing in this table: it only makes a watch, or a kind with none, say that it is stalled.
 *
 * <pre>
 * From         On                                       To           The stored objects
 * any          the kind is proven absent                Absent       are reported as deleted
 * any          it lacks a verb or the pinned version    Unwatchable  stay
 * any          it has a new version                     ClusterWide* stay, until a list updates them
 * any          it has a new plural or scope             ClusterWide* are reported as deleted
 * ClusterWide  a namespaced kind's watch is refused     ByNamespace  stay
 * ByNamespace  the cluster-wide list is granted         ClusterWide  stay, until the list ends
 * any          stop or close                            Stopped      are dropped, with no event
 *
 * * ByNamespace, for a namespaced kind in a confined cache. A kind begins as Unresolved.
 * </pre>
 *
 * <p>This object's monitor guards the state, the store and the watches, and a {@link WaitingRead}
 * waits on it. No user's code runs under it, and nothing under it waits for the server.
 */
final class KindCache {
  private static final Logger log = LoggerFactory.getLogger(KindCache.class);
  private static final long REFUSAL_NANOS = MINUTES.toNanos(1);

  /** A deleted namespace looks like any other refusal, and would be asked about for ever. */
  private static final int MAX_NAMESPACE_RETRIES = 5;

  private final GroupKind kind;
  private final CacheContext context;
  private final KindSpec spec;
  private final KindStore store = new KindStore();
  private final Set<Subscriber> handlers = new HashSet<>();

  /** The fallback namespaces, and those that were asked for and synced. Handlers rely on both. */
  private final Set<String> wantedNamespaces;

  private KindState state =
      new Unresolved(new CacheStatus(CacheState.SYNCING, "discovery has not been read"));
  private boolean upToDate;
  private @Nullable Instant lastUpToDate;
  private boolean warned;

  KindCache(GroupKind kind, CacheContext context) {
    this.kind = kind;
    this.context = context;
    spec = context.spec(kind);
    wantedNamespaces = new HashSet<>(context.namespaces());
  }

  /** Brings the watches into line with the mapper's last read. */
  synchronized void catchUp() {
    MapperInternals mapper = context.internals();
    boolean wasServed = state.known().isPresent();
    Presence presence = mapper.current(kind, spec.version(), wasServed);
    boolean lacksPinned = presence instanceof Presence.Absent && !spec.version().isEmpty();
    follow(lacksPinned ? mapper.current(kind, "", wasServed) : presence);
  }

  synchronized void follow(Presence presence) {
    if (presence instanceof Presence.Unknown unknown) {
      // An outage changes nothing for a kind that is known.
      if (unknown.outage() && state instanceof Unresolved) {
        state = new Unresolved(stalledBy(unknown));
      }
      return;
    }
    Optional<RestMapping> next = presence.mappingOrProvenAbsent();
    if (state instanceof Stopped || next.filter(this::follows).isPresent()) {
      return;
    }
    state.watches().forEach(ScopeWatch::stop);
    if (state.known().filter(old -> next.isPresent() && sameResource(old, next.get())).isEmpty()) {
      store.deleteAll();
    }
    state = next.map(this::startLocked).orElseGet(Absent::new);
    watchChangedLocked(context.scheduler().wallClock());
  }

  private KindState startLocked(RestMapping mapping) {
    Optional<String> obstacle = spec.whyUnwatchable(mapping);
    if (obstacle.isPresent()) {
      store.followNothing();
      return new Unwatchable(mapping, obstacle.get());
    }
    return mapping.isNamespaced() && context.confined()
        ? splitLocked(mapping, null)
        : new ClusterWide(mapping, new ScopeWatch(this, context, mapping, null).start());
  }

  private ByNamespace splitLocked(RestMapping mapping, @Nullable ScopeWatch refused) {
    ByNamespace split = new ByNamespace(mapping, refused, new TreeMap<>());
    wantedNamespaces.forEach(namespace -> watchOfLocked(split, namespace));
    return split;
  }

  private ScopeWatch watchOfLocked(ByNamespace split, String namespace) {
    return split
        .namespaces()
        .computeIfAbsent(
            namespace, key -> new ScopeWatch(this, context, split.mapping(), key).start());
  }

  private static CacheStatus stalledBy(Presence.Unknown outage) {
    return new CacheStatus(CacheState.STALLED, nullToEmpty(outage.reason().getMessage()));
  }

  synchronized boolean follows(RestMapping other) {
    RestMapping own = state.known().orElse(null);
    return own != null
        && own.gvr().equals(other.gvr())
        && sameResource(own, other)
        && (state instanceof Unwatchable) == spec.whyUnwatchable(other).isPresent();
  }

  /** Objects survive a change of version, but another plural or scope means another CRD. */
  private static boolean sameResource(RestMapping a, RestMapping b) {
    return a.gvr().resource().equals(b.gvr().resource()) && a.isNamespaced() == b.isNamespaced();
  }

  KindState stateLocked() {
    return state;
  }

  KindStore storeLocked() {
    return store;
  }

  /**
   * Makes the transitions that follow from the states of the watches, and wakes the readers.
   *
   * @param asOf when the kind was last up to date, should this change end that
   */
  void watchChangedLocked(Instant asOf) {
    if (state instanceof ClusterWide whole
        && whole.mapping().isNamespaced()
        && whole.watch().state() == CacheState.DENIED) {
      state = splitLocked(whole.mapping(), whole.watch());
    } else if (state instanceof ByNamespace split) {
      ScopeWatch clusterWide = split.refused();
      if (clusterWide != null && clusterWide.state() != CacheState.DENIED) {
        split.namespaces().values().forEach(ScopeWatch::stop);
        state = new ClusterWide(split.mapping(), clusterWide);
      }
    }
    CacheStatus status = state.status();
    wantedNamespaces.addAll(status.namespaces());
    lastUpToDate = upToDate ? asOf : lastUpToDate;
    upToDate = status.state() == CacheState.SYNCED || status.state() == CacheState.PARTIAL;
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

  /**
   * Remembers a refusal for a while, and then asks again. A namespace that only a read has named is
   * given up instead, at once unless a subscriber relies on it. The next read of it asks again.
   */
  void watchRefusedLocked(ScopeWatch watch) {
    String namespace = watch.namespace();
    if (namespace == null || context.namespaces().contains(namespace)) {
      watch.later(REFUSAL_NANOS, watch::tryAgain);
    } else if (wantedNamespaces.contains(namespace)
        && store.hasSubscribers()
        && watch.refusals() <= MAX_NAMESPACE_RETRIES) {
      watch.later(REFUSAL_NANOS, watch::tryAgain);
    } else {
      watch.later(REFUSAL_NANOS, () -> giveUpLocked(namespace));
    }
  }

  private void giveUpLocked(String namespace) {
    wantedNamespaces.remove(namespace);
    if (state instanceof ByNamespace split) {
      split.namespaces().remove(namespace);
    }
  }

  /** Adds a handler of this kind, which keeps the kind in use and ends when it is stopped. */
  synchronized void addHandler(Subscriber handler) {
    handlers.add(handler);
    store.subscribe(handler);
  }

  /** Adds a listener to all kinds, which does neither. */
  synchronized void addListener(Subscriber listener) {
    store.subscribe(listener);
  }

  synchronized void unsubscribe(Subscriber subscriber) {
    handlers.remove(subscriber);
    store.unsubscribe(subscriber);
  }

  synchronized boolean hasHandlers() {
    return !handlers.isEmpty();
  }

  synchronized boolean hasWatches() {
    return !state.watches().isEmpty();
  }

  synchronized void stop() {
    state.watches().forEach(ScopeWatch::stop);
    state = new Stopped();
    handlers.forEach(Subscriber::close);
    handlers.clear();
    store.discard();
    watchChangedLocked(context.scheduler().wallClock());
  }

  synchronized CacheStatus status() {
    CacheStatus status = state.status();
    if (state instanceof Absent
        && context.internals().current(kind, "", false) instanceof Presence.Unknown unknown
        && unknown.outage()) {
      status = stalledBy(unknown);
    }
    return status.with(
        upToDate ? context.scheduler().wallClock() : lastUpToDate, store.objects().count(null));
  }

  /** Reads whatever the store has. It starts the watch of a namespace, as any read does. */
  synchronized <T> T readLastKnown(@Nullable String namespace, Function<ObjectIndex, T> reader) {
    watchForLocked(namespace);
    return reader.apply(store.objects());
  }

  synchronized List<CachedObject> ownedBy(String uid) {
    return store.ownedBy(uid);
  }

  /** The one watch that answers for a scope, if there is one. A namespace's starts on demand. */
  Optional<ScopeWatch> watchForLocked(@Nullable String namespace) {
    if (state instanceof ClusterWide whole) {
      return Optional.of(whole.watch());
    }
    if (state instanceof ByNamespace split && namespace != null && context.mayWatch(namespace)) {
      return Optional.of(watchOfLocked(split, namespace));
    }
    return Optional.empty();
  }
}
