package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.Registration;
import dev.restmapper.internal.concurrent.CloseCheck;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The kinds that the cache holds. It has them follow the mapper's reads, and drops idle ones. Its
 * lock is taken before that of any kind.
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
  private final Map<GroupKind, Entry> kinds = new ConcurrentHashMap<>();

  @GuardedBy("this")
  private final Set<Subscriber> listeners = new HashSet<>();

  /** The last snapshot that eager mode has seen. */
  @GuardedBy("this")
  private @Nullable DiscoverySnapshot counted;

  @GuardedBy("this")
  private @Nullable Runnable stopFollowing;

  private final AtomicBoolean catchUpQueued = new AtomicBoolean();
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
    eager = eagerLimit < 0 ? null : new EagerLoader(context, eagerLimit, this::useEagerly);
  }

  /** Starts to follow the mapper, which counts as its first use. */
  synchronized void start() {
    if (stopFollowing == null) {
      stopFollowing = context.internals().follow(this::catchUpSoon);
      context.scheduler().schedule(SWEEP_NANOS, this::sweep);
      CloseCheck.whenClosed(context.transport()::isClosed, context.scheduler(), this::close);
    }
  }

  void checkOpen() {
    checkState(!closed, "The cache is closed");
  }

  @GuardedBy("this")
  private Entry useLocked(GroupKind kind) {
    checkOpen();
    start();
    Entry entry = kinds.get(kind);
    if (entry == null) {
      entry = new Entry(new KindCache(kind, context));
      listeners.forEach(entry.cache::addListener);
      kinds.put(kind, entry);
      entry.cache.catchUp();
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
      lookup = Futures.done();
    }
    return lookup.handle((mapping, error) -> true).thenRun(() -> catchUp(kind));
  }

  private void catchUpSoon() {
    if (catchUpQueued.compareAndSet(false, true)) {
      context.scheduler().execute(this::catchUp);
    }
  }

  private void catchUp(GroupKind kind) {
    Optional.ofNullable(kinds.get(kind)).ifPresent(entry -> entry.cache.catchUp());
  }

  private synchronized void catchUp() {
    catchUpQueued.set(false);
    kinds.forEach(
        (kind, entry) -> {
          entry.cache.catchUp();
          // If it comes back it may be large, so it is to be counted again.
          if (entry.eager && isAbsent(entry) && !entry.cache.hasHandlers()) {
            stop(kind);
          }
        });
    DiscoverySnapshot snapshot = context.mapper().current().orElse(null);
    if (eager != null && !closed && snapshot != null && !Identity.same(snapshot, counted)) {
      counted = snapshot;
      eager.follow(snapshot);
    }
  }

  private static boolean isAbsent(Entry entry) {
    return entry.cache.status().state() == CacheState.ABSENT;
  }

  private synchronized void sweep() {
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
    if (stopFollowing != null) {
      stopFollowing.run();
    }
    listeners.forEach(Subscriber::close);
    kinds.keySet().forEach(this::stop);
    context.transport().close();
    context.scheduler().shutdown();
  }
}
