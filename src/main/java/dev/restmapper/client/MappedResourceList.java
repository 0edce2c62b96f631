package dev.restmapper.client;

import static com.google.common.base.Strings.isNullOrEmpty;

import dev.restmapper.client.ListRoutes.Route;
import dev.restmapper.internal.manifest.FileContent;
import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.internal.manifest.ManifestItems;
import dev.restmapper.internal.wire.Releases;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.builder.Visitor;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.client.dsl.ListVisitFromServerGetDeleteRecreateWaitApplicable;
import io.fabric8.kubernetes.client.dsl.NamespaceableResource;
import io.fabric8.kubernetes.client.dsl.internal.NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl;
import io.fabric8.kubernetes.client.dsl.internal.OperationContext;
import io.fabric8.kubernetes.client.impl.BaseClient;
import io.fabric8.kubernetes.client.utils.KubernetesResourceUtil;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code load} and {@code resourceList} return: a list that may hold its own items' CRDs. */
class MappedResourceList
    extends NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl {
  private final OperationContext operation;

  MappedResourceList(OperationContext operation) {
    super(operation);
    this.operation = operation;
  }

  @Override
  public MappedResourceList newInstance(OperationContext context) {
    return new MappedResourceList(context);
  }

  private MappedClient client() {
    return operation.clientInWriteContext(MappedClient.class);
  }

  private KubernetesSerialization serialization() {
    return operation.getClient().adapt(BaseClient.class).getKubernetesSerialization();
  }

  @Override
  protected List<HasMetadata> asHasMetadata(@Nullable Object given) {
    return ManifestItems.of(given, serialization()).get();
  }

  private Manifest manifest() {
    return new Manifest(items(), operation.getNamespace(), serialization());
  }

  /** The manifest for a verb that addresses each object by its name. */
  private Manifest manifestWithNames() {
    Manifest manifest = manifest();
    manifest.checkNames(item -> true);
    return manifest;
  }

  /** The manifest for a create, where the server can make up a name, and a review needs none. */
  private Manifest manifestToCreate() {
    Manifest manifest = manifest();
    PerKind<Boolean> stored =
        new PerKind<>(item -> manifest.definitionOf(item).isPresent() || isKnownToBeStored(item));
    manifest.checkNames(
        item ->
            (item.getMetadata() == null || isNullOrEmpty(item.getMetadata().getGenerateName()))
                && stored.of(item));
    return manifest;
  }

  private boolean isKnownToBeStored(HasMetadata item) {
    GroupVersionKind kind = Manifest.kindOf(item);
    try {
      return Releases.newest()
          .find(kind)
          .or(() -> client().mapper().find(kind))
          .filter(mapping -> mapping.verbs().contains("get"))
          .isPresent();
    } catch (IllegalArgumentException | DiscoveryUnavailableException leftToTheWritesOwnLookup) {
      return false;
    }
  }

  /** Resolves each kind at its turn, so that a caller can write a CRD and then reach its kind. */
  @Override
  public Stream<NamespaceableResource<HasMetadata>> resources() {
    Manifest manifest = manifest();
    ListRoutes lookups = new ListRoutes(client(), manifest);
    PerKind<Route> routes = new PerKind<>(lookups::toAnything);
    return IntStream.range(0, manifest.items().size())
        .mapToObj(
            index -> {
              manifest.servedBy(index).forEach(mapping -> routes.forget(mapping.gvk()));
              HasMetadata item = manifest.items().get(index);
              return routes.of(item).to(item);
            });
  }

  @Override
  public List<HasMetadata> create() {
    return write(
        manifestToCreate(), (route, item) -> route.to(withoutResourceVersion(item)).create());
  }

  /** As in kubectl, this lets a list that was saved from a server be created again. */
  private HasMetadata withoutResourceVersion(HasMetadata item) {
    if (isNullOrEmpty(KubernetesResourceUtil.getResourceVersion(item))) {
      return item;
    }
    HasMetadata copy = FileContent.carry(item, serialization().clone(item));
    copy.getMetadata().setResourceVersion(null);
    return copy;
  }

  @Override
  @SuppressWarnings("deprecation") // Users still call it.
  public List<HasMetadata> createOrReplace() {
    List<HasMetadata> results =
        write(manifestToCreate(), (route, item) -> route.to(item).createOrReplace());
    results.removeIf(Objects::isNull);
    return results;
  }

  @Override
  @SuppressWarnings("deprecation") // Users still call it.
  public List<HasMetadata> replace() {
    return write(manifestWithNames(), (route, item) -> route.to(item).replace());
  }

  @Override
  @SuppressWarnings("deprecation") // Users still call it.
  public List<HasMetadata> replaceStatus() {
    return write(manifestWithNames(), (route, item) -> route.to(item).replaceStatus());
  }

  @Override
  public List<HasMetadata> update() {
    return write(manifestWithNames(), (route, item) -> route.to(item).update());
  }

  @Override
  @SuppressWarnings("deprecation") // Users still call it.
  public List<HasMetadata> updateStatus() {
    return write(manifestWithNames(), (route, item) -> route.to(item).updateStatus());
  }

  @Override
  public List<HasMetadata> serverSideApply() {
    return write(manifestWithNames(), (route, item) -> route.to(item).serverSideApply());
  }

  private List<HasMetadata> write(
      Manifest manifest, BiFunction<Route, HasMetadata, HasMetadata> verb) {
    return new ListWrite(client(), manifest, operation.getDryRun()).run(verb);
  }

  /**
   * Resolves every kind before the first request for an object, so that an outage leaves nothing
   * half done and a delete has not yet removed a CRD that it needs.
   */
  private static PerKind<Optional<Route>> routesToExisting(MappedClient client, Manifest manifest) {
    PerKind<Optional<Route>> routes = new PerKind<>(new ListRoutes(client, manifest)::toExisting);
    manifest.items().forEach(routes::of);
    return routes;
  }

  @Override
  public List<HasMetadata> get() {
    Manifest manifest = manifestWithNames();
    PerKind<Optional<Route>> routes = routesToExisting(client(), manifest);
    return manifest.items().stream()
        .map(item -> routes.of(item).map(route -> route.to(item).get()).orElse(null))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** Objects go before their Namespace and their CRD, which would take them without the options. */
  @Override
  public List<StatusDetails> delete() {
    Manifest manifest = manifestWithNames();
    ListProgress progress = new ListProgress(manifest, "delete", "done");
    PerKind<Optional<Route>> routes = routesToExisting(client().with(progress), manifest);
    Map<Integer, List<StatusDetails>> replies = new TreeMap<>();
    for (int index : manifest.order(Comparator.reverseOrder())) {
      HasMetadata item = manifest.items().get(index);
      replies.put(
          index,
          progress.complete(
              index,
              () -> routes.of(item).map(route -> route.to(item).delete()).orElse(List.of())));
    }
    List<StatusDetails> deleted = new ArrayList<>();
    replies.values().forEach(deleted::addAll);
    if (operation.getTimeout() > 0) {
      Set<String> uids = deleted.stream().map(StatusDetails::getUid).collect(Collectors.toSet());
      // A deleted CRD's objects cannot be watched, and are gone when it is.
      List<HasMetadata> watchable =
          manifest.items().stream().filter(item -> manifest.definitionOf(item).isEmpty()).toList();
      newWait(
              manifest,
              found -> found == null || !uids.contains(found.getMetadata().getUid()),
              operation.getTimeout(),
              operation.getTimeoutUnit())
          .run(watchable, routes);
    }
    return deleted;
  }

  @Override
  public List<HasMetadata> waitUntilCondition(
      Predicate<HasMetadata> condition, long amount, TimeUnit unit) {
    Manifest manifest = manifestWithNames();
    return newWait(manifest, condition, amount, unit)
        .run(manifest.items(), routesToExisting(client(), manifest));
  }

  private ListWait newWait(
      Manifest manifest, Predicate<@Nullable HasMetadata> condition, long amount, TimeUnit unit) {
    MappedClient client = client();
    return new ListWait(client.mapper(), new ListRoutes(client, manifest), condition, amount, unit);
  }

  /** fabric8 would look each generic item up, only to get a builder for it. */
  @Override
  @SuppressWarnings("rawtypes") // As fabric8 declares it.
  public ListVisitFromServerGetDeleteRecreateWaitApplicable<HasMetadata> accept(
      Visitor... visitors) {
    return newInstance(
        operation.withItem(
            items().stream().map(item -> FileContent.carry(item, visit(item, visitors))).toList()));
  }

  private HasMetadata visit(HasMetadata item, Visitor<?>[] visitors) {
    if (item.getClass() == GenericKubernetesResource.class) {
      GenericKubernetesResourceBuilder builder =
          new GenericKubernetesResourceBuilder((GenericKubernetesResource) item);
      Stream.of(visitors).forEach(visitor -> builder.accept(visitor));
      return builder.build();
    }
    var single =
        new NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl(
            operation.withItem(item));
    return ((NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl)
            single.accept(visitors))
        .items()
        .get(0);
  }
}
