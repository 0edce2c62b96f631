package dev.restmapper.josdk;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.cache.CacheEvent;
import dev.restmapper.cache.CacheState;
import dev.restmapper.cache.CacheStatus;
import dev.restmapper.cache.CacheUnavailableException;
import dev.restmapper.cache.CachedObject;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.health.Status;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One kind of an event source: how it stands, and who has to hear when that changes.
 *
 * <p>Each read first settles the kind's {@link Standing}, and notes it as what its primary was
 * told. The objects are read afterwards, so they are never older than the note. The background
 * settles the standing too, on each tick and each change to discovery or the cache, and reconciles
 * the primaries whose note differs. So a change that races with a read costs a reconcile at worst,
 * and is never lost. No lock is held, and each kind has its own background, so one that hangs
 * delays no other.
 */
final class SecondaryKind<P extends HasMetadata> {
  private final EventSourceContext<P> context;
  private final DynamicRestMapper mapper;
  private final FollowedKind wanted;
  private final FollowedKind anyVersion;

  /** The one of those two whose coming the mapper looks out for. It runs the background. */
  private final FollowedKind awaited;

  private final boolean pinned;
  private final SecondaryEvents<?> events;
  private final Primaries<P, Standing> primaries;
  private final Consumer<SecondaryKind<P>> onTick;
  private final Rights rights;

  /** What was told to reads that name no primary. Any primary may have made them. */
  private final Set<Optional<Standing>> toldSomebody = ConcurrentHashMap.newKeySet();

  /** Null while the source is not running. */
  private volatile @Nullable KindFeed feed;

  /** Empty if the last attempt to settle it failed. */
  private volatile Optional<Standing> lastStanding = Optional.empty();

  /** Once a wait has been in vain, reads fail at once, and so leave the SDK's threads to others. */
  private volatile boolean overdue;

  /** What the reviews said at the last tick. Only ticks use it. */
  private boolean hadRights;

  /**
   * Creates a kind that is not attached.
   *
   * @param gvk with an empty version for any
   * @param pinned whether no other version will do
   * @param onTick runs every few seconds while it is attached
   */
  SecondaryKind(
      EventSourceContext<P> context,
      GroupVersionKind gvk,
      boolean pinned,
      SecondaryEvents<?> events,
      Primaries<P, Standing> primaries,
      Consumer<SecondaryKind<P>> onTick) {
    KubernetesClient client = context.getClient();
    this.context = context;
    this.pinned = pinned;
    this.events = events;
    this.primaries = primaries;
    this.onTick = onTick;
    mapper = MappedKubernetesClient.wrap(client).mapper();
    wanted = new FollowedKind(client, mapper, gvk);
    anyVersion = wanted.inAnyVersion();
    awaited = pinned ? wanted : anyVersion;
    rights = new Rights(client, Rights.TO_WATCH, () -> feed().namespaces());
  }

  GroupKind groupKind() {
    return wanted.gvk().groupKind();
  }

  Primaries<P, Standing> primaries() {
    return primaries;
  }

  /** Starts to use a cache, in place of any earlier one. It never waits. */
  void attach(DynamicResourceCache cache, Set<String> namespaces) {
    KindFeed old = feed;
    feed = new KindFeed(cache, namespaces, groupKind(), events);
    overdue = false;
    if (old != null) {
      old.close();
      // The new cache cannot report what was deleted in between.
      toldSomebody.add(Optional.empty());
    }
    awaited.start(this::tick, this::catchUp);
    catchUpSoon();
  }

  /** A handler does not hear when an object becomes unreadable, nor when that is just undone. */
  void noticeFailure(CacheEvent event) {
    CachedObject before = event.previous().orElse(null);
    if (before != null && KindFeed.isReadable(before) != KindFeed.isReadable(event.object())) {
      CachedObject readable = KindFeed.isReadable(before) ? before : event.object();
      events.reconcilePrimariesOf(readable.as(GenericKubernetesResource.class));
    }
  }

  void detach() {
    awaited.stop();
    Optional.ofNullable(feed).ifPresent(KindFeed::close);
    feed = null;
    lastStanding = Optional.empty();
  }

  KindFeed feed() {
    KindFeed present = feed;
    checkState(present != null, "The event source for %s is not running", groupKind());
    return present;
  }

  /** It fails for no state of the cluster. */
  void awaitFirstList() {
    try {
      if (find() instanceof Presence.Served) {
        feed()
            .awaitFirstList(
                context.getControllerConfiguration().getConfigurationService().cacheSyncTimeout());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Has a primary reconciled once the kind is known to stand otherwise than it did just now. */
  void trackFor(ResourceID primary) {
    primaries.told(primary, lastStanding);
  }

  /**
   * Reads a kind that is served, and throws in an outage.
   *
   * @param primary whose read it is, if that is known
   * @return empty if the kind is absent
   */
  <T> Optional<T> read(@Nullable ResourceID primary, BiFunction<KindFeed, Standing, T> reader) {
    Optional<Standing> told = Optional.empty();
    try {
      KindFeed present = feed();
      Standing standing = settle(present);
      told = Optional.of(standing);
      if (standing.state() == CacheState.UNSUPPORTED) {
        throw cannotTell(lacksPinnedVersion() ? notServed() : present.status().reason());
      }
      return standing.state() == CacheState.ABSENT
          ? Optional.empty()
          : Optional.of(reader.apply(present, standing));
    } catch (NoMatchException justRemoved) {
      told = Optional.of(Standing.ABSENT);
      return Optional.empty();
    } catch (CacheUnavailableException e) {
      // A namespace that is out of reach is no news. Any other state has come since.
      if (e.state() != CacheState.UNWATCHED && e.state() != CacheState.DENIED) {
        told = told.filter(standing -> standing.state() == e.state());
      }
      throw e;
    } catch (DiscoveryUnavailableException | IllegalStateException outageOrReplaced) {
      told = Optional.empty();
      throw outageOrReplaced;
    } finally {
      if (primary == null) {
        toldSomebody.add(told);
      } else {
        primaries.told(primary, told);
      }
    }
  }

  Optional<CachedObject> get(
      @Nullable ResourceID primary, @Nullable String namespace, String name) {
    return read(primary, (objects, standing) -> objects.view().get(namespace, name))
        .flatMap(found -> found);
  }

  /** An object in another namespace is never seen, so it is not waited for. */
  void awaitWrite(HasMetadata written) {
    KindFeed present = feed();
    if (written.getMetadata() == null || present.covers(written.getMetadata().getNamespace())) {
      // This fails at once for a kind that is overdue.
      var unused = read(null, (objects, standing) -> standing);
      present.awaitWrite(written);
    }
  }

  KubernetesClientException cannotTell(String why) {
    return new KubernetesClientException(
        "Cannot tell what has become of the %s objects: %s".formatted(groupKind(), why));
  }

  private String notServed() {
    return "their version %s is not served, though the kind is".formatted(wanted.gvk().version());
  }

  /** One 403 can come from a server whose authorizer has not caught up. */
  boolean isRefusalConfirmed(Standing standing) {
    return !rights.missing(standing.versions().get(0)).isEmpty();
  }

  private Presence find() {
    Presence presence = wanted.find();
    return presence instanceof Presence.Absent ? anyVersion.find() : presence;
  }

  private boolean lacksPinnedVersion() {
    return pinned && wanted.current() instanceof Presence.Absent;
  }

  private Standing settle(KindFeed present) {
    try {
      Standing standing =
          find().mappingOrProvenAbsent().isEmpty() ? settleAbsent(present) : settleServed(present);
      lastStanding = Optional.of(standing);
      return standing;
    } catch (RuntimeException e) {
      lastStanding = Optional.empty();
      throw e;
    }
  }

  /** The mapper is not believed while the cache still holds objects of the kind. */
  private Standing settleAbsent(KindFeed present) {
    if (present.status().objectCount() > 0) {
      CacheStatus status = present.awaitOutcome();
      if (status.state() != CacheState.ABSENT) {
        throw new DiscoveryUnavailableException(
            groupKind() + " seems to be gone, but still has objects. " + status.reason(), null);
      }
    }
    return Standing.ABSENT;
  }

  private Standing settleServed(KindFeed present) {
    DiscoverySnapshot latest = mapper.current().orElseThrow();
    if (latest.find(groupKind()).isEmpty()) {
      return settleAbsent(present);
    }
    List<RestMapping> versions = latest.mappingsFor(groupKind());
    if (lacksPinnedVersion()) {
      return new Standing(versions, CacheState.UNSUPPORTED, Set.of());
    }
    CacheStatus status = present.status();
    if (status.state() != CacheState.SYNCED && (!overdue || Standing.isSettled(status.state()))) {
      status = present.awaitOutcome();
    }
    overdue = !Standing.isSettled(status.state());
    if (overdue || status.state() == CacheState.ABSENT) {
      throw cannotTell(status.reason());
    }
    // With no limit to the namespaces, each read adds its own to those that are tried.
    boolean isPartial =
        status.state() == CacheState.PARTIAL && !Namespaces.areAll(present.namespaces());
    Standing standing =
        new Standing(versions, status.state(), isPartial ? status.namespaces() : Set.of());
    if (standing.isForbidden()) {
      // A review that fails is an outage, whose end the primaries have to hear of.
      var unused = isRefusalConfirmed(standing);
    }
    return standing;
  }

  void catchUpSoon() {
    awaited.catchUpSoon();
  }

  private void catchUp() {
    Standing standing = settle(feed());
    Set<ResourceID> outdated = new HashSet<>(primaries.takeOutdated(standing));
    if (toldSomebody.removeIf(told -> !told.equals(Optional.of(standing)))) {
      context.getPrimaryCache().keys().forEach(outdated::add);
    }
    outdated.forEach(events.reconciler());
  }

  private void tick() {
    onTick.accept(this);
    Optional<Standing> forbidden = lastStanding.filter(Standing::isForbidden);
    if (forbidden.isEmpty()) {
      rights.forget();
      hadRights = false;
      return;
    }
    rights.tick();
    boolean hasRights = !isRefusalConfirmed(forbidden.get());
    // If the reviews say yes and the list still says no, it is asked for again only once.
    if (hasRights && !hadRights) {
      feed().retry();
    }
    hadRights = hasRights;
  }

  /** It is unhealthy if the kind is served, but cannot be followed. It never waits. */
  Status health() {
    KindFeed present = feed;
    CacheState state = present == null ? CacheState.UNWATCHED : present.status().state();
    return switch (state) {
      case SYNCED, ABSENT, DENIED, PARTIAL -> Status.HEALTHY;
      case UNSUPPORTED -> Status.UNHEALTHY;
      case STALLED ->
          anyVersion.current() instanceof Presence.Served ? Status.UNHEALTHY : Status.UNKNOWN;
      case UNWATCHED, SYNCING -> Status.UNKNOWN;
    };
  }

  Map<String, InformerHealthIndicator> healthByNamespace() {
    KindFeed present = feed;
    return present == null
        ? Map.of()
        : Maps.toMap(present.namespaces(), one -> new WatchHealth(one, health(), present.status()));
  }
}
