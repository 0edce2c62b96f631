package dev.restmapper.cache;

import com.google.common.util.concurrent.MoreExecutors;
import dev.restmapper.Registration;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.mapping.GroupKind;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Those who hear of changes to the states of kinds. Each has a queue of its own. */
final class StatusListeners {
  private static final Logger log = LoggerFactory.getLogger(StatusListeners.class);

  private final Scheduler scheduler;

  /** The queue of each listener is also its key. */
  private final Map<Executor, BiConsumer<GroupKind, CacheStatus>> listeners =
      new ConcurrentHashMap<>();

  StatusListeners(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  Registration add(BiConsumer<GroupKind, CacheStatus> listener) {
    Executor queue = MoreExecutors.newSequentialExecutor(scheduler::callBack);
    listeners.put(queue, listener);
    return () -> listeners.remove(queue);
  }

  void send(GroupKind kind, CacheStatus status) {
    listeners.keySet().forEach(queue -> queue.execute(() -> deliver(queue, kind, status)));
  }

  private void deliver(Executor queue, GroupKind kind, CacheStatus status) {
    try {
      listeners.getOrDefault(queue, (closed, unheard) -> {}).accept(kind, status);
    } catch (Throwable e) {
      log.warn("A cache's status listener failed; it stays subscribed", e);
    }
  }

  void close() {
    listeners.clear();
  }
}
