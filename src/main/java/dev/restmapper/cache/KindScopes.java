package dev.restmapper.cache;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.restmapper.cache.KindState.ByNamespace;
import dev.restmapper.cache.KindState.ClusterWide;
import dev.restmapper.cache.KindState.Doubted;
import dev.restmapper.mapping.RestMapping;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides from the server's refusals whether a kind has one watch for the cluster, or one for each
 * namespace. The two sorts never write to the store at the same time. It is guarded by the kind's
 * lock.
 */
final class KindScopes {
  private static final long REFUSAL_NANOS = MINUTES.toNanos(1);

  /** A deleted namespace looks like any other refusal, and would be asked about for ever. */
  private static final int MAX_NAMESPACE_RETRIES = 5;

  private final KindCache kind;
  private final CacheContext context;

  /** The fallback namespaces, and those that were asked for and synced. Handlers rely on both. */
  private final Set<String> wantedNamespaces;

  KindScopes(KindCache kind, CacheContext context) {
    this.kind = kind;
    this.context = context;
    wantedNamespaces = new HashSet<>(context.namespaces());
  }

  KindState start(RestMapping mapping) {
    return mapping.isNamespaced() && context.confined()
        ? split(mapping, null)
        : new ClusterWide(mapping, new ScopeWatch(kind, context, mapping, null).start());
  }

  /** The state that follows from what the watches have come to. */
  KindState next(KindState state) {
    if (state instanceof Doubted doubted) {
      return new Doubted(next(doubted.undoubted()), doubted.why());
    }
    if (state instanceof ClusterWide whole
        && whole.mapping().isNamespaced()
        && whole.watch().state() == CacheState.DENIED) {
      return split(whole.mapping(), whole.watch());
    }
    if (state instanceof ByNamespace split) {
      ScopeWatch clusterWide = split.refused();
      if (clusterWide != null && clusterWide.state() != CacheState.DENIED) {
        split.namespaces().values().forEach(ScopeWatch::stop);
        return new ClusterWide(split.mapping(), clusterWide);
      }
    }
    return state;
  }

  void synced(Set<String> namespaces) {
    wantedNamespaces.addAll(namespaces);
  }

  private ByNamespace split(RestMapping mapping, @Nullable ScopeWatch refused) {
    ByNamespace split = new ByNamespace(mapping, refused, new TreeMap<>());
    wantedNamespaces.forEach(namespace -> watchOf(split, namespace));
    return split;
  }

  /** The watch of a namespace, which is started if there is none. */
  ScopeWatch watchOf(ByNamespace split, String namespace) {
    return split
        .namespaces()
        .computeIfAbsent(
            namespace, key -> new ScopeWatch(kind, context, split.mapping(), key).start());
  }

  /**
   * Remembers a refusal for a while, and then asks again. A namespace that only a read has named is
   * given up instead, at once unless a subscriber relies on it. The next read of it asks again.
   */
  void refused(ScopeWatch watch) {
    String namespace = watch.namespace();
    if (namespace == null || context.namespaces().contains(namespace)) {
      watch.later(REFUSAL_NANOS, watch::tryAgain);
    } else if (wantedNamespaces.contains(namespace)
        && kind.storeLocked().hasSubscribers()
        && watch.refusals() <= MAX_NAMESPACE_RETRIES) {
      watch.later(REFUSAL_NANOS, watch::tryAgain);
    } else {
      watch.later(REFUSAL_NANOS, () -> giveUp(namespace));
    }
  }

  private void giveUp(String namespace) {
    wantedNamespaces.remove(namespace);
    if (kind.stateLocked().undoubted() instanceof ByNamespace split) {
      Optional.ofNullable(split.namespaces().remove(namespace)).ifPresent(ScopeWatch::stop);
      kind.watchChangedLocked(context.scheduler().wallClock());
    }
  }
}
