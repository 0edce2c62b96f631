package dev.restmapper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.GuardedOperation.ScopeFrom;
import dev.restmapper.internal.fabric8.ClosedTogether;
import dev.restmapper.internal.fabric8.DerivedClients;
import dev.restmapper.internal.manifest.FileContent;
import dev.restmapper.internal.manifest.ManifestItems;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesListBuilder;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.ReplicationController;
import io.fabric8.kubernetes.api.model.ReplicationControllerList;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountList;
import io.fabric8.kubernetes.api.model.ServiceList;
import io.fabric8.kubernetes.client.Client;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.AppsAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.BatchAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.ExtensionsAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.NamespaceListVisitFromServerGetDeleteRecreateWaitApplicable;
import io.fabric8.kubernetes.client.dsl.NamespaceableResource;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.RollableScalableResource;
import io.fabric8.kubernetes.client.dsl.ServiceAccountResource;
import io.fabric8.kubernetes.client.dsl.ServiceResource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.dsl.internal.HasMetadataOperation;
import io.fabric8.kubernetes.client.dsl.internal.HasMetadataOperationsImpl;
import io.fabric8.kubernetes.client.dsl.internal.NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl;
import io.fabric8.kubernetes.client.dsl.internal.OperationContext;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.impl.BaseClient;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import io.fabric8.kubernetes.client.impl.NamespaceableResourceAdapter;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Overrides the places where fabric8 looks a kind up. It has to be a subclass: fabric8 has no
 * extension point, and a delegating wrapper is lost in lists and derived clients.
 */
final class MappedClient extends KubernetesClientImpl implements MappedKubernetesClient {
  private final Router router;
  private final Owners owners;

  private MappedClient(BaseClient parent, Router router, Owners owners, HttpClient http) {
    super(parent);
    this.router = router;
    this.owners = owners;
    httpClient = http;
    // An inherited context points at the parent, and would send load() back to it.
    OperationContext inherited = getOperationContext();
    if (inherited != null) {
      operationContext(inherited.withClient(this));
    }
  }

  /** Wraps a client with its default mapper, unless it has a mapper already. */
  static MappedClient wrap(KubernetesClient client) {
    KubernetesClientImpl base = unwrap(client);
    return base instanceof MappedClient mapped ? mapped : wrap(base, DefaultMappers.of(base));
  }

  /** Wraps a client with a mapper that closes with it. */
  static MappedClient wrap(KubernetesClient client, Consumer<DynamicRestMapper.Builder> options) {
    KubernetesClientImpl base = unwrap(client);
    DynamicRestMapper.Builder builder = DynamicRestMapper.builder(base);
    options.accept(builder);
    DynamicRestMapper mapper = builder.build();
    ClosedTogether.add(base.getClosed(), mapper);
    return wrap(base, mapper);
  }

  static MappedClient wrap(KubernetesClient client, DynamicRestMapper mapper) {
    KubernetesClientImpl base = unwrap(client);
    HttpClient http =
        base.getHttpClient()
            .newBuilder()
            .addOrReplaceInterceptor(
                DerivedClients.MAPPER_INTERCEPTOR, new HealingInterceptor(base, mapper))
            .build();
    // With OkHttp each derived HTTP client has its own closed flag, and mappers and caches read it.
    ClosedTogether.add(base.getClosed(), base.getHttpClient());
    ClosedTogether.add(base.getClosed(), http);
    Router router = new Router(mapper, base.getKubernetesSerialization());
    return new MappedClient(base, router, new Owners(mapper), http);
  }

  private static KubernetesClientImpl unwrap(KubernetesClient client) {
    requireNonNull(client, "client");
    RuntimeException cause = null;
    try {
      KubernetesClientImpl base = client.adapt(KubernetesClientImpl.class);
      if (base != null) {
        return base;
      }
    } catch (RuntimeException e) {
      cause = e;
    }
    throw new IllegalArgumentException(
        "Cannot wrap a "
            + client.getClass().getName()
            + ": only a client from KubernetesClientBuilder, or one derived from it, can be wrapped",
        cause);
  }

  @Override
  public DynamicRestMapper mapper() {
    return router.mapper();
  }

  @Override
  public Optional<GenericKubernetesResource> ownerOf(HasMetadata child, OwnerReference reference) {
    return owners.get(this, child, reference);
  }

  Router router() {
    return router;
  }

  static MappedClient of(OperationContext context) {
    return context.getClient().adapt(MappedClient.class);
  }

  MappedClient with(HttpClient http) {
    return new MappedClient(this, router, owners, http);
  }

  /** A copy whose requests pass an interceptor, in place of any earlier one of its class. */
  MappedClient with(Interceptor interceptor) {
    String name = interceptor.getClass().getName();
    return with(httpClient.newBuilder().addOrReplaceInterceptor(name, interceptor).build());
  }

  /** The same for the client of an operation. Whatever is chained to an operation keeps that. */
  static OperationContext intercepted(OperationContext context, Interceptor interceptor) {
    return context.withClient(of(context).with(interceptor));
  }

  @Override
  protected MappedClient copy() {
    return with(httpClient);
  }

  @Override
  public MixedOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          Resource<GenericKubernetesResource>>
      genericKubernetesResources(String apiVersion, String kind) {
    router.awaitWritten(apiVersion, kind);
    return guarded(
        router.generic(apiVersion, kind),
        GenericKubernetesResource.class,
        GenericKubernetesResourceList.class,
        ScopeFrom.SERVER);
  }

  @Override
  public <T extends HasMetadata, L extends KubernetesResourceList<T>>
      HasMetadataOperationsImpl<T, L> newHasMetadataOperation(
          ResourceDefinitionContext definition, Class<T> type, @Nullable Class<L> listType) {
    return guarded(definition, type, listType, ScopeFrom.CALLER);
  }

  private <T extends HasMetadata, L extends KubernetesResourceList<T>>
      GuardedOperation<T, L> guarded(
          ResourceDefinitionContext definition,
          Class<T> type,
          @Nullable Class<L> listType,
          ScopeFrom scopeFrom) {
    return new GuardedOperation<>(
        HasMetadataOperationsImpl.defaultContext(this),
        definition,
        type,
        listType,
        scopeFrom,
        router.internals());
  }

  /** Addresses a class through the server's context or, if that is null, as the class says. */
  private <T extends HasMetadata, L extends KubernetesResourceList<T>>
      GuardedOperation<T, L> guarded(
          HasMetadataOperation<T, L, ?> stock, @Nullable ResourceDefinitionContext corrected) {
    return corrected == null
        ? guarded(
            Router.declaredBy(stock.getType()),
            stock.getType(),
            stock.getListType(),
            ScopeFrom.CALLER)
        : guarded(corrected, stock.getType(), stock.getListType(), ScopeFrom.SERVER);
  }

  @Override
  @SuppressWarnings("unchecked") // A plain operation gives plain resources, as in the superclass.
  public <T extends HasMetadata, L extends KubernetesResourceList<T>, R extends Resource<T>>
      MixedOperation<T, L, R> resources(Class<T> type, Class<L> listType, Class<R> resourceType) {
    MixedOperation<T, L, R> stock = super.resources(type, listType, resourceType);
    if (!isPlain(stock)) {
      return special(stock);
    }
    router.checkNotRefused(type);
    return (MixedOperation<T, L, R>)
        guarded((HasMetadataOperation<T, L, ?>) stock, router.correction(type));
  }

  /** A fabric8 extension can register operations of its own for a class; those are not replaced. */
  private static boolean isPlain(Object operation) {
    return operation.getClass() == HasMetadataOperationsImpl.class;
  }

  private <T, L, R extends Resource<T>> MixedOperation<T, L, R> special(
      MixedOperation<T, L, R> stock) {
    return SpecialOperations.guard(MixedOperation.class, stock, this);
  }

  @Override
  public MixedOperation<Pod, PodList, PodResource> pods() {
    return special(super.pods());
  }

  @Override
  public MixedOperation<Service, ServiceList, ServiceResource<Service>> services() {
    return special(super.services());
  }

  @Override
  public MixedOperation<ServiceAccount, ServiceAccountList, ServiceAccountResource>
      serviceAccounts() {
    return special(super.serviceAccounts());
  }

  @Override
  public MixedOperation<
          ReplicationController,
          ReplicationControllerList,
          RollableScalableResource<ReplicationController>>
      replicationControllers() {
    return special(super.replicationControllers());
  }

  @Override
  public <C extends Client> C adapt(Class<C> type) {
    C stock = super.adapt(type);
    return SpecialOperations.API_GROUPS.contains(type)
        ? SpecialOperations.guard(type, stock, this)
        : stock;
  }

  @Override
  public AppsAPIGroupDSL apps() {
    return adapt(AppsAPIGroupDSL.class);
  }

  @Override
  public BatchAPIGroupDSL batch() {
    return adapt(BatchAPIGroupDSL.class);
  }

  @Override
  public ExtensionsAPIGroupDSL extensions() {
    return adapt(ExtensionsAPIGroupDSL.class);
  }

  @Override
  public <T extends HasMetadata> NamespaceableResource<T> resource(T item) {
    router.checkNotRefused(item);
    return resource(item, router.contextFor(item));
  }

  /** Addresses an item through a context, or as its class says if that is null. */
  @SuppressWarnings("unchecked") // The item is an instance of its own class.
  <T extends HasMetadata> NamespaceableResource<T> resource(
      T item, @Nullable ResourceDefinitionContext context) {
    Class<T> type = (Class<T>) item.getClass();
    if (context != null && type == GenericKubernetesResource.class) {
      return new NamespaceableResourceAdapter<>(
          item, guarded(context, type, null, ScopeFrom.SERVER));
    }
    HasMetadataOperation<T, ?, ?> stock = getHandlers().getOperation(type, null, this);
    // What fabric8's special operations add needs a name, so a nameless item loses nothing.
    boolean guard = isPlain(stock) || !GuardedOperation.hasUsableName(item);
    return new NamespaceableResourceAdapter<>(
        item,
        guard
            ? guarded(stock, context)
            : stock.newInstance(FileWrites.contextFor(item, stock.getOperationContext()))) {
      @Override
      public Resource<T> inNamespace(String name) {
        return FileWrites.carry(item, super.inNamespace(name));
      }
    };
  }

  @Override
  public NamespaceVisitFromServerGetWatchDeleteRecreateWaitApplicableListImpl resourceListFor(
      Object items) {
    return new MappedResourceList(
        HasMetadataOperationsImpl.defaultContext(with(new ServerWarnings())).withItem(items));
  }

  @Override
  public NamespaceListVisitFromServerGetDeleteRecreateWaitApplicable<HasMetadata> resourceList(
      HasMetadata... items) {
    return resourceList(Arrays.asList(items));
  }

  /** As in fabric8, the list holds copies of the items that have a builder. */
  @Override
  public NamespaceListVisitFromServerGetDeleteRecreateWaitApplicable<HasMetadata> resourceList(
      Collection<? extends HasMetadata> items) {
    List<HasMetadata> copies = new ArrayList<>();
    for (HasMetadata item : items) {
      if (item != null) {
        copies.add(
            FileContent.carry(item, new KubernetesListBuilder().addToItems(item).buildFirstItem()));
      }
    }
    return resourceListFor(copies);
  }

  @Override
  public NamespaceableResource<HasMetadata> resource(InputStream in) {
    return with(new ServerWarnings())
        .resource(ManifestItems.parseOne(in, getKubernetesSerialization()));
  }

  @Override
  public NamespaceableResource<HasMetadata> resource(String text) {
    return resource(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }

  @Override
  public NamespaceListVisitFromServerGetDeleteRecreateWaitApplicable<HasMetadata> load(
      InputStream in) {
    return resourceListFor(ManifestItems.parse(in, getKubernetesSerialization()));
  }

  @Override
  public NamespaceListVisitFromServerGetDeleteRecreateWaitApplicable<HasMetadata> resourceList(
      String text) {
    return load(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }

  /** {@code supports(Class)} comes here too, unless a mock server's predicate answers it. */
  @Override
  public boolean supports(String apiVersion, String kind) {
    return router.supports(apiVersion, kind);
  }

  @Override
  public boolean hasApiGroup(String group, boolean exact) {
    return new GroupCheck(this, () -> mapper().hasGroup(group, exact), group)
        .hasApiGroup(group, exact);
  }
}
