package dev.restmapper.josdk;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.MappingChange;
import dev.restmapper.Registration;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.Cache;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reconciles every primary when a kind comes, changes or goes. The SDK keeps one for each name. */
final class KindEventSource<P extends HasMetadata> extends AbstractEventSource<RestMapping, P> {
  private final DynamicRestMapper mapper;
  private final GroupVersionKind kind;
  private final Cache<P> primaries;
  private @Nullable Registration registration;

  KindEventSource(DynamicRestMapper mapper, GroupVersionKind kind, Cache<P> primaries) {
    super(RestMapping.class, "restmapper: " + kind);
    this.mapper = mapper;
    this.kind = kind;
    this.primaries = primaries;
  }

  @Override
  public synchronized void start() {
    if (registration == null) {
      super.start();
      registration = mapper.subscribe(this::onChange);
    }
  }

  private void onChange(MappingChange change) {
    // The first event may already hide a removal that a running reconcile has missed.
    if (change.before().mappings().isEmpty()
        || Stream.of(change.added(), change.removed(), change.changed())
            .flatMap(List::stream)
            .anyMatch(m -> m.gvk().equals(kind))) {
      primaries.keys().forEach(primary -> getEventHandler().handleEvent(new Event(primary)));
    }
  }

  @Override
  public synchronized void stop() {
    super.stop();
    if (registration != null) {
      registration.close();
      registration = null;
    }
  }

  @Override
  public Set<RestMapping> getSecondaryResources(P primary) {
    return Set.of();
  }
}
