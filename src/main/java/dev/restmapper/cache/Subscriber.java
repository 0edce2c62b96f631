package dev.restmapper.cache;

import com.google.common.util.concurrent.MoreExecutors;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One listener, with a queue of its own, so that it can neither delay nor break another. */
final class Subscriber {
  private static final Logger log = LoggerFactory.getLogger(Subscriber.class);

  private final Consumer<CacheEvent> listener;
  private final Executor queue;
  private volatile boolean closed;

  Subscriber(Consumer<CacheEvent> listener, Executor executor) {
    this.listener = listener;
    queue = MoreExecutors.newSequentialExecutor(executor);
  }

  /** Adapts a fabric8 handler, which gets copies of its own. */
  static Consumer<CacheEvent> adapt(
      ResourceEventHandler<? super GenericKubernetesResource> handler) {
    return event -> {
      GenericKubernetesResource object = event.object().as(GenericKubernetesResource.class);
      switch (event.type()) {
        case ADDED -> handler.onAdd(object);
        case UPDATED ->
            handler.onUpdate(
                event.previous().orElseThrow().as(GenericKubernetesResource.class), object);
        case DELETED -> handler.onDelete(object, event.isFinalStateUnknown());
      }
    };
  }

  void send(CacheEvent event) {
    queue.execute(() -> deliver(event));
  }

  /** Sends an initial add for each object. They are sorted later, outside the caller's lock. */
  void replay(List<CachedObject> objects) {
    if (!objects.isEmpty()) {
      queue.execute(
          () ->
              objects.stream()
                  .sorted(CachedObject.BY_NAMESPACE_AND_NAME)
                  .forEachOrdered(object -> deliver(CacheEvent.added(object, true))));
    }
  }

  /** Drops the events that are still queued, and all later ones. */
  void close() {
    closed = true;
  }

  private void deliver(CacheEvent event) {
    try {
      if (!closed) {
        listener.accept(event);
      }
    } catch (Throwable e) {
      log.warn("A cache handler failed; it stays subscribed", e);
    }
  }
}
