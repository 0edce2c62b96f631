package dev.restmapper.josdk;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.cache.KindOptions;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of one event source, and the cache that they share. The cache follows each CRD by
 * itself, and is replaced only when the namespaces change.
 *
 * <p>This object's monitor orders starts, stops and changes to the set of kinds. Nothing waits for
 * the server under it, and reads do not take it.
 */
final class Secondaries {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(10);

  /** A kind's watch ends this long after its feed, and after any read that was under way. */
  private static final Duration LINGER = Duration.ofSeconds(1);

  private final EventSourceContext<?> context;
  private final Consumer<KindOptions> options;
  private final Map<GroupKind, SecondaryKind<?>> kinds = new ConcurrentHashMap<>();

  @GuardedBy("this")
  private Set<String> namespaces = Set.of();

  /** Null while the source is not running. */
  private volatile @Nullable DynamicResourceCache cache;

  Secondaries(EventSourceContext<?> context, Consumer<KindOptions> options) {
    this.context = context;
    this.options = options;
  }

  boolean isRunning() {
    return cache != null;
  }

  /** Returns false if it was running already. */
  synchronized boolean start() {
    if (isRunning()) {
      return false;
    }
    openLocked(Namespaces.ofController(context));
    return true;
  }

  /** Returns false if that changes nothing. */
  synchronized boolean moveTo(Set<String> others) {
    DynamicResourceCache old = cache;
    if (old == null || others.equals(namespaces)) {
      return false;
    }
    openLocked(others);
    old.close();
    return true;
  }

  @GuardedBy("this")
  private void openLocked(Set<String> where) {
    KubernetesClient client = context.getClient();
    DynamicResourceCache.Builder builder =
        DynamicResourceCache.builder(client, MappedKubernetesClient.wrap(client).mapper())
            .syncTimeout(READ_TIMEOUT)
            .idleTimeout(LINGER)
            // The SDK's matcher reads them.
            .keepManagedFields()
            .everyKind(options);
    if (!Namespaces.areAll(where)) {
      builder.onlyNamespaces(where.toArray(String[]::new));
    }
    DynamicResourceCache opened = builder.build();
    opened.subscribeStatus((kind, status) -> find(kind).ifPresent(SecondaryKind::catchUpSoon));
    opened.subscribeAll(
        event ->
            find(event.object().gvk().groupKind()).ifPresent(kind -> kind.noticeFailure(event)));
    namespaces = Set.copyOf(where);
    cache = opened;
    for (SecondaryKind<?> kind : kinds.values()) {
      kind.attach(opened, namespaces);
    }
  }

  synchronized void stop() {
    kinds.values().forEach(SecondaryKind::detach);
    Optional.ofNullable(cache).ifPresent(DynamicResourceCache::close);
    cache = null;
  }

  synchronized void add(SecondaryKind<?> kind) {
    kinds.put(kind.groupKind(), kind);
    DynamicResourceCache present = cache;
    if (present != null) {
      kind.attach(present, namespaces);
    }
  }

  synchronized void remove(SecondaryKind<?> kind) {
    kinds.remove(kind.groupKind(), kind);
    kind.detach();
  }

  Optional<SecondaryKind<?>> find(GroupKind kind) {
    return Optional.ofNullable(kinds.get(kind));
  }

  /** A live view. */
  Collection<SecondaryKind<?>> all() {
    return kinds.values();
  }
}
