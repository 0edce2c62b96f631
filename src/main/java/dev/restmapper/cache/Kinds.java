package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import dev.restmapper.Registration;
import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The kinds that the cache holds. It passes the mapper's snapshots on to them, and drops idle ones.
 */
final class Kinds {
  private static final long SWEEP_NANOS = SECONDS.toNanos(1);

  /** So that reads of ever new absent kinds do not add up. */
  private static final long ABSENT_IDLE_NANOS = SECONDS.toNanos(60);

  private final Setting setting;
  private final long idleNanos;
  private final @Nullable EagerLoader eager;
  private final Executor inOrder;
  private final Map<GroupKind, KindCache> kinds = new ConcurrentHashMap<>();

  // Guarded by this, which is taken before any kind's lock.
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
  Kinds(Setting setting, long idleNanos, int eagerLimit) {
    this.setting = setting;
    this.idleNanos = idleNanos;
    inOrder = MoreExecutors.newSequentialExecutor(setting.scheduler());
    eager = eagerLimit < 0 ? null : new EagerLoader(setting, eagerLimit, this::holdEagerly);
  }

  /** Starts to follow the mapper, which counts as its first use. */
  synchronized void start() {
    if (changes == null) {
      changes = setting.mapper().subscribe(change -> catchUpSoon());
      setting.scheduler().schedule(SWEEP_NANOS, this::sweep);
    }
  }

  void checkOpen() {
    checkState(!closed, "The cache is closed");
  }

  /** Returns a kind's cache, which it starts if need be, and marks it as in use. */
  synchronized KindCache use(GroupKind kind) {
    checkOpen();
    start();
    KindCache cache = kinds.get(kind);
    if (cache == null) {
      cache = new KindCache(kind, setting);
      kinds.put(kind, cache);
      if (applied != null) {
        cache.follow(applied);
      }
    }
    cache.lastUsed = setting.scheduler().read();
    return cache;
  }

  /** In one step, so that the kind cannot be dropped as unused in between. */
  synchronized Registration subscribe(GroupKind kind, Subscriber subscriber) {
    KindStore store = use(kind).store;
    store.subscribe(subscriber);
    return () -> store.unsubscribe(subscriber);
  }

  private synchronized void holdEagerly(GroupKind kind) {
    if (!closed) {
      use(kind).eager = true;
    }
  }

  @Nullable KindCache peek(GroupKind kind) {
    return kinds.get(kind);
  }

  boolean watches(URI uri) {
    return kinds.values().stream().anyMatch(cache -> cache.watches(uri));
  }

  void catchUpSoon() {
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
      apply(setting.mapper().snapshot());
    } catch (DiscoveryUnavailableException | IllegalStateException e) {
      kinds.values().forEach(cache -> cache.discoveryFailed(e));
    } finally {
      done.complete(null);
    }
  }

  private synchronized void apply(DiscoverySnapshot snapshot) {
    if (!closed && !Identity.same(snapshot, applied)) {
      applied = snapshot;
      kinds.forEach(
          (kind, cache) -> {
            cache.follow(snapshot);
            // If it comes back it may be large, so it is to be counted again.
            if (cache.eager && isAbsent(cache) && !cache.store.hasSubscribers()) {
              stop(kind);
            }
          });
      if (eager != null) {
        eager.follow(snapshot);
      }
    }
  }

  private static boolean isAbsent(KindCache cache) {
    return cache.status().state() == CacheState.ABSENT;
  }

  private synchronized void sweep() {
    if (setting.client().getHttpClient().isClosed()) {
      close();
      return;
    }
    long now = setting.scheduler().read();
    kinds.forEach(
        (kind, cache) -> {
          long idle = now - cache.lastUsed;
          if (cache.store.hasSubscribers() || cache.readers.get() > 0) {
            cache.lastUsed = now;
          } else if (!cache.eager
              && ((idleNanos > 0 && idle >= idleNanos)
                  || (idle >= ABSENT_IDLE_NANOS && isAbsent(cache)))) {
            stop(kind);
          }
        });
    // The end of an outage can turn "not known" into "absent" with no change event.
    if (applied != null && !applied.unavailableGroupVersions().isEmpty()) {
      catchUpSoon();
    }
    setting.scheduler().schedule(SWEEP_NANOS, this::sweep);
  }

  synchronized void stop(GroupKind kind) {
    KindCache cache = kinds.remove(kind);
    if (cache != null) {
      cache.stop();
    }
  }

  synchronized void close() {
    closed = true;
    if (changes != null) {
      changes.close();
    }
    kinds.keySet().forEach(this::stop);
    if (queuedCatchUp != null) {
      queuedCatchUp.complete(null);
    }
    setting.scheduler().shutdown();
  }
}
