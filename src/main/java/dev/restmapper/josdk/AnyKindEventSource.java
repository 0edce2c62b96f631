package dev.restmapper.josdk;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.NamespaceChangeable;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.health.Status;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.ResourceEventAware;
import io.javaoperatorsdk.operator.processing.event.source.SecondaryToPrimaryMapper;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A source of secondaries whose kinds each primary chooses at run time. One {@link
 * DynamicResourceCache} keeps them, in the controller's namespaces and in the version that the
 * server prefers. It is thread-safe.
 *
 * <pre>{@code
 * members.track(bundle, Set.of(new GroupKind("apps", "Deployment")));   // in each reconcile
 * }</pre>
 *
 * <p>A primary is reconciled when one of its secondaries of a kind that it tracks changes, and when
 * such a kind comes, goes, changes its versions or scope, or is forbidden or granted.
 *
 * <p>A read sends no request, and finds nothing of an absent kind. It throws {@link
 * KubernetesClientException} for a kind that is forbidden or cannot be watched, and in an outage
 * after at most 10 s. The primary is reconciled when that ends.
 *
 * @param <P> the primary's type
 */
public final class AnyKindEventSource<P extends HasMetadata>
    extends AbstractEventSource<GenericKubernetesResource, P>
    implements NamespaceChangeable, ResourceEventAware<P> {
  private final EventSourceContext<P> context;
  private final SecondaryToPrimaryMapper<GenericKubernetesResource> toPrimaries;

  /** Its monitor also guards who tracks each kind, so a kind is there while anybody does. */
  private final Secondaries secondaries;

  /** The primaries that have said which kinds they have, even if that is none. */
  private final Set<ResourceID> tracking = ConcurrentHashMap.newKeySet();

  private AnyKindEventSource(Builder<P> options) {
    super(GenericKubernetesResource.class, options.name);
    context = options.context;
    toPrimaries = options.secondaryToPrimary;
    String selector = options.labelSelector;
    secondaries =
        new Secondaries(
            context, kind -> KindFeed.indexByPrimary(kind.labelSelector(selector), toPrimaries));
  }

  /**
   * Starts to configure a source.
   *
   * @param <P> the primary's type
   * @param context the context that {@code prepareEventSources} is given
   * @return a builder with the default options
   */
  public static <P extends HasMetadata> Builder<P> builder(EventSourceContext<P> context) {
    return new Builder<>(requireNonNull(context, "context"));
  }

  /**
   * Replaces the kinds of a primary, and returns at once. Call it in each reconcile or cleanup,
   * before you read or write them. A kind need not exist. It is watched until a few seconds after
   * the last primary has dropped it or been deleted.
   *
   * @param primary the primary
   * @param kinds all of its kinds
   * @throws IllegalArgumentException if one is malformed; the primary then keeps its former kinds
   */
  public void track(P primary, Set<GroupKind> kinds) {
    ResourceID id = ResourceID.fromResource(primary);
    Set<GroupKind> wanted = Set.copyOf(kinds);
    wanted.forEach(KindNames::check);
    synchronized (secondaries) {
      tracking.add(id);
      for (GroupKind kind : wanted) {
        secondaries.find(kind).orElseGet(() -> follow(kind)).trackFor(id);
      }
      for (SecondaryKind<?> kind : secondaries.all()) {
        if (!wanted.contains(kind.groupKind())) {
          kind.primaries().forget(id);
        }
      }
    }
  }

  private SecondaryKind<?> follow(GroupKind kind) {
    Primaries<P, Standing> trackers = new Primaries<>(context, this::getEventHandler);
    var conversion =
        new Conversion<>(
            context.getClient().getKubernetesSerialization(), GenericKubernetesResource.class);
    var events =
        new SecondaryEvents<>(
            conversion,
            () ->
                new SecondaryEvents.Filters<GenericKubernetesResource>(
                    onAddFilter, onUpdateFilter, onDeleteFilter, genericFilter),
            new OwnWrites(conversion),
            toPrimaries,
            primary -> {
              if (trackers.contains(primary)) {
                trackers.reconcile(primary);
              }
            });
    var inAnyVersion = new GroupVersionKind(kind.group(), "", kind.kind());
    var followed = new SecondaryKind<>(context, inAnyVersion, false, events, trackers, this::sweep);
    secondaries.add(followed);
    return followed;
  }

  /** Only a tick drops a kind, so one that is soon tracked again is not listed again. */
  private void sweep(SecondaryKind<?> kind) {
    kind.primaries().forgetThoseThatAreGone();
    synchronized (secondaries) {
      if (kind.primaries().isEmpty()) {
        secondaries.remove(kind);
      }
    }
  }

  private SecondaryKind<?> tracked(GroupKind kind) {
    return secondaries
        .find(kind)
        .orElseThrow(
            () -> new IllegalStateException("No primary tracks " + kind + "; call track first"));
  }

  /**
   * Gets a copy of one object, whichever primary it belongs to.
   *
   * @param kind a kind that is tracked
   * @param namespace one of the controller's; null for a cluster-scoped kind
   * @param name its name
   * @return the object; empty if it does not exist, or the label selector leaves it out
   * @throws IllegalStateException if no primary tracks the kind, or the source is not running
   * @throws IllegalArgumentException if the namespace does not fit the kind's scope
   */
  public Optional<GenericKubernetesResource> get(
      GroupKind kind, @Nullable String namespace, String name) {
    return tracked(kind).get(null, namespace, name).map(object -> object.as(resourceType()));
  }

  /**
   * Waits until reads see a write or a later one, for at most 10 s.
   *
   * @param written the object that a create, update, patch or apply returned
   * @throws KubernetesClientException if the time is up first, or the kind is forbidden
   * @throws IllegalStateException if no primary tracks its kind, or the source is not running
   * @throws IllegalArgumentException if it has no name or no resource version
   */
  public void awaitWrite(HasMetadata written) {
    tracked(GroupVersionKind.of(written).groupKind()).awaitWrite(written);
  }

  /**
   * Returns copies of a primary's secondaries, of the kinds that it tracks.
   *
   * @throws IllegalStateException if {@link #track} has not been called for it
   */
  @Override
  public Set<GenericKubernetesResource> getSecondaryResources(P primary) {
    ResourceID id = ResourceID.fromResource(primary);
    checkState(tracking.contains(id), "The kinds of %s are not known; call track first", id);
    Set<GenericKubernetesResource> found = new HashSet<>();
    for (SecondaryKind<?> kind : secondaries.all()) {
      if (kind.primaries().contains(id)) {
        kind.read(id, (feed, standing) -> feed.of(primary))
            .ifPresent(objects -> objects.forEach(one -> found.add(one.as(resourceType()))));
      }
    }
    return found;
  }

  /**
   * Returns unknown while a kind is in trouble, and never unhealthy. An operator is restarted for
   * bad health, and no primary's choice of kinds may do that to the others.
   */
  @Override
  public Status getStatus() {
    return isRunning() && secondaries.all().stream().allMatch(k -> k.health() == Status.HEALTHY)
        ? Status.HEALTHY
        : Status.UNKNOWN;
  }

  @Override
  public void onResourceDeleted(P primary) {
    tracking.remove(ResourceID.fromResource(primary));
  }

  @Override
  public void start() {
    secondaries.start();
  }

  @Override
  public boolean isRunning() {
    return secondaries.isRunning();
  }

  @Override
  public void stop() {
    secondaries.stop();
  }

  /** Lists each kind anew, and reconciles each primary that may have a secondary. */
  @Override
  public void changeNamespaces(Set<String> namespaces) {
    secondaries.moveTo(namespaces);
  }

  /**
   * The options of a source.
   *
   * @param <P> the primary's type
   */
  public static final class Builder<P extends HasMetadata> {
    private final EventSourceContext<P> context;
    private @Nullable String name;
    private SecondaryToPrimaryMapper<GenericKubernetesResource> secondaryToPrimary;
    private String labelSelector = "";

    private Builder(EventSourceContext<P> context) {
      this.context = context;
      secondaryToPrimary = SecondaryEvents.byOwnerReferences(context.getPrimaryResourceClass());
    }

    /**
     * Names the source. By default it has a name that no other source has.
     *
     * @param name the name
     * @return this builder
     * @throws IllegalArgumentException if it is blank
     */
    public Builder<P> name(String name) {
      checkArgument(!name.isBlank(), "The name of an event source is blank");
      this.name = name;
      return this;
    }

    /**
     * Watches only the objects with these labels, in every kind.
     *
     * @param selector as for {@code kubectl -l}; empty, the default, for all objects
     * @return this builder
     */
    public Builder<P> labelSelector(String selector) {
      labelSelector = requireNonNull(selector, "selector");
      return this;
    }

    /**
     * Says which primaries a secondary belongs to, in place of its owners. A namespaced primary
     * needs this for its secondaries that are cluster-scoped or in another namespace.
     *
     * @param mapper the function; its result may depend on the secondary alone
     * @return this builder
     */
    public Builder<P> secondaryToPrimary(
        SecondaryToPrimaryMapper<GenericKubernetesResource> mapper) {
      secondaryToPrimary = requireNonNull(mapper, "mapper");
      return this;
    }

    /**
     * Builds the source. It sends nothing until a primary tracks a kind.
     *
     * @return the source
     * @throws IllegalStateException if the controller's workflow has a generic dependent that does
     *     not override {@code getSecondaryResource}, and so could mistake a tracked object for its
     *     own
     */
    public AnyKindEventSource<P> build() {
      GenericDependents.checkEachFindsItsOwn(context.getControllerConfiguration());
      return new AnyKindEventSource<>(this);
    }
  }
}
