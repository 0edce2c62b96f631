package dev.restmapper.cache;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.restmapper.cache.KindState.ByNamespace;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call's read of a kind. It waits until its scope has an outcome or the deadline passes, and
 * then answers only if that outcome is SYNCED. A null namespace is the whole kind.
 */
record WaitingRead(GroupKind kind, KindCache cache, CacheContext context, long deadline) {
  /** Waits until every watch has an outcome, and does not mind which. */
  CacheStatus outcome() {
    synchronized (cache) {
      awaitLocked(() -> !isPendingLocked(null), deadline);
      return cache.status();
    }
  }

  <T> T read(RestMapping expected, @Nullable String namespace, Function<ObjectIndex, T> reader) {
    synchronized (cache) {
      awaitLocked(() -> !isPendingLocked(namespace), deadline);
      checkSyncedLocked(namespace);
      // The caller's namespace was checked against the scope that it expected.
      if (cache.stateLocked().known().orElseThrow().isNamespaced() != expected.isNamespaced()) {
        throw new CacheUnavailableException(
            kind, CacheState.SYNCING, "its scope changed during the read");
      }
      return reader.apply(objectsLocked());
    }
  }

  /** Reads the namespaces that are synced. The store may have others, which were taken from us. */
  List<CachedObject> readVisible() {
    synchronized (cache) {
      CacheStatus status = outcome();
      if (status.state() == CacheState.PARTIAL) {
        return status.namespaces().stream()
            .flatMap(namespace -> objectsLocked().list(namespace).stream())
            .toList();
      }
      checkSyncedLocked(null);
      return objectsLocked().list(null);
    }
  }

  /** Waits until the scope is synced, and then for at most this long until it has a write. */
  boolean sees(AwaitedWrite write, long mostNanos) {
    String namespace = write.namespace();
    BooleanSupplier seen =
        () ->
            cache
                .watchForLocked(namespace)
                .filter(watch -> watch.state() == CacheState.SYNCED)
                .filter(watch -> write.isSeen(watch, objectsLocked()))
                .isPresent();
    synchronized (cache) {
      awaitLocked(() -> !isPendingLocked(namespace), deadline);
      long now = context.scheduler().nanoTime();
      awaitLocked(
          () -> seen.getAsBoolean() || isHopelessLocked(namespace),
          now + Math.min(mostNanos, deadline - now));
      if (isHopelessLocked(namespace) || deadline - context.scheduler().nanoTime() <= 0) {
        checkSyncedLocked(namespace);
      }
      return seen.getAsBoolean();
    }
  }

  /** The mapping that the kind's watches use, which may not be the preferred one. */
  Optional<RestMapping> watched() {
    synchronized (cache) {
      return cache.stateLocked().known();
    }
  }

  private ObjectIndex objectsLocked() {
    return cache.storeLocked().objects();
  }

  private boolean isPendingLocked(@Nullable String namespace) {
    if (namespace != null && cache.stateLocked() instanceof ByNamespace) {
      return cache.watchForLocked(namespace).filter(ScopeWatch::isPending).isPresent();
    }
    return cache.stateLocked().isPending();
  }

  /** Whether the scope is not synced, and waiting will not change that, as after a refusal. */
  private boolean isHopelessLocked(@Nullable String namespace) {
    return !isPendingLocked(namespace) && statusLocked(namespace).state() != CacheState.SYNCED;
  }

  private CacheStatus statusLocked(@Nullable String namespace) {
    if (cache.stateLocked() instanceof ByNamespace
        && namespace != null
        && !context.mayWatch(namespace)) {
      return new CacheStatus(
          CacheState.UNWATCHED,
          "the cache is confined to " + context.namespaces() + ", which leaves out " + namespace);
    }
    return cache
        .watchForLocked(namespace)
        .map(watch -> new CacheStatus(watch.state(), watch.reason()))
        .orElseGet(cache::status);
  }

  private void checkSyncedLocked(@Nullable String namespace) {
    CacheStatus status = statusLocked(namespace);
    if (status.state() != CacheState.SYNCED) {
      throw new CacheUnavailableException(kind, status.state(), status.reason());
    }
  }

  private void awaitLocked(BooleanSupplier done, long until) {
    try {
      while (!done.getAsBoolean()) {
        long left = until - context.scheduler().nanoTime();
        if (left <= 0) {
          return;
        }
        NANOSECONDS.timedWait(cache, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CacheUnavailableException(
          kind, cache.status().state(), "the wait for it was interrupted");
    }
  }
}
