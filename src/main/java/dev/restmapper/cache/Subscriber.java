package dev.restmapper.cache;

import com.google.common.util.concurrent.MoreExecutors;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One handler, with a queue of its own, so that it can neither delay nor break another. */
final class Subscriber {
  private static final Logger log = LoggerFactory.getLogger(Subscriber.class);

  private final ResourceEventHandler<? super GenericKubernetesResource> handler;
  private final KubernetesSerialization serialization;
  private final Executor queue;
  private volatile boolean closed;

  Subscriber(
      ResourceEventHandler<? super GenericKubernetesResource> handler,
      KubernetesSerialization serialization,
      Executor executor) {
    this.handler = handler;
    this.serialization = serialization;
    queue = MoreExecutors.newSequentialExecutor(executor);
  }

  void added(Stored object) {
    send(() -> handler.onAdd(object.copy(serialization)));
  }

  void updated(Stored before, Stored after) {
    send(() -> handler.onUpdate(before.copy(serialization), after.copy(serialization)));
  }

  void deleted(Stored object, boolean finalStateUnknown) {
    send(() -> handler.onDelete(object.copy(serialization), finalStateUnknown));
  }

  void close() {
    closed = true;
  }

  private void send(Runnable event) {
    queue.execute(
        () -> {
          try {
            if (!closed) {
              event.run();
            }
          } catch (Throwable e) {
            log.warn("A cache handler failed; it stays subscribed", e);
          }
        });
  }
}
