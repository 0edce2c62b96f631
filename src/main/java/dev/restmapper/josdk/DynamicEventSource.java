package dev.restmapper.josdk;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.NamespaceChangeable;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.health.Status;
import io.javaoperatorsdk.operator.processing.event.EventHandler;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.SecondaryToPrimaryMapper;
import io.javaoperatorsdk.operator.processing.event.source.filter.GenericFilter;
import io.javaoperatorsdk.operator.processing.event.source.filter.OnAddFilter;
import io.javaoperatorsdk.operator.processing.event.source.filter.OnDeleteFilter;
import io.javaoperatorsdk.operator.processing.event.source.filter.OnUpdateFilter;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A source of secondary resources whose CRD may be installed late, removed, or come back with
 * another plural or scope. It keeps them in a {@link DynamicResourceCache}, in the controller's
 * namespaces, and uses the mapper that {@link KindServedCondition} would.
 *
 * <pre>{@code
 * public List<EventSource<?, Shop>> prepareEventSources(EventSourceContext<Shop> context) {
 *   return List.of(DynamicEventSource.builder(Widget.class, context).build());
 * }
 * }</pre>
 *
 * <p>A primary is reconciled when one of its secondaries changes. One that has read this source is
 * also reconciled when the kind comes, changes or goes, when the operator is granted the right to
 * list and watch it, and when an outage that failed its read ends.
 *
 * @param <R> the secondaries' type
 * @param <P> the primary's type
 */
public final class DynamicEventSource<R extends HasMetadata, P extends HasMetadata>
    implements EventSource<R, P>, NamespaceChangeable {
  private final Class<R> type;
  private final String name;
  private final SecondaryEvents<R> events;
  private final LiveSecondaries<P> live;
  private volatile EventHandler handler = event -> {};

  private DynamicEventSource(Builder<R, P> options) {
    type = options.type;
    name = options.name != null ? options.name : EventSource.generateName(this);
    KubernetesClient client = options.context.getClient();
    Function<GenericKubernetesResource, R> typed =
        object ->
            type.isInstance(object)
                ? type.cast(object)
                : client.getKubernetesSerialization().convertValue(object, type);
    SecondaryToPrimaryMapper<R> own = options.secondaryToPrimary;
    Primaries<P> primaries = new Primaries<>(options.context, () -> handler);
    events =
        new SecondaryEvents<>(
            typed,
            own == null
                ? SecondaryEvents.byOwnerReferences(options.context.getPrimaryResourceClass())
                : object -> own.toPrimaryResourceIDs(typed.apply(object)),
            primaries::reconcile);
    live =
        new LiveSecondaries<>(
            options.context, options.kind, options.labelSelector, events, primaries);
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
   * Returns copies of a primary's secondaries, from an index and with no request. There are none
   * while the kind is absent. Where an access review confirms that the operator may not list and
   * watch the kind there are none either, and one warning says so.
   *
   * @throws KubernetesClientException in an outage, after at most 10 s; and if a secondary that has
   *     been seen can no longer be read, as when the right to it has been taken away
   * @throws IllegalStateException if the source is not running
   */
  @Override
  public Set<R> getSecondaryResources(P primary) {
    return live.of(primary).stream().map(object -> object.as(type)).collect(Collectors.toSet());
  }

  /** Returns unhealthy only while the kind is served, but its watch is down. */
  @Override
  public Status getStatus() {
    return live.health();
  }

  /** Waits for the first list, if the kind is served. It fails for no state of the cluster. */
  @Override
  public void start() {
    live.start();
  }

  @Override
  public void stop() {
    live.stop();
  }

  /** Lists the kind anew, and reconciles each primary that has a secondary. */
  @Override
  public void changeNamespaces(Set<String> namespaces) {
    live.moveTo(namespaces);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Class<R> resourceType() {
    return type;
  }

  @Override
  public void setEventHandler(EventHandler handler) {
    this.handler = requireNonNull(handler, "handler");
  }

  @Override
  public void setOnAddFilter(@Nullable OnAddFilter<? super R> filter) {
    events.onAdd = filter;
  }

  @Override
  public void setOnUpdateFilter(@Nullable OnUpdateFilter<? super R> filter) {
    events.onUpdate = filter;
  }

  @Override
  public void setOnDeleteFilter(@Nullable OnDeleteFilter<? super R> filter) {
    events.onDelete = filter;
  }

  @Override
  public void setGenericFilter(@Nullable GenericFilter<? super R> filter) {
    events.onAny = filter;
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
     * kind. If the function throws for an object, one warning names it. Reads then fail for the
     * object's owners, and for the primaries that it had before.
     *
     * @param mapper the function; its result may depend on the secondary alone
     * @return this builder
     */
    public Builder<R, P> secondaryToPrimary(SecondaryToPrimaryMapper<R> mapper) {
      secondaryToPrimary = requireNonNull(mapper, "mapper");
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
  }
}
