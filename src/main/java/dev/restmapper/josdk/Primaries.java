package dev.restmapper.josdk;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.EventHandler;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.filter.GenericFilter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers what each primary was told about a kind, and reconciles it when that is outdated. An
 * empty answer stands for a question that failed.
 *
 * @param <A> the type of an answer
 */
final class Primaries<P extends HasMetadata, A> {
  private static final Logger log = LoggerFactory.getLogger(Primaries.class);

  private final EventSourceContext<P> context;
  private final Supplier<EventHandler> handler;

  @GuardedBy("this")
  private final Map<ResourceID, Optional<A>> told = new HashMap<>();

  Primaries(EventSourceContext<P> context, Supplier<EventHandler> handler) {
    this.context = context;
    this.handler = handler;
  }

  synchronized void told(ResourceID primary, Optional<A> answer) {
    told.put(primary, answer);
  }

  synchronized boolean contains(ResourceID primary) {
    return told.containsKey(primary);
  }

  synchronized boolean isEmpty() {
    return told.isEmpty();
  }

  synchronized void forget(ResourceID primary) {
    told.remove(primary);
  }

  synchronized void forgetThoseThatAreGone() {
    told.keySet().removeIf(primary -> context.getPrimaryCache().get(primary).isEmpty());
  }

  /** Reconciles, once, each primary that was told anything else. */
  void reconcileUnlessTold(A present) {
    takeOutdated(present).forEach(this::reconcile);
  }

  /** Returns the primaries that were told anything else, and from now on takes them for told. */
  synchronized Set<ResourceID> takeOutdated(A present) {
    forgetThoseThatAreGone();
    Optional<A> right = Optional.of(present);
    Set<ResourceID> outdated = new HashSet<>();
    for (var entry : told.entrySet()) {
      if (!entry.setValue(right).equals(right)) {
        outdated.add(entry.getKey());
      }
    }
    return outdated;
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
