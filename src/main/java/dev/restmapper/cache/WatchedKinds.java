package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.MoreExecutors;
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
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The kinds that the cache holds. It has them follow the mapper's reads, and drops idle ones.
 *
 * <p>Its lock is only for adding a kind or a listener, and is never held while waiting for the lock
 * of a kind. So a kind that is busy delays no read of another.
 */
final class WatchedKinds {
  private static final long SWEEP_NANOS = SECONDS.toNanos(1);

  /** So that reads of ever new absent kinds do not add up. */
  private static final long ABSENT_IDLE_NANOS = SECONDS.toNanos(60);

  /** Keeps a kind from counting as idle until it is closed. */
  record Hold(KindUse use) implements AutoCloseable {
    KindCache cache() {
      return use.cache;
    }

    @Override
    public void close() {
      use.release();
    }
  }

  private final CacheContext context;
  private final long idleNanos;
  private final @Nullable EagerLoader eager;
  private final Map<GroupKind, KindUse> kinds = new ConcurrentHashMap<>();
  private final Executor catchUps;
  private final AtomicBoolean catchUpQueued = new AtomicBoolean();

  @GuardedBy("this")
  private final Set<Subscriber> listeners = new HashSet<>();

  @GuardedBy("this")
  private @Nullable Runnable stopFollowing;

  /** The last snapshot that eager mode has seen. Only catch-ups use it. */
  private @Nullable DiscoverySnapshot counted;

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
    catchUps = MoreExecutors.newSequentialExecutor(context.scheduler());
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

  /** The kind if it has been started, which counts as a use of it. */
  @Nullable KindCache ifStarted(GroupKind kind) {
    KindUse use = kinds.get(kind);
    if (use == null) {
      return null;
    }
    use.touch();
    return use.cache;
  }

  /** Starts a kind if need be, for a caller that looks it up itself. */
  Hold hold(GroupKind kind) {
    while (true) {
      KindUse use = kinds.get(kind);
      if (use == null) {
        use = add(kind);
        use.cache.catchUp();
      }
      if (use.hold()) {
        return new Hold(use);
      }
      remove(kind, use);
    }
  }

  private synchronized KindUse add(GroupKind kind) {
    checkOpen();
    start();
    KindUse use = kinds.get(kind);
    if (use == null) {
      use = new KindUse(new KindCache(kind, context), context.scheduler());
      listeners.forEach(use.cache::addListener);
      kinds.put(kind, use);
    }
    return use;
  }

  /** It is stopped first, so that its last status comes before the first of its successor. */
  private void remove(GroupKind kind, KindUse use) {
    use.end();
    use.cache.stop();
    kinds.remove(kind, use);
  }

  /**
   * Starts a kind if need be, with a lookup that nobody waits for. Empty if the cache is closed.
   */
  Optional<KindCache> useInBackground(GroupKind kind) {
    KindCache started = ifStarted(kind);
    try {
      return Optional.of(started != null ? started : startInBackground(kind));
    } catch (IllegalStateException e) {
      if (!closed) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Starts a kind, and looks for it again unless discovery has already given it a watch. */
  KindCache startInBackground(GroupKind kind) {
    try (Hold hold = hold(kind)) {
      KindSnapshot snapshot = hold.cache().snapshot();
      if (snapshot.following() == null || snapshot.status().state() == CacheState.UNSUPPORTED) {
        context.scheduler().execute(() -> lookUpSoon(kind));
      }
      return hold.cache();
    }
  }

  private void useEagerly(GroupKind kind) {
    useInBackground(kind).map(cache -> kinds.get(kind)).ifPresent(use -> use.eager = true);
  }

  Registration subscribe(GroupKind kind, Subscriber handler) {
    startInBackground(kind);
    Hold hold = hold(kind);
    hold.cache().addHandler(handler);
    AtomicBoolean open = new AtomicBoolean(true);
    return () -> {
      if (open.getAndSet(false)) {
        handler.close();
        hold.cache().unsubscribe(handler);
        hold.close();
      }
    };
  }

  Registration subscribeAll(Subscriber listener) {
    List<KindUse> earlier;
    synchronized (this) {
      checkOpen();
      listeners.add(listener);
      earlier = List.copyOf(kinds.values());
    }
    earlier.forEach(use -> use.cache.addListener(listener));
    return () -> unsubscribeAll(listener);
  }

  private void unsubscribeAll(Subscriber listener) {
    listener.close();
    synchronized (this) {
      listeners.remove(listener);
    }
    kinds.values().forEach(use -> use.cache.unsubscribe(listener));
  }

  CacheStatus status(GroupKind kind) {
    KindUse use = kinds.get(kind);
    return use == null ? CacheStatus.UNWATCHED : use.cache.status();
  }

  Map<GroupKind, CacheStatus> statuses() {
    return ImmutableMap.copyOf(Maps.transformValues(kinds, use -> use.cache.status()));
  }

  List<CachedObject> ownedBy(String uid) {
    return kinds.values().stream().flatMap(use -> use.cache.ownedBy(uid).stream()).toList();
  }

  private void lookUpSoon(GroupKind kind) {
    var unused = lookUpInBackground(kind);
  }

  /**
   * Makes the mapper reload if the kind was installed after its last read, and then catches up. The
   * future never fails: the catch-up puts any error into the kind's status.
   */
  CompletableFuture<?> lookUpInBackground(GroupKind kind) {
    KindSpec spec = context.spec(kind);
    CompletableFuture<?> lookup;
    try {
      lookup =
          !spec.pinned()
              ? context.mapper().findAsync(kind)
              : context
                  .mapper()
                  .findAsync(new GroupVersionKind(kind.group(), spec.version(), kind.kind()));
    } catch (IllegalStateException mapperClosed) {
      lookup = Futures.done();
    }
    return lookup.handle((mapping, error) -> true).thenRun(() -> catchUp(kind));
  }

  private void catchUpSoon() {
    if (catchUpQueued.compareAndSet(false, true)) {
      catchUps.execute(this::catchUp);
    }
  }

  private void catchUp(GroupKind kind) {
    Optional.ofNullable(kinds.get(kind)).ifPresent(use -> use.cache.catchUp());
  }

  private void catchUp() {
    catchUpQueued.set(false);
    kinds.forEach(
        (kind, use) -> {
          use.cache.catchUp();
          // If it comes back it may be large, so it is to be counted again.
          if (use.eager && isAbsent(use) && use.endUnlessHeld()) {
            remove(kind, use);
          }
        });
    DiscoverySnapshot snapshot = context.mapper().current().orElse(null);
    if (eager != null && !closed && snapshot != null && !Identity.same(snapshot, counted)) {
      counted = snapshot;
      eager.follow(snapshot);
    }
  }

  private static boolean isAbsent(KindUse use) {
    return use.cache.status().state() == CacheState.ABSENT;
  }

  private void sweep() {
    kinds.forEach(
        (kind, use) -> {
          long idle = use.idleNanos();
          boolean expired =
              (idleNanos > 0 && idle >= idleNanos) || (idle >= ABSENT_IDLE_NANOS && isAbsent(use));
          if (expired && !use.eager && use.endUnlessHeld()) {
            context.scheduler().execute(() -> remove(kind, use));
          }
        });
    context.scheduler().schedule(SWEEP_NANOS, this::sweep);
  }

  void stop(GroupKind kind) {
    Optional.ofNullable(kinds.get(kind)).ifPresent(use -> remove(kind, use));
  }

  void close() {
    synchronized (this) {
      closed = true;
      if (stopFollowing != null) {
        stopFollowing.run();
      }
      listeners.forEach(Subscriber::close);
    }
    context.statusListeners().close();
    kinds.forEach(this::remove);
    context.transport().close();
    context.scheduler().shutdown();
  }
}
