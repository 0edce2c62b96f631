package dev.restmapper.cache;

import static com.google.common.base.Strings.nullToEmpty;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A kind's store, as one informer's own. A new informer finds in it what the last one left, and so
 * removes whatever its first list no longer has.
 */
final class StoreView implements ItemStore<GenericKubernetesResource> {
  private final KindStore store;
  private final @Nullable String namespace;
  private final Function<GenericKubernetesResource, Stored> freeze;
  private final Consumer<Throwable> failed;

  /** The informer asks for an object's key just before it removes that key. */
  private volatile @Nullable GenericKubernetesResource lastKeyed;

  /** Set under the store's lock. A stopped informer still ends the list that it is on. */
  private volatile boolean detached;

  StoreView(
      KindStore store,
      @Nullable String namespace,
      Function<GenericKubernetesResource, Stored> freeze,
      Consumer<Throwable> failed) {
    this.store = store;
    this.namespace = namespace;
    this.freeze = freeze;
    this.failed = failed;
  }

  void detach() {
    synchronized (store) {
      detached = true;
    }
  }

  @Override
  public String getKey(GenericKubernetesResource object) {
    lastKeyed = object;
    return keyOf(object);
  }

  private static String keyOf(GenericKubernetesResource object) {
    return nullToEmpty(object.getMetadata().getNamespace()) + "/" + object.getMetadata().getName();
  }

  @Override
  public @Nullable GenericKubernetesResource put(String key, GenericKubernetesResource object) {
    Stored stored = tryFreeze(object);
    synchronized (store) {
      return detached || stored == null ? null : stub(store.put(stored));
    }
  }

  @Override
  public @Nullable GenericKubernetesResource remove(String key) {
    // A watch event has a kind; our own stub, removed after a list, has none.
    GenericKubernetesResource event = lastKeyed;
    Stored finalState =
        event != null && event.getKind() != null && keyOf(event).equals(key)
            ? tryFreeze(event)
            : null;
    int slash = key.indexOf('/');
    synchronized (store) {
      return detached
          ? null
          : stub(store.remove(key.substring(0, slash), key.substring(slash + 1), finalState));
    }
  }

  /** fabric8 would log an exception and carry on, with the object missing. */
  private @Nullable Stored tryFreeze(GenericKubernetesResource object) {
    try {
      return detached ? null : freeze.apply(object);
    } catch (Throwable e) {
      failed.accept(e);
      return null;
    }
  }

  @Override
  public @Nullable GenericKubernetesResource get(String key) {
    int slash = key.indexOf('/');
    return stub(store.get(key.substring(0, slash), key.substring(slash + 1)));
  }

  @Override
  public Stream<GenericKubernetesResource> values() {
    return store.list(namespace).stream().map(Stored::stub);
  }

  @Override
  public Stream<String> keySet() {
    return values().map(StoreView::keyOf);
  }

  @Override
  public int size() {
    return store.count(namespace);
  }

  @Override
  public boolean isFullState() {
    return false;
  }

  private static @Nullable GenericKubernetesResource stub(@Nullable Stored stored) {
    return stored == null ? null : stored.stub();
  }
}
