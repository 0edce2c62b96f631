package dev.restmapper.josdk;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.restmapper.cache.CachedObject;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.cache.KindView;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.health.Status;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.PrimaryToSecondaryMapper;
import io.javaoperatorsdk.operator.processing.event.source.SecondaryToPrimaryMapper;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source of secondary resources whose CRD may be installed late, removed, or come back with
 * another plural or scope. It keeps them in a {@link DynamicResourceCache}, in the controller's
 * namespaces, and uses the mapper that {@link KindServedCondition} would. It serves wherever the
 * SDK expects its own {@link InformerEventSource}, as for {@code resourceOperations()} and {@code
 * useEventSourceWithName}.
 *
 * <pre>{@code
 * public List<EventSource<?, Shop>> prepareEventSources(EventSourceContext<Shop> context) {
 *   return List.of(DynamicEventSource.builder(Widget.class, context).build());
 * }
 * }</pre>
 *
 * <p>A primary is reconciled when one of its secondaries changes, unless the SDK wrote that change
 * through this source. One that has read this source is also reconciled when the kind comes,
 * changes or goes, when the operator is granted the right to list and watch it, and when an outage
 * that failed its read ends.
 *
 * <p>A read gives copies, sends no request, and finds nothing while the kind is absent. It throws
 * {@link KubernetesClientException} in an outage, after at most 10 s; while the kind is forbidden;
 * and for an object that does not fit the class. If the version is retired, a generic source moves
 * to the one that the server prefers, and the reads of a typed one throw. They throw {@link
 * IllegalStateException} while the source is not running.
 *
 * @param <R> the secondaries' type
 * @param <P> the primary's type
 */
public final class DynamicEventSource<R extends HasMetadata, P extends HasMetadata>
    extends InformerEventSource<R, P> {
  private final Conversion<R> conversion;
  private final InformerEventSourceConfiguration<R> configuration;
  private final OwnWrites ownWrites;
  private final Relations<P> relations;
  private final SecondaryKind<P> kind;
  private final Secondaries secondaries;
  private final Map<String, Function<R, List<String>>> indexers = new ConcurrentHashMap<>();

  private DynamicEventSource(Builder<R, P> options) {
    super(Placeholder.configuration(options.name, options.context), options.context);
    EventSourceContext<P> context = options.context;
    conversion = new Conversion<>(context.getClient().getKubernetesSerialization(), options.type);
    configuration = options.toConfiguration(name());
    ownWrites = new OwnWrites(conversion);
    var named = options.primaryToSecondary;
    relations = named == null ? new IndexedRelations<>() : new NamedRelations<>(named);
    var own = options.secondaryToPrimary;
    SecondaryToPrimaryMapper<GenericKubernetesResource> toPrimaries =
        own == null
            ? SecondaryEvents.byOwnerReferences(context.getPrimaryResourceClass())
            : object -> own.toPrimaryResourceIDs(conversion.whatFits(object));
    Primaries<P, Standing> primaries = new Primaries<>(context, this::getEventHandler);
    var events =
        new SecondaryEvents<>(
            conversion,
            () ->
                new SecondaryEvents.Filters<R>(
                    onAddFilter, onUpdateFilter, onDeleteFilter, genericFilter),
            ownWrites,
            object -> relations.primariesOf(object, toPrimaries),
            primaries::reconcile);
    boolean typed = options.type != GenericKubernetesResource.class;
    kind =
        new SecondaryKind<>(
            context,
            options.kind,
            typed,
            events,
            primaries,
            ticking -> relations.forget(id -> context.getPrimaryCache().get(id).isEmpty()));
    String version = options.kind.version();
    String selector = options.labelSelector;
    secondaries =
        new Secondaries(
            context,
            cached -> {
              (typed ? cached.version(version) : cached.preferVersion(version))
                  .labelSelector(selector);
              if (named == null) {
                KindFeed.indexByPrimary(cached, toPrimaries);
              }
              indexers.forEach(
                  (name, keys) ->
                      cached.index(indexNamed(name), one -> keys.apply(conversion.whatFits(one))));
            });
    secondaries.add(kind);
  }

  /**
   * Starts to configure a typed source. The class gives the group, version and kind, and the server
   * gives the plural and the scope.
   *
   * @param <R> the secondaries' type
   * @param <P> the primary's type
   * @param type a class with {@code @Group} and {@code @Version}
   * @param context the context that {@code prepareEventSources} is given
   * @return a builder with the default options
   * @throws IllegalArgumentException if the class lacks those annotations
   */
  public static <R extends HasMetadata, P extends HasMetadata> Builder<R, P> builder(
      Class<R> type, EventSourceContext<P> context) {
    return new Builder<>(type, GroupVersionKind.of(type), context);
  }

  /**
   * Starts to configure a generic source.
   *
   * @param <P> the primary's type
   * @param kind the secondaries' kind
   * @param context the context that {@code prepareEventSources} is given
   * @return a builder with the default options
   * @throws IllegalArgumentException if the kind is malformed
   */
  public static <P extends HasMetadata> Builder<GenericKubernetesResource, P> builder(
      GroupVersionKind kind, EventSourceContext<P> context) {
    return new Builder<>(GenericKubernetesResource.class, kind, context);
  }

  /**
   * Starts to configure a generic source, from the SDK's class for a kind.
   *
   * @param <P> the primary's type
   * @param kind the secondaries' kind
   * @param context the context that {@code prepareEventSources} is given
   * @return a builder with the default options
   * @throws IllegalArgumentException if the kind is malformed
   */
  public static <P extends HasMetadata> Builder<GenericKubernetesResource, P> builder(
      io.javaoperatorsdk.operator.processing.GroupVersionKind kind, EventSourceContext<P> context) {
    return builder(GroupVersionKind.of(kind.apiVersion(), kind.getKind()), context);
  }

  /**
   * Returns a primary's secondaries. Where an access review confirms that the operator may not list
   * and watch the kind there are none, and one warning says so. It still throws if that would leave
   * out one that has been seen, or that {@code primaryToSecondary} names.
   */
  @Override
  public Set<R> getSecondaryResources(P primary) {
    return copies(relations.secondariesOf(primary, kind)).collect(Collectors.toSet());
  }

  /**
   * Gets one object, whichever primary it belongs to.
   *
   * @param id its name, and unless it is cluster-scoped, one of the controller's namespaces
   * @return the object; empty if it does not exist, or the label selector leaves it out
   */
  @Override
  public Optional<R> get(ResourceID id) {
    return kind.get(null, id.getNamespace().orElse(null), id.getName())
        .map(object -> object.as(resourceType()));
  }

  @Override
  public Stream<ResourceID> keys() {
    return read(KindView::list).stream().map(one -> new ResourceID(one.name(), one.namespace()));
  }

  @Override
  public Stream<R> list(Predicate<R> predicate) {
    return conversion.select(read(KindView::list), predicate);
  }

  @Override
  public Stream<R> list(String namespace, Predicate<R> predicate) {
    return conversion.select(read(view -> view.list(namespace)), predicate);
  }

  @Override
  public void addIndexers(Map<String, Function<R, List<String>>> more) {
    checkState(!isRunning(), "An index cannot be added to a source that is running");
    indexers.putAll(more);
  }

  @Override
  public List<R> byIndex(String index, String key) {
    return byIndexStream(index, key).collect(Collectors.toList());
  }

  @Override
  public Stream<R> byIndexStream(String index, String key) {
    checkArgument(indexers.containsKey(index), "The source has no index named %s", index);
    return copies(read(view -> view.byIndex(indexNamed(index), key)));
  }

  /** Keeps the user's indexes apart from the source's own. */
  private static String indexNamed(String name) {
    return "'" + name + "'";
  }

  private List<CachedObject> read(Function<KindView, List<CachedObject>> reader) {
    return kind.read(null, (feed, standing) -> reader.apply(feed.view())).orElse(List.of());
  }

  private Stream<R> copies(List<CachedObject> objects) {
    return objects.stream().map(object -> object.as(resourceType()));
  }

  /** Writes, and waits until reads see that. The change causes no reconcile. */
  @Override
  public R eventFilteringUpdateAndCacheResource(R object, UnaryOperator<R> write) {
    return updateAndCacheResource(object, request -> ownWrites.write(request, write));
  }

  /** Writes, and waits until reads see that. */
  @Override
  public R updateAndCacheResource(R object, UnaryOperator<R> write) {
    R written = write.apply(object);
    awaitWrite(written);
    return written;
  }

  /** Waits until reads see the write. */
  @Override
  public void handleRecentResourceCreate(ResourceID id, R written) {
    awaitWrite(written);
  }

  /** Waits until reads see the write. */
  @Override
  public void handleRecentResourceUpdate(ResourceID id, R written, R before) {
    awaitWrite(written);
  }

  /** The SDK gives a generic object of any kind to the first generic source. */
  private void awaitWrite(@Nullable R written) {
    if (written != null && GroupVersionKind.of(written).groupKind().equals(kind.groupKind())) {
      kind.awaitWrite(written);
    }
  }

  /**
   * Marks an object so that its write causes no reconcile. Before 5.3, the SDK calls this.
   *
   * @param resourceVersion that of the object which is to be replaced, if there is one
   * @param target the object that is about to be written
   * @return the same object
   */
  public R addPreviousAnnotation(@Nullable String resourceVersion, R target) {
    ownWrites.mark(target, resourceVersion);
    return target;
  }

  /** Does nothing: it is a callback of the SDK's informer, which this source does not run. */
  @Override
  public void onAdd(R object) {}

  /** Does nothing, as {@link #onAdd}. */
  @Override
  public void onUpdate(R before, R after) {}

  /** Does nothing, as {@link #onAdd}. */
  @Override
  public synchronized void onDelete(R object, boolean finalStateUnknown) {}

  /** Returns unhealthy only while the kind is served, but cannot be watched in its version. */
  @Override
  public Status getStatus() {
    return kind.health();
  }

  @Override
  public Map<String, InformerHealthIndicator> informerHealthIndicators() {
    return kind.healthByNamespace();
  }

  /** Waits for the first list, if the kind is served. It fails for no state of the cluster. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // A stop must not wait for the list.
  public void start() {
    if (secondaries.start()) {
      kind.awaitFirstList();
    }
  }

  @Override
  public boolean isRunning() {
    return secondaries.isRunning();
  }

  @Override
  public synchronized void stop() {
    secondaries.stop();
  }

  @Override
  public boolean allowsNamespaceChanges() {
    return true;
  }

  /** Lists the kind anew, and reconciles each primary that may have a secondary. */
  @Override
  public void changeNamespaces(Set<String> namespaces) {
    if (secondaries.moveTo(namespaces)) {
      kind.awaitFirstList();
    }
  }

  @Override
  public Class<R> resourceType() {
    return conversion.type();
  }

  @Override
  public InformerEventSourceConfiguration<R> configuration() {
    return configuration;
  }

  /**
   * The options of a source.
   *
   * @param <R> the secondaries' type
   * @param <P> the primary's type
   */
  public static final class Builder<R extends HasMetadata, P extends HasMetadata> {
    private final Class<R> type;
    private final GroupVersionKind kind;
    private final EventSourceContext<P> context;
    private @Nullable String name;
    private @Nullable SecondaryToPrimaryMapper<R> secondaryToPrimary;
    private @Nullable PrimaryToSecondaryMapper<P> primaryToSecondary;
    private String labelSelector = "";

    private Builder(Class<R> type, GroupVersionKind kind, EventSourceContext<P> context) {
      this.type = type;
      this.kind = KindNames.check(kind);
      this.context = requireNonNull(context, "context");
    }

    /**
     * Names the source, for {@code context.getSecondaryResource(type, name)}. By default it has a
     * name that no other source has.
     *
     * @param name the name
     * @return this builder
     * @throws IllegalArgumentException if it is blank
     */
    public Builder<R, P> name(String name) {
      checkArgument(!name.isBlank(), "The name of an event source is blank");
      this.name = name;
      return this;
    }

    /**
     * Says which primaries a secondary belongs to. By default they are its owners of the primary's
     * kind. The function gets an object without any fields that do not fit the class. If it throws,
     * one warning names the object. Reads then fail for the object's owners, and for the primaries
     * that it had before.
     *
     * @param mapper the function; without {@link #primaryToSecondary}, its result may depend on the
     *     secondary alone
     * @return this builder
     */
    public Builder<R, P> secondaryToPrimary(SecondaryToPrimaryMapper<R> mapper) {
      secondaryToPrimary = requireNonNull(mapper, "mapper");
      return this;
    }

    /**
     * Has each primary name its secondaries, such as objects that it refers to and does not own.
     * Once it has read them, it is reconciled when one of them comes, changes or goes.
     *
     * @param mapper the function
     * @return this builder
     */
    public Builder<R, P> primaryToSecondary(PrimaryToSecondaryMapper<P> mapper) {
      primaryToSecondary = requireNonNull(mapper, "mapper");
      return this;
    }

    /**
     * Has the server send only the objects with these labels.
     *
     * @param selector as for {@code kubectl -l}; empty, the default, for all objects
     * @return this builder
     */
    public Builder<R, P> labelSelector(String selector) {
      labelSelector = requireNonNull(selector, "selector");
      return this;
    }

    /** {@return the source; it sends nothing until the SDK starts it} */
    public DynamicEventSource<R, P> build() {
      return new DynamicEventSource<>(this);
    }

    private InformerEventSourceConfiguration<R> toConfiguration(String chosenName) {
      return InformerEventSourceConfiguration.from(type, context.getPrimaryResourceClass())
          .withName(chosenName)
          .withLabelSelector(labelSelector)
          .withSecondaryToPrimaryMapper(secondaryToPrimary)
          .withPrimaryToSecondaryMapper(primaryToSecondary)
          .build();
    }
  }
}
