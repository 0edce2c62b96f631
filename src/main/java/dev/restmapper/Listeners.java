package dev.restmapper;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.refresh.MapperState;
import dev.restmapper.internal.refresh.Reloader;
import dev.restmapper.mapping.DiscoverySnapshot;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers changes. Each listener is sent the difference between what it last saw and the present,
 * so a slow one gets merged changes and nothing queues up.
 */
final class Listeners {
  private static final Logger log = LoggerFactory.getLogger(Listeners.class);

  private final Reloader reloader;
  private final Executor executor;
  private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();

  Listeners(Reloader reloader, Executor executor) {
    this.reloader = reloader;
    this.executor = executor;
    reloader.afterEachRead(() -> subscriptions.forEach(Subscription::wake));
  }

  Registration add(Consumer<MappingChange> listener) {
    Subscription subscription = new Subscription(listener);
    subscriptions.add(subscription);
    reloader.followerAdded();
    subscription.wake();
    return () -> subscriptions.remove(subscription);
  }

  private final class Subscription {
    private final Consumer<MappingChange> listener;

    @GuardedBy("this")
    private boolean delivering;

    /** The last snapshot that was looked at, whether or not it held a change. */
    @GuardedBy("this")
    private @Nullable DiscoverySnapshot seen;

    /** The last snapshot that the listener was sent. Used only while delivering. */
    private @Nullable DiscoverySnapshot told;

    Subscription(Consumer<MappingChange> listener) {
      this.listener = listener;
    }

    synchronized void wake() {
      if (!delivering && isBehind(reloader.state())) {
        delivering = true;
        executor.execute(this::deliver);
      }
    }

    @GuardedBy("this")
    private boolean isBehind(MapperState state) {
      return state.loaded() && !state.closed() && !Identity.same(state.snapshot(), seen);
    }

    private synchronized @Nullable DiscoverySnapshot next() {
      MapperState state = reloader.state();
      delivering = isBehind(state) && subscriptions.contains(this);
      if (delivering) {
        seen = state.snapshot();
        return seen;
      }
      return null;
    }

    private void deliver() {
      for (DiscoverySnapshot after = next(); after != null; after = next()) {
        MappingChange change =
            new MappingChange(requireNonNullElse(told, Catalog.EMPTY.snapshot()), after);
        if ((told == null || !change.isEmpty()) && subscriptions.contains(this)) {
          told = after;
          tell(change);
        }
      }
    }

    private void tell(MappingChange change) {
      try {
        listener.accept(change);
      } catch (Throwable e) {
        log.warn("A mapping listener failed; it stays subscribed", e);
      }
    }
  }
}
