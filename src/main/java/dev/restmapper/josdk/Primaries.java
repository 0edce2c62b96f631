package dev.restmapper.josdk;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.EventHandler;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.filter.GenericFilter;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers what each primary was told about a kind, and reconciles it when that is outdated. */
final class Primaries<P extends HasMetadata> {
  private static final Logger log = LoggerFactory.getLogger(Primaries.class);

  private final EventSourceContext<P> context;
  private final Supplier<EventHandler> handler;

  /** Empty for a primary whose question failed. */
  private final Map<ResourceID, Optional<Answer>> told = new ConcurrentHashMap<>();

  Primaries(EventSourceContext<P> context, Supplier<EventHandler> handler) {
    this.context = context;
    this.handler = handler;
  }

  void told(P primary, Optional<Answer> answer) {
    told.put(ResourceID.fromResource(primary), answer);
  }

  boolean isGone(ResourceID primary) {
    return context.getPrimaryCache().get(primary).isEmpty();
  }

  /**
   * Reconciles, once, each primary that was told anything else, and forgets those that are gone.
   */
  void reconcileUnlessTold(Answer present) {
    told.keySet().removeIf(this::isGone);
    Optional<Answer> right = Optional.of(present);
    told.forEach(
        (primary, answer) -> {
          if (!answer.equals(right) && told.remove(primary, answer)) {
            reconcile(primary);
          }
        });
  }

  /** The SDK applies the controller's filter only to the controller's own events. */
  void reconcile(ResourceID id) {
    GenericFilter<? super P> filter =
        context.getControllerConfiguration().getInformerConfig().getGenericFilter();
    try {
      if (filter == null || context.getPrimaryCache().get(id).filter(filter::accept).isPresent()) {
        handler.get().handleEvent(new Event(id));
      }
    } catch (RuntimeException e) {
      log.warn("Cannot ask for a reconcile of {}; the other primaries still get theirs", id, e);
    }
  }
}
