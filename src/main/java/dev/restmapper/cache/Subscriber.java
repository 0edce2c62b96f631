package dev.restmapper.cache;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One listener, with a queue of its own, so that it can neither delay nor break another. */
final class Subscriber {
  private static final Logger log = LoggerFactory.getLogger(Subscriber.class);

  private final Consumer<CacheEvent> listener;
  private final Executor executor;

  /** The queued events of all the cache's subscribers. */
  private final AtomicLong backlog;

  @GuardedBy("this")
  private EventQueue queue = new EventQueue();

  @GuardedBy("this")
  private boolean delivering;

  @GuardedBy("this")
  private boolean closed;

  Subscriber(Consumer<CacheEvent> listener, CacheContext context) {
    this.listener = listener;
    executor = context.scheduler()::callBack;
    backlog = context.backlog();
  }

  synchronized void send(CacheEvent event) {
    if (closed) {
      return;
    }
    int before = queue.size();
    queue.add(event);
    backlog.addAndGet(queue.size() - before);
    if (!delivering) {
      delivering = true;
      executor.execute(this::deliver);
    }
  }

  /** Sends an initial add for each object. */
  void replay(List<CachedObject> objects) {
    objects.stream()
        .sorted(CachedObject.BY_NAMESPACE_AND_NAME)
        .forEachOrdered(object -> send(CacheEvent.added(object, true)));
  }

  /** Drops the events that are still queued, and all later ones. */
  synchronized void close() {
    closed = true;
    backlog.addAndGet(-queue.size());
    queue = new EventQueue();
  }

  private synchronized @Nullable CacheEvent next() {
    CacheEvent event = queue.poll();
    delivering = event != null;
    if (delivering) {
      backlog.decrementAndGet();
    } else {
      // Hash tables keep the size of their longest backlog.
      queue = new EventQueue();
    }
    return event;
  }

  private void deliver() {
    for (CacheEvent event = next(); event != null; event = next()) {
      // An interrupt that the listener has left behind is not meant for its next event.
      Thread.interrupted();
      try {
        listener.accept(event);
      } catch (Throwable e) {
        log.warn("A cache handler failed; it stays subscribed", e);
      }
    }
  }
}
