package dev.restmapper.client;

import com.google.common.base.Suppliers;
import io.fabric8.kubernetes.api.builder.Visitor;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.client.dsl.ListVisitFromServerGetDeleteRecreateWaitApplicable;
import io.fabric8.kubernetes.client.dsl.NamespaceableResource;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.internal.NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl;
import io.fabric8.kubernetes.client.dsl.internal.OperationContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

  private Manifest manifest(MappedClient client) {
    return new Manifest(items(), client.router(), client.getKubernetesSerialization());
  }

  /** Resolves each item at its turn, so that a caller can write a CRD and then reach its kind. */
  @Override
  public Stream<NamespaceableResource<HasMetadata>> resources() {
    return resolved(Router.Patience.AWAIT_WRITTEN);
  }

  /** Resolves every item now, and never waits. Reads and waits come through here. */
  @Override
  public List<NamespaceableResource<HasMetadata>> getResources() {
    return resolved(Router.Patience.NONE).collect(Collectors.toCollection(ArrayList::new));
  }

  private Stream<NamespaceableResource<HasMetadata>> resolved(Router.Patience patience) {
    MappedClient client = client();
    Manifest manifest = manifest(client);
    return manifest.items().stream()
        .map(item -> client.resource(item, manifest.resolve(item, patience)));
  }

  @Override
  public List<HasMetadata> create() {
    return write(Resource::create);
  }

  @Override
  @SuppressWarnings("deprecation") // Users still call it.
  public List<HasMetadata> createOrReplace() {
    List<HasMetadata> results = write(Resource::createOrReplace);
    results.removeIf(Objects::isNull);
    return results;
  }

  @Override
  @SuppressWarnings("deprecation") // Users still call it.
  public List<HasMetadata> replace() {
    return write(Resource::replace);
  }

  @Override
  public List<HasMetadata> update() {
    return write(Resource::update);
  }

  @Override
  public List<HasMetadata> serverSideApply() {
    return write(Resource::serverSideApply);
  }

  private List<HasMetadata> write(Function<Resource<HasMetadata>, HasMetadata> action) {
    MappedClient client = client();
    Manifest manifest = manifest(client);
    Router.Patience patience =
        operation.getDryRun() ? Router.Patience.NONE : Router.Patience.AWAIT_WRITTEN;
    if (operation.getDryRun()) {
      manifest.checkDryRun();
    }
    // Every other item is resolved before any write, so that a mistyped kind writes nothing.
    List<HasMetadata> items = manifest.items();
    List<Supplier<Resource<HasMetadata>>> targets = new ArrayList<>();
    for (HasMetadata item : items) {
      if (manifest.defines(item)) {
        // If discovery is down, that too is better found out now.
        manifest.resolve(item, Router.Patience.NONE);
        targets.add(() -> client.resource(item, client.router().contextFor(item, patience)));
      } else {
        targets.add(Suppliers.ofInstance(client.resource(item, manifest.resolve(item, patience))));
      }
    }
    List<HasMetadata> results = new ArrayList<>(items);
    manifest
        .writeOrder()
        .forEach(index -> results.set(index, action.apply(targets.get(index).get())));
    return results;
  }

  @Override
  public List<StatusDetails> delete() {
    Manifest manifest = manifest(client());
    return new Deletion(
            operation,
            getResources(),
            manifest.items().stream().filter(item -> !manifest.defines(item)).toList())
        .delete();
  }

  /** fabric8 would look each generic item up, only to get a builder for it. */
  @Override
  @SuppressWarnings("rawtypes") // As fabric8 declares it.
  public ListVisitFromServerGetDeleteRecreateWaitApplicable<HasMetadata> accept(
      Visitor... visitors) {
    List<HasMetadata> visited = new ArrayList<>();
    for (HasMetadata item : items()) {
      if (item.getClass() == GenericKubernetesResource.class) {
        GenericKubernetesResourceBuilder builder =
            new GenericKubernetesResourceBuilder((GenericKubernetesResource) item);
        Stream.of(visitors).forEach(visitor -> builder.accept(visitor));
        visited.add(builder.build());
      } else {
        var single =
            new NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl(
                operation.withItem(item));
        visited.addAll(
            ((NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl)
                    single.accept(visitors))
                .items());
      }
    }
    return newInstance(operation.withItem(visited));
  }

  /** fabric8's own delete, on items that were resolved while their CRDs still existed. */
  private static final class Deletion
      extends NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl {
    private final List<NamespaceableResource<HasMetadata>> resolved;
    private final MappedResourceList watchable;

    Deletion(
        OperationContext operation,
        List<NamespaceableResource<HasMetadata>> resolved,
        List<HasMetadata> watchable) {
      super(operation);
      this.resolved = resolved;
      this.watchable = new MappedResourceList(operation.withItem(watchable));
    }

    @Override
    public Stream<NamespaceableResource<HasMetadata>> resources() {
      return resolved.stream();
    }

    /** A deleted CRD's objects cannot be watched, and are gone when it is. */
    @Override
    public List<HasMetadata> waitUntilCondition(
        Predicate<HasMetadata> condition, long amount, TimeUnit unit) {
      return watchable.waitUntilCondition(condition, amount, unit);
    }
  }
}
