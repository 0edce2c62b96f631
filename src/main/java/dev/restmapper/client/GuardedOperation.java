package dev.restmapper.client;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.manifest.ManifestItems;
import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.watch.Selection;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.dsl.internal.AbstractWatchManager;
import io.fabric8.kubernetes.client.dsl.internal.HasMetadataOperationsImpl;
import io.fabric8.kubernetes.client.dsl.internal.OperationContext;
import io.fabric8.kubernetes.client.utils.KubernetesResourceUtil;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * fabric8's plain operation, kept from reaching further than it was asked to. fabric8 deletes a
 * whole collection for an item with no name, and ignores the namespace if it takes a kind for
 * cluster-scoped, which an outdated mapping or a corrected class can make it do. It also reads and
 * writes files as the client's {@code load} does.
 */
final class GuardedOperation<T extends HasMetadata, L extends KubernetesResourceList<T>>
    extends HasMetadataOperationsImpl<T, L> {
  /** Who has said what the kind's scope is. */
  enum ScopeFrom {
    CALLER,
    SERVER
  }

  private final ScopeFrom scopeFrom;
  private final MapperInternals mapper;

  GuardedOperation(
      OperationContext context,
      ResourceDefinitionContext definition,
      Class<T> type,
      @Nullable Class<L> listType,
      ScopeFrom scopeFrom,
      MapperInternals mapper) {
    super(context, definition, type, listType);
    this.scopeFrom = scopeFrom;
    this.mapper = mapper;
  }

  /** Whether an item's name picks one object out of its collection's URL. */
  static boolean hasUsableName(HasMetadata item) {
    return item.getMetadata() != null
        && Selection.isName(nullToEmpty(item.getMetadata().getName()).strip());
  }

  static void checkMayDelete(@Nullable Object item) {
    if (item instanceof HasMetadata object && !hasUsableName(object)) {
      throw new KubernetesClientException(
          "Cannot delete a " + Text.oneLine(nullToEmpty(object.getKind())) + " that has no name");
    }
  }

  @Override
  public GuardedOperation<T, L> newInstance(OperationContext next) {
    return new GuardedOperation<>(next, rdc, type, listType, scopeFrom, mapper);
  }

  @Override
  public Resource<T> load(InputStream in) {
    T item = ManifestItems.parseOne(in, type, getKubernetesSerialization());
    // As in fabric8, this lets a file of one version be read as another.
    item.setApiVersion(apiVersion);
    return newInstance(MappedClient.intercepted(context, new ServerWarnings())).resource(item);
  }

  @Override
  public Resource<T> resource(T item) {
    return FileWrites.carry(item, forWriting(item).stockResource(item));
  }

  // The other verbs that take an item go through resource(item).
  @Override
  @SuppressWarnings("deprecation") // Users still call it.
  public T create(T item) {
    return forWriting(item).stockCreate(item);
  }

  @Override
  @SuppressWarnings("deprecation") // Users still call it.
  public T patchStatus(T item) {
    return forWriting(item).stockPatchStatus(item);
  }

  private GuardedOperation<T, L> forWriting(T item) {
    return newInstance(FileWrites.contextFor(item, context));
  }

  private Resource<T> stockResource(T item) {
    return super.resource(item);
  }

  @SuppressWarnings("deprecation")
  private T stockCreate(T item) {
    return super.create(item);
  }

  @SuppressWarnings("deprecation")
  private T stockPatchStatus(T item) {
    return super.patchStatus(item);
  }

  /** The other operations are for built-in kinds, which cannot store what fabric8's patch drops. */
  @Override
  protected T patch(@Nullable PatchContext given, @Nullable T base, T item) {
    PatchContext how = given == null ? PatchContext.of(PatchType.JSON) : given;
    return httpClient instanceof FileWrites file
            && base == null
            && how.getPatchType() == PatchType.JSON
        ? patch(how, file.jsonPatch(requireFromServer(), item))
        : super.patch(given, base, item);
  }

  @Override
  public List<StatusDetails> delete() {
    checkMayDelete(context.getItem());
    boolean meantOneNamespace =
        !isNullOrEmpty(namespace)
            && (Namespaced.class.isAssignableFrom(type) || !context.isDefaultNamespace());
    if (isNullOrEmpty(name)
        && scopeFrom == ScopeFrom.SERVER
        && !isResourceNamespaced()
        && meantOneNamespace) {
      throw new KubernetesClientException(
          Text.oneLine(
              ("Cannot delete the %s of namespace %s: the kind is cluster-scoped, so that would"
                      + " delete them everywhere. If you mean that, use inAnyNamespace().")
                  .formatted(rdc.getPlural(), namespace)));
    }
    return super.delete();
  }

  @Override
  public CompletableFuture<L> submitList(ListOptions options) {
    CompletableFuture<L> reply = super.submitList(options);
    if (isResourceNamespaced()) {
      return reply;
    }
    Predicate<T> wanted = newScopeCheck();
    return reply.thenApply(
        list -> {
          if (list.getItems() != null) {
            list.getItems().removeIf(wanted.negate());
          }
          return list;
        });
  }

  @Override
  public CompletableFuture<AbstractWatchManager<T>> submitWatch(
      ListOptions options, Watcher<T> watcher) {
    return super.submitWatch(
        options, isResourceNamespaced() ? watcher : new Filtered<>(watcher, newScopeCheck()));
  }

  /**
   * A cluster-scoped CRD that comes back namespaced still answers at its old URL, with the objects
   * of all namespaces. Only the objects themselves show that the mapping is outdated.
   */
  private Predicate<T> newScopeCheck() {
    AtomicBoolean reported = new AtomicBoolean();
    return object -> {
      String own = object == null ? null : KubernetesResourceUtil.getNamespace(object);
      if (isNullOrEmpty(own)) {
        return true;
      }
      if (reported.compareAndSet(false, true)) {
        mapper.notServed(nullToEmpty(rdc.getGroup()));
      }
      return isNullOrEmpty(namespace) || namespace.equals(own);
    };
  }

  private record Filtered<T>(Watcher<T> watcher, Predicate<T> wanted) implements Watcher<T> {
    @Override
    public void eventReceived(Action action, T object) {
      if (wanted.test(object)) {
        watcher.eventReceived(action, object);
      }
    }

    @Override
    public boolean reconnecting() {
      return watcher.reconnecting();
    }

    @Override
    public void onClose() {
      watcher.onClose();
    }

    @Override
    public void onClose(WatcherException cause) {
      watcher.onClose(cause);
    }
  }
}
