package dev.restmapper.cache;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.wire.StreamTransport;
import dev.restmapper.mapping.GroupKind;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the parts of one cache share.
 *
 * @param namespaces the fallback namespaces, or the only ones if {@code confined}
 * @param kindSpecs the options of the kinds that have their own, with those of every kind in them
 * @param backlog how many events are queued for subscribers
 */
record CacheContext(
    StreamTransport transport,
    DynamicRestMapper mapper,
    Scheduler scheduler,
    ObjectFreezer freezer,
    Set<String> namespaces,
    boolean confined,
    KindSpec everyKind,
    Map<GroupKind, KindSpec> kindSpecs,
    StatusListeners statusListeners,
    UnreadableObjects unreadable,
    AtomicLong backlog) {

  KindSpec spec(GroupKind kind) {
    return kindSpecs.getOrDefault(kind, everyKind);
  }

  MapperInternals internals() {
    return MapperInternals.of(mapper);
  }

  boolean mayWatch(String namespace) {
    return !confined || namespaces.contains(namespace);
  }

  Backoff newBackoff() {
    return new Backoff(scheduler, Duration.ofMillis(250), Duration.ofSeconds(15));
  }
}
