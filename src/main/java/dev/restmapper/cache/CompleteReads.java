package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.isNullOrEmpty;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.Maps;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for a kind. Each looks the kind up and, unless it is synced, brings its cache
 * into line with the mapper and waits for its watch. One deadline, taken at the call, bounds both
 * waits.
 */
final class CompleteReads implements StoreReads {
  /** How long a write that may never come as an event is waited for, before the server is asked. */
  private static final long USUAL_EVENT_NANOS = MILLISECONDS.toNanos(100);

  private final CacheContext context;
  private final Scheduler scheduler;
  private final WatchedKinds kinds;
  private final KindLookup lookup;
  private final DirectReads direct;
  private final long timeoutNanos;

  CompleteReads(
      CacheContext context,
      WatchedKinds kinds,
      KindLookup lookup,
      DirectReads direct,
      long timeoutNanos) {
    this.context = context;
    scheduler = context.scheduler();
    this.kinds = kinds;
    this.lookup = lookup;
    this.direct = direct;
    this.timeoutNanos = timeoutNanos;
  }

  @Override
  public <T> T many(GroupKind kind, @Nullable String namespace, Function<ObjectIndex, T> reader) {
    return objects(kind, namespace, () -> lookup.forMany(kind, namespace), reader);
  }

  @Override
  public Optional<CachedObject> one(GroupKind kind, @Nullable String namespace, String name) {
    checkArgument(!name.isEmpty(), "The name is empty");
    return objects(
        kind, namespace, () -> lookup.forOne(kind, namespace), all -> all.get(namespace, name));
  }

  private <T> T objects(
      GroupKind kind,
      @Nullable String namespace,
      Supplier<RestMapping> findMapping,
      Function<ObjectIndex, T> reader) {
    long deadline = deadline();
    RestMapping mapping = find(kind, findMapping);
    KindCache started = kinds.ifStarted(kind);
    T result = started == null ? null : started.readIfSynced(mapping, namespace, reader);
    return result != null
        ? result
        : await(kind, mapping, deadline, read -> read.read(mapping, namespace, reader));
  }

  List<CachedObject> visible(GroupKind kind) {
    long deadline = deadline();
    RestMapping mapping = find(kind, () -> lookup.forMany(kind, null));
    return await(kind, mapping, deadline, WaitingRead::readVisible);
  }

  void awaitWrite(HasMetadata written) {
    GroupKind kind = GroupVersionKind.of(written).groupKind();
    ObjectMeta metadata = written.getMetadata();
    checkArgument(
        metadata != null
            && !isNullOrEmpty(metadata.getName())
            && !isNullOrEmpty(metadata.getResourceVersion()),
        "The object has no name or no resourceVersion; pass the one that the write returned");
    AwaitedWrite write =
        new AwaitedWrite(
            emptyToNull(metadata.getNamespace()),
            metadata.getName(),
            metadata.getResourceVersion());
    long deadline = deadline();
    RestMapping mapping = find(kind, () -> lookup.forOne(kind, write.namespace()));
    if (!await(kind, mapping, deadline, read -> awaitSeen(read, mapping, write))) {
      throw new CacheUnavailableException(
          kind, CacheState.SYNCING, "its watch has not brought the write in time");
    }
  }

  /**
   * A selector may keep a write from the watch, and versions that are not numbers do not show that
   * a later write has come. In those cases the server is asked which state to wait for.
   */
  private boolean awaitSeen(WaitingRead read, RestMapping mapping, AwaitedWrite write) {
    if (write.isOrdered() && !context.spec(read.kind()).hasSelector()) {
      return read.sees(write, timeoutNanos);
    }
    if (read.sees(write, USUAL_EVENT_NANOS)) {
      return true;
    }
    try {
      return hasTime(read)
          && read.sees(
              direct.presentState(read.watched().orElse(mapping), write, read.deadline()),
              timeoutNanos);
    } catch (KubernetesClientException e) {
      if (hasTime(read) || e instanceof CacheUnavailableException) {
        throw e;
      }
      return false;
    }
  }

  private boolean hasTime(WaitingRead read) {
    return read.deadline() - scheduler.nanoTime() > 0;
  }

  private long deadline() {
    return scheduler.nanoTime() + timeoutNanos;
  }

  private RestMapping find(GroupKind kind, Supplier<RestMapping> findMapping) {
    try {
      return findMapping.get();
    } catch (NoMatchException e) {
      // So that its status says ABSENT.
      kinds.hold(kind).close();
      throw e;
    }
  }

  private <T> T await(
      GroupKind kind, RestMapping mapping, long deadline, Function<WaitingRead, T> read) {
    try (WatchedKinds.Hold hold = kinds.hold(kind)) {
      KindCache cache = hold.cache();
      if (!mapping.equals(cache.snapshot().following())) {
        cache.catchUp();
      }
      return read.apply(new WaitingRead(kind, cache, context, deadline));
    }
  }

  Map<GroupKind, CacheStatus> warmUp(Set<GroupKind> wanted) {
    long deadline = deadline();
    wanted.forEach(KindNames::check);
    Map<GroupKind, WatchedKinds.Hold> holds = Maps.toMap(wanted, kinds::hold);
    try {
      Map<GroupKind, CompletableFuture<?>> lookups = Maps.toMap(wanted, kinds::lookUpInBackground);
      return Maps.toMap(
          wanted,
          kind ->
              outcome(
                  new WaitingRead(kind, requireNonNull(holds.get(kind)).cache(), context, deadline),
                  requireNonNull(lookups.get(kind))));
    } finally {
      holds.values().forEach(WatchedKinds.Hold::close);
    }
  }

  private CacheStatus outcome(WaitingRead read, CompletableFuture<?> lookedUp) {
    boolean answered = endsInTime(lookedUp, read.deadline());
    CacheStatus status = read.outcome();
    return answered || status.state() != CacheState.ABSENT
        ? status
        : new CacheStatus(CacheState.SYNCING, "discovery has not answered");
  }

  private boolean endsInTime(CompletableFuture<?> future, long deadline) {
    try {
      scheduler.await(future, deadline - scheduler.nanoTime());
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (TimeoutException e) {
      return false;
    }
  }
}
