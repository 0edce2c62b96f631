package dev.restmapper;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.MoreExecutors;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.ThreadScheduler;
import dev.restmapper.internal.discovery.DeletedCrds;
import dev.restmapper.internal.discovery.Holds;
import dev.restmapper.internal.discovery.MockAwareDiscovery;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.fabric8.HttpStreams;
import dev.restmapper.internal.fabric8.HttpTransport;
import dev.restmapper.internal.fabric8.MockMappers;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.refresh.MapperState;
import dev.restmapper.internal.refresh.Reloader;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.internal.wire.Transport;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapper;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * A {@link RestMapper} that follows a cluster's API discovery. It is thread-safe; share one for
 * each cluster, and close it.
 *
 * <pre>{@code
 * try (DynamicRestMapper mapper = DynamicRestMapper.create(client)) {
 *   RestMapping mapping = mapper.mappingFor("apps/v1", "Deployment");
 * }
 * }</pre>
 *
 * <p><b>What a lookup costs.</b> The first loads discovery: two requests, or one more for each
 * group version on a server without aggregated discovery. A hit takes no lock and sends no request.
 * A miss reloads before it answers, with one conditional request and, before a "no", one for the
 * group version's own document. If the {@linkplain Builder#reloadLimit reload limit} refuses, it
 * answers at once, with {@link NoMatchException#retryAfter()}.
 *
 * <p><b>What a lookup throws.</b> Besides the errors of {@link RestMapper}, {@link
 * IllegalStateException} once the mapper is closed. A lookup that times out or is interrupted
 * throws {@link DiscoveryUnavailableException}.
 */
public final class DynamicRestMapper implements RestMapper, AutoCloseable {
  /** The second argument of a call that has only one. */
  private static final String NONE = "";

  static {
    MapperInternals.setAccessor(mapper -> ((DynamicRestMapper) mapper).internals);
  }

  private final DeletedCrds deletedCrds;
  private final Reloader reloader;
  private final Lookups lookups;
  private final Callbacks callbacks;
  private final BackgroundWork background;
  private final Internals internals;

  private DynamicRestMapper(Builder options, Transport transport, Scheduler scheduler) {
    Config config = options.client.getConfiguration();
    Holds holds = Holds.of(config);
    deletedCrds = new DeletedCrds(scheduler);
    // Two reads that each wait out one document still end before a lookup's time is up.
    long briefTimeoutNanos = options.requestTimeout().toNanos() / 5 * 2;
    var discovery =
        new MockAwareDiscovery(transport, scheduler, config, deletedCrds, briefTimeoutNanos);
    reloader =
        new Reloader(
            discovery,
            scheduler,
            holds,
            options.burst,
            Scheduler.nanos(options.refill),
            Scheduler.nanos(options.pollInterval));
    callbacks = new Callbacks(scheduler, options.executor);
    lookups =
        new Lookups(reloader, scheduler, callbacks::complete, Scheduler.nanos(options.timeout));
    background = new BackgroundWork(reloader, scheduler, transport, !options.pollInterval.isZero());
    internals = new Internals(discovery, reloader, lookups, background, deletedCrds, scheduler);
    MockMappers.register(this, config);
  }

  /**
   * Creates a mapper with the default options. It sends no request until it is used.
   *
   * @param client the client whose address and credentials to use; the caller closes it
   * @return the mapper
   */
  public static DynamicRestMapper create(KubernetesClient client) {
    return builder(client).build();
  }

  /**
   * Starts to configure a mapper.
   *
   * @param client the client whose address and credentials to use; the caller closes it
   * @return a builder with the default options
   */
  public static Builder builder(KubernetesClient client) {
    return new Builder(requireNonNull(client, "client"));
  }

  @Override
  public RestMapping mappingFor(GroupVersionKind gvk) {
    return lookups.run((s, k, none) -> s.mappingFor(k), gvk, NONE, (k, none) -> scopeOf(k));
  }

  @Override
  public RestMapping mappingFor(String apiVersion, String kind) {
    return lookups.run(
        DiscoverySnapshot::mappingFor,
        apiVersion,
        kind,
        (v, k) -> scopeOf(GroupVersionKind.of(v, k)));
  }

  @Override
  public RestMapping mappingFor(GroupVersionResource gvr) {
    return lookups.run(
        (s, r, none) -> s.mappingFor(r),
        gvr,
        NONE,
        (r, none) -> ReadScope.group(r.group(), r.version()));
  }

  @Override
  public RestMapping mappingFor(GroupKind kind, String... versions) {
    return lookups.run(DiscoverySnapshot::mappingFor, kind, versions, DynamicRestMapper::scopeOf);
  }

  @Override
  public List<RestMapping> mappingsFor(GroupKind kind, String... versions) {
    return lookups.run(DiscoverySnapshot::mappingsFor, kind, versions, DynamicRestMapper::scopeOf);
  }

  @Override
  public Optional<RestMapping> find(GroupVersionKind gvk) {
    return lookups.run((s, k, none) -> s.find(k), gvk, NONE, (k, none) -> scopeOf(k));
  }

  @Override
  public Optional<RestMapping> find(GroupKind kind) {
    return lookups.run((s, k, none) -> s.find(k), kind, NONE, (k, none) -> scopeOf(k));
  }

  @Override
  public GroupVersionKind kindFor(GroupVersionResource partial) {
    return lookups.run((s, p, none) -> s.kindFor(p), partial, NONE, (p, none) -> scopeOf(p));
  }

  @Override
  public List<GroupVersionKind> kindsFor(GroupVersionResource partial) {
    return lookups.run((s, p, none) -> s.kindsFor(p), partial, NONE, (p, none) -> scopeOf(p));
  }

  @Override
  public GroupVersionResource resourceFor(GroupVersionResource partial) {
    return lookups.run((s, p, none) -> s.resourceFor(p), partial, NONE, (p, none) -> scopeOf(p));
  }

  @Override
  public List<GroupVersionResource> resourcesFor(GroupVersionResource partial) {
    return lookups.run((s, p, none) -> s.resourcesFor(p), partial, NONE, (p, none) -> scopeOf(p));
  }

  @Override
  public String singularOf(String resource) {
    var partial = new GroupVersionResource("", "", resource);
    return lookups
        .run((s, p, none) -> s.mappingFor(s.resourceFor(p)), partial, NONE, (p, none) -> scopeOf(p))
        .singular();
  }

  @Override
  public RestMapping resolve(String name) {
    return lookups.run(
        (s, n, none) -> s.resolve(n), name, NONE, (n, none) -> ReadScope.typedName(n));
  }

  @Override
  public List<RestMapping> resolveAll(String name) {
    return lookups.run(
        (s, n, none) -> s.resolveAll(n), name, NONE, (n, none) -> ReadScope.typedName(n));
  }

  @Override
  public List<RestMapping> category(String name) {
    return lookups.run((s, n, none) -> s.category(n), name, NONE, (n, none) -> ReadScope.ALL);
  }

  /**
   * Does what {@link #find(GroupVersionKind)} does, but is empty only with proof from a read that
   * began after this call. Use it before you delete something because a kind is gone. Past the
   * {@linkplain Builder#reloadLimit reload limit} it waits its turn, for up to the {@linkplain
   * Builder#timeout timeout}.
   *
   * @param gvk the kind
   * @return its mapping, or empty if it is proven absent
   * @throws DiscoveryUnavailableException if that is not known, or its turn would come too late
   * @throws IllegalArgumentException if a name is malformed
   * @throws IllegalStateException if the mapper is closed
   */
  public Optional<RestMapping> findProven(GroupVersionKind gvk) {
    return lookups.findProven(KindQuery.of(gvk));
  }

  /**
   * Looks for a kind in any version, as {@link #findProven(GroupVersionKind)} does.
   *
   * @param kind the kind
   * @return its mapping in the best version, or empty if it is proven absent
   * @throws DiscoveryUnavailableException if that is not known, or its turn would come too late
   * @throws IllegalArgumentException if a name is malformed
   * @throws IllegalStateException if the mapper is closed
   */
  public Optional<RestMapping> findProven(GroupKind kind) {
    return lookups.findProven(KindQuery.of(kind));
  }

  /**
   * Does what {@link #find(GroupVersionKind)} does, but never blocks, so it is safe on an event
   * loop. The future of a hit, or of a miss that the reload limit refuses, is already complete.
   *
   * @param gvk the kind
   * @return its mapping or empty; it fails with {@link DiscoveryUnavailableException} if that is
   *     not known
   * @throws IllegalArgumentException if a name is malformed
   * @throws IllegalStateException if the mapper is closed
   */
  public CompletableFuture<Optional<RestMapping>> findAsync(GroupVersionKind gvk) {
    return lookups.findAsync(KindQuery.of(gvk));
  }

  /**
   * Looks for a kind in any version, as {@link #findAsync(GroupVersionKind)} does.
   *
   * @param kind the kind
   * @return its mapping in the best version or empty; it fails if that is not known
   * @throws IllegalArgumentException if a name is malformed
   * @throws IllegalStateException if the mapper is closed
   */
  public CompletableFuture<Optional<RestMapping>> findAsync(GroupKind kind) {
    return lookups.findAsync(KindQuery.of(kind));
  }

  /**
   * Asks whether an API group is served, even with no resources. It costs what a lookup costs.
   *
   * @param name the group's name, or the end of it
   * @param exact false to accept any group whose name ends with {@code name}
   * @return whether there is such a group
   * @throws DiscoveryUnavailableException if that is not known
   * @throws IllegalStateException if the mapper is closed
   */
  public boolean hasGroup(String name, boolean exact) {
    return lookups.hasGroup(requireNonNull(name, "name"), exact);
  }

  private static ReadScope scopeOf(GroupVersionKind gvk) {
    return ReadScope.group(gvk.group(), gvk.version());
  }

  private static ReadScope scopeOf(GroupKind kind, String... versions) {
    return ReadScope.group(kind.group(), versions);
  }

  private static ReadScope scopeOf(GroupVersionResource partial) {
    return ReadScope.partial(partial.group(), partial.version());
  }

  /**
   * Returns the current snapshot. It reads only on first use, or after {@link #reset} or {@link
   * #invalidate}.
   *
   * @return an immutable snapshot, which does not follow later changes
   * @throws DiscoveryUnavailableException if no read has ever worked, or all that the mapper has
   *     read came from a server that was still starting
   * @throws IllegalStateException if the mapper is closed
   */
  public DiscoverySnapshot snapshot() {
    return lookups.snapshot();
  }

  /**
   * Returns the snapshot that hits answer from, even if a group has been invalidated since. It
   * never waits, sends no request and never throws. What it lacks is not proven absent.
   *
   * @return the snapshot; empty before the first good read
   */
  public Optional<DiscoverySnapshot> current() {
    MapperState state = reloader.state();
    return state.loaded() ? Optional.of(state.snapshot()) : Optional.empty();
  }

  /**
   * Blocks for a read of everything that begins after this call. It needs no token and skips
   * back-off, but waits out the server's {@code Retry-After}. Concurrent calls share a read. A
   * mapping that the read lacks stays in the snapshot until its absence is proven.
   *
   * @return the snapshot after that read
   * @throws DiscoveryUnavailableException if the read fails or times out, or the server is still
   *     starting; the last snapshot stays
   * @throws IllegalStateException if the mapper is closed
   */
  public DiscoverySnapshot refresh() {
    return lookups.refresh();
  }

  /**
   * Makes later lookups wait for a read that begins after this call. It returns at once, and the
   * next lookup starts that read. If the read fails, hits use the last snapshot.
   */
  public void reset() {
    reloader.reset();
  }

  /**
   * Says that a group is changing; call it from your own CRD informer. It returns at once. Lookups
   * in that group wait for one later read, and a few more follow in case discovery lags. Calls
   * close together share those reads.
   *
   * @param group the API group; {@code ""} is the core group
   */
  public void invalidate(String group) {
    deletedCrds.written(requireNonNull(group, "group"), null);
    reloader.invalidate(group);
  }

  /**
   * Says that a CRD has been deleted, and otherwise does what {@link #invalidate} does. Its
   * mappings then go as soon as discovery lacks them. Without this the mapper first rules out that
   * the server which lacks them is behind the others.
   *
   * @param group the CRD's group
   * @param plural the CRD's plural
   */
  public void invalidateDeleted(String group, String plural) {
    deletedCrds.deleted(requireNonNull(group, "group"), requireNonNull(plural, "plural"));
    reloader.deleted(plural + "." + group);
    reloader.invalidate(group);
  }

  /**
   * Waits for a kind to be served. All waits share their reads, which slow down to one in 5 s.
   * Cancel the future to stop waiting.
   *
   * @param gvk the kind
   * @param timeout how long to wait
   * @return its mapping; or, when the time is up, the error that a lookup would then throw
   * @throws IllegalArgumentException if a name is malformed or the timeout is negative
   * @throws IllegalStateException if the mapper is closed
   */
  public CompletableFuture<RestMapping> awaitKind(GroupVersionKind gvk, Duration timeout) {
    return lookups.awaitKind(KindQuery.of(gvk), timeout);
  }

  /**
   * Waits for a kind to be served in any version, as {@link #awaitKind(GroupVersionKind, Duration)}
   * does.
   *
   * @param kind the kind
   * @param timeout how long to wait
   * @return its mapping in the best version; or the error that a lookup would then throw
   * @throws IllegalArgumentException if a name is malformed or the timeout is negative
   * @throws IllegalStateException if the mapper is closed
   */
  public CompletableFuture<RestMapping> awaitKind(GroupKind kind, Duration timeout) {
    return lookups.awaitKind(KindQuery.of(kind), timeout);
  }

  /**
   * Says that a kind may be installed at any time, so that listeners hear of it within about 5 s
   * even without the CRD watch. Whenever an expected kind is missing and no watch is active,
   * discovery is read every 5 s, with one conditional request for all such kinds. This counts as
   * first use.
   *
   * @param gvk the kind
   * @return the handle that ends the expectation
   * @throws IllegalArgumentException if a name is malformed
   * @throws IllegalStateException if the mapper is closed
   */
  public Registration expectKind(GroupVersionKind gvk) {
    return internals.expect(KindNames.check(gvk))::run;
  }

  /**
   * Subscribes to changes. This counts as first use, and the first event lists every mapping as
   * added. Events come in order, on the {@linkplain Builder#executor executor}, after lookups see
   * them. A slow listener gets merged changes; one that throws is logged and stays subscribed.
   *
   * @param listener the listener; it may block and may call the mapper
   * @return the handle that ends the subscription
   * @throws IllegalStateException if the mapper is closed
   */
  public Registration subscribe(Consumer<MappingChange> listener) {
    return new Subscription(reloader, callbacks::runListener, requireNonNull(listener, "listener"))
        .start(internals);
  }

  /** {@return the mapper's health and counters; this sends no request and never throws} */
  public MapperStatus status() {
    return new MapperStatus(background.watchState(), reloader.state(), reloader.history().totals());
  }

  /**
   * Ends the mapper's reads, watch and pending waits. The client stays open, and a callback that is
   * under way may finish.
   */
  @Override
  public void close() {
    background.close();
    lookups.failPending();
  }

  /** The options of a mapper. */
  public static final class Builder {
    /** A read outlives an impatient lookup, so that later lookups gain from it. */
    private static final Duration MIN_REQUEST_TIMEOUT = Duration.ofSeconds(5);

    private final KubernetesClient client;
    private int burst = 10;
    private Duration refill = Duration.ofMillis(200);
    private Duration timeout = Duration.ofSeconds(10);
    private Duration pollInterval = Duration.ofSeconds(30);
    private boolean watchCrds;
    private boolean loadOnStart;
    private Executor executor = MoreExecutors.directExecutor();

    private Builder(KubernetesClient client) {
      this.client = client;
    }

    /**
     * Limits the reloads that misses cause. Only a reload that finds nothing costs a token. The
     * default is 10 tokens, and one more every 200 ms. Repeats of a question that has just been
     * answered cannot use up the tokens of other questions.
     *
     * @param burst the most tokens that can be saved up
     * @param refill the time to earn one
     * @return this builder
     * @throws IllegalArgumentException unless both are positive
     */
    public Builder reloadLimit(int burst, Duration refill) {
      checkArgument(burst > 0, "The burst must be positive, not %s", burst);
      this.refill = checkPositive(refill, "time to earn a token");
      this.burst = burst;
      return this;
    }

    /**
     * Sets the longest that a lookup waits for discovery. The default is 10 s. A request gets as
     * long, and at least 5 s; one for a single group or CRD gets less.
     *
     * @param timeout the longest wait
     * @return this builder
     * @throws IllegalArgumentException unless it is positive
     */
    public Builder timeout(Duration timeout) {
      this.timeout = checkPositive(timeout, "timeout");
      return this;
    }

    /**
     * Sets how often discovery is read in the background, from first use on. The default is 30 s. A
     * poll costs two conditional requests; without aggregated discovery it slows down to stay under
     * one request a second.
     *
     * @param interval the longest time between polls; zero turns the poll off
     * @return this builder
     * @throws IllegalArgumentException if it is negative
     */
    public Builder pollInterval(Duration interval) {
      checkArgument(!interval.isNegative(), "The poll interval is negative: %s", interval);
      pollInterval = interval;
      return this;
    }

    /**
     * Watches the metadata of CRDs, so that changes are seen within a second. It is off by default,
     * and needs the right to list and watch CRDs; without it the mapper warns once and polls.
     *
     * @return this builder
     */
    public Builder watchCrds() {
      watchCrds = true;
      return this;
    }

    /**
     * Reads discovery in the background from {@link #build} on, until a read works. By default
     * nothing is read before first use.
     *
     * @return this builder
     */
    public Builder loadOnStart() {
      loadOnStart = true;
      return this;
    }

    /**
     * Sets where listeners and the callbacks of futures run. By default that is a cached pool which
     * all mappers share, where one that blocks holds up no other. Reads and blocking lookups never
     * depend on the executor.
     *
     * @param executor the executor; the caller shuts it down
     * @return this builder
     */
    public Builder executor(Executor executor) {
      this.executor = requireNonNull(executor, "executor");
      return this;
    }

    /** {@return the mapper; this never blocks} */
    public DynamicRestMapper build() {
      Scheduler scheduler = new ThreadScheduler("restmapper");
      return build(new HttpTransport(client, scheduler, requestTimeout()), scheduler);
    }

    private Duration requestTimeout() {
      return Duration.ofNanos(Scheduler.nanos(Comparators.max(timeout, MIN_REQUEST_TIMEOUT)));
    }

    DynamicRestMapper build(Transport transport, Scheduler scheduler) {
      DynamicRestMapper mapper = new DynamicRestMapper(this, transport, scheduler);
      if (watchCrds) {
        mapper.background.watchCrds(
            new HttpStreams(client, scheduler, mapper.internals::isFabric8sMock),
            mapper.deletedCrds);
      }
      if (loadOnStart) {
        mapper.background.load();
      }
      return mapper;
    }

    private static Duration checkPositive(Duration duration, String what) {
      checkArgument(
          duration.compareTo(Duration.ZERO) > 0, "The %s must be positive, not %s", what, duration);
      return duration;
    }
  }
}
