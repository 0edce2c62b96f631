package dev.restmapper.cache;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Passes events to a fabric8 handler, which gets copies of its own. A state of an object that
 * cannot be copied is left out, and the handler's events still add up. Not thread-safe.
 */
final class HandlerAdapter implements Consumer<CacheEvent> {
  private final ResourceEventHandler<? super GenericKubernetesResource> handler;
  private final UnreadableObjects unreadable;

  /** For each object whose latest state was left out, the last one that the handler got, if any. */
  private final Map<ObjectName, Optional<CachedObject>> lastGiven = new HashMap<>();

  HandlerAdapter(
      ResourceEventHandler<? super GenericKubernetesResource> handler,
      UnreadableObjects unreadable) {
    this.handler = handler;
    this.unreadable = unreadable;
  }

  @Override
  public void accept(CacheEvent event) {
    ObjectName name = ObjectName.of(event.object());
    Optional<CachedObject> skippedFrom = lastGiven.remove(name);
    if (event.type() == CacheEvent.Type.DELETED) {
      (skippedFrom == null ? Optional.of(event.object()) : skippedFrom)
          .flatMap(this::copy)
          .ifPresent(
              last -> handler.onDelete(last, skippedFrom != null || event.isFinalStateUnknown()));
      return;
    }
    Optional<CachedObject> before = requireNonNullElse(skippedFrom, event.previous());
    Optional<GenericKubernetesResource> after = copy(event.object());
    if (after.isEmpty()) {
      lastGiven.put(name, before);
    } else if (before.isEmpty()) {
      handler.onAdd(after.get());
    } else {
      handler.onUpdate(unreadable.copy(before.get()), after.get());
    }
  }

  private Optional<GenericKubernetesResource> copy(CachedObject object) {
    try {
      return Optional.of(unreadable.copy(object));
    } catch (KubernetesClientException warnedOf) {
      return Optional.empty();
    }
  }
}
