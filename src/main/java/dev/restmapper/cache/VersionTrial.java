package dev.restmapper.cache;

import dev.restmapper.internal.watch.ListWatch;
import dev.restmapper.internal.watch.ServerObject;
import dev.restmapper.internal.watch.WatchListener;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.mapping.RestMapping;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether a kind can be synced in another version, whose conversion webhook may be down.
 * It lists and watches each scope until that works, and keeps no object. Its list could be older
 * than the store by the time that it ends, so the kind lists once more when it moves.
 */
final class VersionTrial {
  private static final Logger log = LoggerFactory.getLogger(VersionTrial.class);

  private final RestMapping mapping;
  private final CacheContext context;
  private final Runnable whenPassed;
  private final Set<Scope> pending = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean warned = new AtomicBoolean();

  /** Starts to try the scopes of these watches. */
  VersionTrial(
      RestMapping mapping, List<ScopeWatch> working, CacheContext context, Runnable whenPassed) {
    this.mapping = mapping;
    this.context = context;
    this.whenPassed = whenPassed;
    List<Scope> scopes = working.stream().map(watch -> new Scope(watch.namespace())).toList();
    pending.addAll(scopes);
    scopes.forEach(scope -> scope.watch.start());
  }

  boolean isOf(RestMapping other) {
    return mapping.gvr().equals(other.gvr());
  }

  boolean hasPassed() {
    return pending.isEmpty();
  }

  void stop() {
    pending.forEach(scope -> scope.watch.stop());
  }

  private final class Scope implements WatchListener {
    final ListWatch watch;

    Scope(@Nullable String namespace) {
      watch =
          new ListWatch(
              context.transport(),
              context.scheduler(),
              context.scheduler(),
              context.spec(mapping.gvk().groupKind()).selection(mapping, namespace),
              context.newBackoff(),
              this);
    }

    @Override
    public void watching() {
      watch.stop();
      pending.remove(this);
      if (hasPassed()) {
        whenPassed.run();
      }
    }

    /** Rights are the same in every version, so a refusal is no reason to stay. */
    @Override
    public void refused(String verb, StreamFailure failure) {
      watching();
    }

    @Override
    public void down(String verb, StreamFailure failure, Instant lastContact) {
      if (failure.code() == 404) {
        context.internals().notServed(mapping.gvk().group());
      }
      if (!failure.isRoutine() && warned.compareAndSet(false, true)) {
        log.warn(
            "The cache cannot {} {}, and stays on the older version until it can: {}",
            verb,
            mapping.gvr(),
            failure.describe());
      }
    }

    @Override
    public void listBegan() {}

    @Override
    public void listed(List<ServerObject> objects) {}

    @Override
    public void listEnded(String resourceVersion) {}

    @Override
    public void applied(ServerObject object) {}

    @Override
    public void deleted(ServerObject object) {}
  }
}
