package dev.restmapper.josdk;

import dev.restmapper.support.Waits;
import io.javaoperatorsdk.operator.api.monitoring.Metrics;
import io.javaoperatorsdk.operator.processing.Controller;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.EventSourceStartPriority;
import io.javaoperatorsdk.operator.processing.event.source.controller.ResourceEvent;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Holds back an operator's other event sources until the SDK has taken in each shop's own first
 * event. The SDK does not wait for those, and one that comes late causes a second reconcile, which
 * a test would blame on the source.
 */
final class ShopsFirst extends AbstractEventSource<Void, Shop> implements Metrics {
  private final Set<ResourceID> arrived = ConcurrentHashMap.newKeySet();
  private Controller<Shop> controller;

  ShopsFirst() {
    super(Void.class, "shops-first");
    setEventSourcePriority(EventSourceStartPriority.RESOURCE_STATE_LOADER);
  }

  void holdBack(Controller<Shop> held) {
    controller = held;
    held.getEventSourceManager().registerEventSource(this);
  }

  @Override
  public void start() {
    var filter = controller.getConfiguration().getInformerConfig().getGenericFilter();
    var shops = controller.getEventSourceManager().getControllerEventSource();
    Waits.until(
        () ->
            shops
                .list(shop -> filter == null || filter.accept(shop))
                .map(ResourceID::fromResource)
                .allMatch(arrived::contains));
  }

  @Override
  public void stop() {
    arrived.clear();
  }

  @Override
  public void eventReceived(Event event, Map<String, Object> metadata) {
    if (event instanceof ResourceEvent) {
      arrived.add(event.getRelatedCustomResourceID());
    }
  }

  /** The same, as SDK 5.0 names it. */
  public void receivedEvent(Event event, Map<String, Object> metadata) {
    eventReceived(event, metadata);
  }

  @Override
  public Set<Void> getSecondaryResources(Shop shop) {
    return Set.of();
  }
}
