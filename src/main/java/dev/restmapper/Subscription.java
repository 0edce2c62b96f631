package dev.restmapper;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.refresh.MapperState;
import dev.restmapper.internal.refresh.Reloader;
import dev.restmapper.mapping.DiscoverySnapshot;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers changes to one listener. It is sent the difference between what it last saw and the
 * present, so a slow one gets merged changes and nothing queues up.
 */
final class Subscription {
  private static final Logger log = LoggerFactory.getLogger(Subscription.class);

  private final Reloader reloader;
  private final Executor executor;
  private final Consumer<MappingChange> listener;
  private volatile boolean ended;

  @GuardedBy("this")
  private boolean delivering;

  /** The last snapshot that was looked at, whether or not it held a change. */
  @GuardedBy("this")
  private @Nullable DiscoverySnapshot seen;

  /** The last snapshot that the listener was sent. Used only while delivering. */
  private @Nullable DiscoverySnapshot told;

  Subscription(Reloader reloader, Executor executor, Consumer<MappingChange> listener) {
    this.reloader = reloader;
    this.executor = executor;
    this.listener = listener;
  }

  Registration start(MapperInternals mapper) {
    Runnable stopFollowing = mapper.follow(this::wake);
    return () -> {
      ended = true;
      stopFollowing.run();
    };
  }

  private synchronized void wake() {
    if (!delivering && isBehind(reloader.state())) {
      delivering = true;
      executor.execute(this::deliver);
    }
  }

  @GuardedBy("this")
  private boolean isBehind(MapperState state) {
    return !ended && state.loaded() && !state.closed() && !Identity.same(state.snapshot(), seen);
  }

  private synchronized @Nullable DiscoverySnapshot next() {
    MapperState state = reloader.state();
    delivering = isBehind(state);
    seen = state.snapshot();
    return delivering ? seen : null;
  }

  private void deliver() {
    for (DiscoverySnapshot after = next(); after != null; after = next()) {
      MappingChange change =
          new MappingChange(requireNonNullElse(told, Catalog.EMPTY.snapshot()), after);
      if ((told == null || !change.isEmpty()) && !ended) {
        told = after;
        try {
          listener.accept(change);
        } catch (Throwable e) {
          log.warn("A mapping listener failed; it stays subscribed", e);
        }
      }
    }
  }
}
