package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.Registration;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes a caller from a kind to its cache, once that agrees with the mapper. */
final class Reads {
  private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
  private static final DiscoverySnapshot EMPTY = DiscoverySnapshot.of(List.of());

  private final DynamicRestMapper mapper;
  private final Scheduler scheduler;
  private final Kinds kinds;
  private final long timeoutNanos;

  Reads(Setting setting, Kinds kinds, long timeoutNanos) {
    mapper = setting.mapper();
    scheduler = setting.scheduler();
    this.kinds = kinds;
    this.timeoutNanos = timeoutNanos;
  }

  <T> T many(GroupKind kind, @Nullable String namespace, Function<KindStore, T> reader) {
    return read(
        kind,
        () -> lookUp(kind, namespace),
        (cache, mapping, deadline) -> cache.read(mapping, namespace, deadline, reader));
  }

  Optional<Stored> one(GroupKind kind, @Nullable String namespace, String name) {
    return read(
        kind,
        () -> lookUpOne(kind, namespace),
        (cache, mapping, deadline) ->
            cache.read(
                mapping,
                namespace,
                deadline,
                store -> Optional.ofNullable(store.get(nullToEmpty(namespace), name))));
  }

  List<Stored> visible(GroupKind kind) {
    return read(
        kind, () -> lookUp(kind, null), (cache, mapping, deadline) -> cache.readVisible(deadline));
  }

  private interface Read<T> {
    T from(KindCache cache, RestMapping mapping, long deadline);
  }

  private <T> T read(GroupKind kind, Supplier<RestMapping> lookUp, Read<T> read) {
    RestMapping mapping;
    try {
      mapping = lookUp.get();
    } catch (NoMatchException e) {
      // So that its status says ABSENT.
      kinds.use(kind);
      catchUp(scheduler.read() + timeoutNanos);
      throw e;
    }
    long deadline = scheduler.read() + timeoutNanos;
    KindCache cache = kinds.use(kind);
    return reading(
        List.of(cache),
        () -> {
          if (!cache.follows(mapping) && !catchUp(deadline) && !cache.follows(mapping)) {
            throw new CacheUnavailableException(
                kind, CacheState.SYNCING, "the cache has not caught up with discovery");
          }
          return read.from(cache, mapping, deadline);
        });
  }

  private RestMapping lookUp(GroupKind kind, @Nullable String namespace) {
    kinds.checkOpen();
    if (namespace != null) {
      checkNamespace(namespace);
    }
    RestMapping mapping = mapper.mappingFor(kind);
    checkArgument(
        namespace == null || mapping.isNamespaced(),
        "%s is cluster-scoped, so it takes no namespace",
        kind);
    return mapping;
  }

  RestMapping lookUpOne(GroupKind kind, @Nullable String namespace) {
    RestMapping mapping = lookUp(kind, namespace);
    checkArgument(
        namespace != null || !mapping.isNamespaced(),
        "%s is namespaced, so it needs a namespace",
        kind);
    return mapping;
  }

  static String checkNamespace(String namespace) {
    checkArgument(
        NAMESPACE.matcher(namespace).matches(), "A namespace must be a lower-case DNS label");
    return namespace;
  }

  Registration subscribe(GroupKind kind, Subscriber subscriber) {
    Registration registration = kinds.subscribe(checkKind(kind), subscriber);
    scheduler.execute(
        () -> {
          lookAgain(kind);
          kinds.catchUpSoon();
        });
    return registration;
  }

  Map<GroupKind, CacheStatus> warmUp(List<GroupKind> wanted) {
    long deadline = scheduler.read() + timeoutNanos;
    wanted.forEach(Reads::checkKind);
    Map<GroupKind, KindCache> started = Maps.toMap(wanted, kinds::use);
    return reading(
        started.values(),
        () -> {
          wanted.forEach(this::lookAgain);
          catchUp(deadline);
          return Maps.toMap(
              wanted, kind -> requireNonNull(started.get(kind)).awaitOutcome(null, deadline));
        });
  }

  /** Keeps the kinds from counting as idle for as long as the action takes. */
  private static <T> T reading(Collection<KindCache> caches, Supplier<T> action) {
    caches.forEach(cache -> cache.readers.incrementAndGet());
    try {
      return action.get();
    } finally {
      caches.forEach(cache -> cache.readers.decrementAndGet());
    }
  }

  private static GroupKind checkKind(GroupKind kind) {
    // An empty snapshot still refuses a malformed name.
    EMPTY.find(kind);
    return kind;
  }

  /** Makes the mapper reload if the kind was installed after its last read. */
  private void lookAgain(GroupKind kind) {
    try {
      mapper.find(kind);
    } catch (DiscoveryUnavailableException | IllegalStateException e) {
      // The catch-up that follows puts this in the kind's status.
    }
  }

  /** Returns whether it ended in time. */
  private boolean catchUp(long deadline) {
    try {
      scheduler.await(kinds.catchUp(), deadline - scheduler.read());
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (TimeoutException e) {
      return false;
    }
  }
}
