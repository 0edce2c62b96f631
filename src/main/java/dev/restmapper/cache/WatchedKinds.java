package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.MoreExecutors;
import dev.restmapper.Registration;
import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The kinds that the cache holds. It passes the mapper's snapshots on to them, and drops idle ones.
 */
final class WatchedKinds {
  private static final long SWEEP_NANOS = SECONDS.toNanos(1);

  /** So that reads of ever new absent kinds do not add up. */
  private static final long ABSENT_IDLE_NANOS = SECONDS.toNanos(60);

  /** Keeps a kind from counting as idle until it is closed. */
  record Hold(KindCache cache, AtomicInteger holders) implements AutoCloseable {
    @Override
    public void close() {
      holders.decrementAndGet();
    }
  }

  /** A kind, and what says whether it is in use. */
  private static final class Entry {
    final KindCache cache;
    final AtomicInteger holders = new AtomicInteger();
    long lastUsed;

    /** Whether eager mode holds it, in which case it is never idle. */
    boolean eager;

    Entry(KindCache cache) {
      this.cache = cache;
    }
  }

  private final CacheContext context;
  private final long idleNanos;
  private final @Nullable EagerLoader eager;
  private final Executor inOrder;
  private final Map<GroupKind, Entry> kinds = new ConcurrentHashMap<>();

  // Guarded by this, which is taken before any kind's lock.
  private final Set<Subscriber> listeners = new HashSet<>();
  private @Nullable DiscoverySnapshot applied;
  private @Nullable CompletableFuture<Void> queuedCatchUp;
  private @Nullable Registration changes;
  private volatile boolean closed;

  /**
   * Creates the set.
   *
   * @param idleNanos 0 to keep idle kinds
   * @param eagerLimit negative for no eager mode
   */
  WatchedKinds(CacheContext context, long idleNanos, int eagerLimit) {
    this.context = context;
    this.idleNanos = idleNanos;
    inOrder = MoreExecutors.newSequentialExecutor(context.scheduler()::callBack);
    eager = eagerLimit < 0 ? null : new EagerLoader(context, eagerLimit, this::useEagerly);
  }

  /** Starts to follow the mapper, which counts as its first use. */
  synchronized void start() {
    if (changes == null) {
      changes = context.mapper().subscribe(change -> catchUpSoon());
      context.scheduler().schedule(SWEEP_NANOS, this::sweep);
    }
  }

  void checkOpen() {
    checkState(!closed, "The cache is closed");
  }

  private Entry useLocked(GroupKind kind) {
    checkOpen();
    start();
    Entry entry = kinds.get(kind);
    if (entry == null) {
      entry = new Entry(new KindCache(kind, context));
      listeners.forEach(entry.cache::addListener);
      kinds.put(kind, entry);
      if (applied != null) {
        entry.cache.follow(applied);
      }
    }
    entry.lastUsed = context.scheduler().nanoTime();
    return entry;
  }

  /** Starts a kind if need be, for a caller that looks it up itself. */
  synchronized Hold hold(GroupKind kind) {
    Entry entry = useLocked(kind);
    entry.holders.incrementAndGet();
    return new Hold(entry.cache, entry.holders);
  }

  /**
   * Starts a kind if need be, with a lookup that nobody waits for. Empty if the cache is closed.
   */
  synchronized Optional<KindCache> useInBackground(GroupKind kind) {
    if (closed) {
      return Optional.empty();
    }
    if (!kinds.containsKey(kind)) {
      startInBackground(kind);
    }
    return Optional.of(useLocked(kind).cache);
  }

  /** Starts a kind, and looks for it again unless discovery has already given it a watch. */
  synchronized void startInBackground(GroupKind kind) {
    if (!useLocked(kind).cache.hasWatches()) {
      context.scheduler().execute(() -> lookUpSoon(kind));
    }
  }

  private synchronized void useEagerly(GroupKind kind) {
    if (!closed) {
      useLocked(kind).eager = true;
    }
  }

  synchronized Registration subscribe(GroupKind kind, Subscriber handler) {
    startInBackground(kind);
    KindCache cache = useLocked(kind).cache;
    cache.addHandler(handler);
    return () -> {
      handler.close();
      cache.unsubscribe(handler);
    };
  }

  synchronized Registration subscribeAll(Subscriber listener) {
    checkOpen();
    listeners.add(listener);
    kinds.values().forEach(entry -> entry.cache.addListener(listener));
    return () -> unsubscribeAll(listener);
  }

  private synchronized void unsubscribeAll(Subscriber listener) {
    listener.close();
    listeners.remove(listener);
    kinds.values().forEach(entry -> entry.cache.unsubscribe(listener));
  }

  Optional<CacheStatus> status(GroupKind kind) {
    return Optional.ofNullable(kinds.get(kind)).map(entry -> entry.cache.status());
  }

  Map<GroupKind, CacheStatus> statuses() {
    return ImmutableMap.copyOf(Maps.transformValues(kinds, entry -> entry.cache.status()));
  }

  List<CachedObject> ownedBy(String uid) {
    return kinds.values().stream().flatMap(entry -> entry.cache.ownedBy(uid).stream()).toList();
  }

  private void lookUpSoon(GroupKind kind) {
    var unused = lookUpInBackground(kind);
  }

  /**
   * Makes the mapper reload if the kind was installed after its last read, and then catches up. The
   * future never fails: the catch-up puts any error into the kind's status.
   */
  CompletableFuture<?> lookUpInBackground(GroupKind kind) {
    String version = context.spec(kind).version();
    CompletableFuture<?> lookup;
    try {
      lookup =
          version.isEmpty()
              ? context.mapper().findAsync(kind)
              : context
                  .mapper()
                  .findAsync(new GroupVersionKind(kind.group(), version, kind.kind()));
    } catch (IllegalStateException mapperClosed) {
      return catchUp();
    }
    return lookup.handle((mapping, error) -> true).thenCompose(ended -> catchUp());
  }

  private void catchUpSoon() {
    var unused = catchUp();
  }

  /**
   * Applies the mapper's present snapshot. Readers and the mapper's events both only ask for this,
   * so that an older snapshot never follows a newer one.
   */
  synchronized CompletableFuture<Void> catchUp() {
    if (closed) {
      return CompletableFuture.completedFuture(null);
    }
    if (queuedCatchUp == null) {
      CompletableFuture<Void> done = new CompletableFuture<>();
      queuedCatchUp = done;
      inOrder.execute(() -> catchUp(done));
    }
    return queuedCatchUp;
  }

  private void catchUp(CompletableFuture<Void> done) {
    synchronized (this) {
      queuedCatchUp = null;
    }
    try {
      apply(context.mapper().snapshot());
    } catch (DiscoveryUnavailableException | IllegalStateException e) {
      kinds.values().forEach(entry -> entry.cache.discoveryFailed(e));
    } finally {
      done.complete(null);
    }
  }

  private synchronized void apply(DiscoverySnapshot snapshot) {
    if (!closed && !Identity.same(snapshot, applied)) {
      applied = snapshot;
      kinds.forEach(
          (kind, entry) -> {
            entry.cache.follow(snapshot);
            // If it comes back it may be large, so it is to be counted again.
            if (entry.eager && isAbsent(entry) && !entry.cache.hasHandlers()) {
              stop(kind);
            }
          });
      if (eager != null) {
        eager.follow(snapshot);
      }
    }
  }

  private static boolean isAbsent(Entry entry) {
    return entry.cache.status().state() == CacheState.ABSENT;
  }

  private synchronized void sweep() {
    if (context.transport().isClosed()) {
      close();
      return;
    }
    long now = context.scheduler().nanoTime();
    kinds.forEach(
        (kind, entry) -> {
          long idle = now - entry.lastUsed;
          if (entry.cache.hasHandlers() || entry.holders.get() > 0) {
            entry.lastUsed = now;
          } else if (!entry.eager
              && ((idleNanos > 0 && idle >= idleNanos)
                  || (idle >= ABSENT_IDLE_NANOS && isAbsent(entry)))) {
            stop(kind);
          }
        });
    // The end of an outage can turn "not known" into "absent" with no change event.
    if (applied != null && !applied.unavailableGroupVersions().isEmpty()) {
      catchUpSoon();
    }
    context.scheduler().schedule(SWEEP_NANOS, this::sweep);
  }

  synchronized void stop(GroupKind kind) {
    Entry entry = kinds.remove(kind);
    if (entry != null) {
      entry.cache.stop();
    }
  }

  synchronized void close() {
    closed = true;
    if (changes != null) {
      changes.close();
    }
    listeners.forEach(Subscriber::close);
    kinds.keySet().forEach(this::stop);
    if (queuedCatchUp != null) {
      queuedCatchUp.complete(null);
    }
    context.transport().close();
    context.scheduler().shutdown();
  }
}
