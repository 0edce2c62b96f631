package dev.restmapper.cache;

import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.kinds.BuiltInGroups;
import dev.restmapper.internal.watch.PageCount;
import dev.restmapper.internal.watch.PageReader;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Eager mode: counts each custom kind once as it appears, and has the small ones watched. */
final class EagerLoader {
  private final CacheContext context;
  private final int mostObjects;
  private final Consumer<GroupKind> watch;
  private final Map<GroupKind, RestMapping> counted = new ConcurrentHashMap<>();

  EagerLoader(CacheContext context, int mostObjects, Consumer<GroupKind> watch) {
    this.context = context;
    this.mostObjects = mostObjects;
    this.watch = watch;
  }

  void follow(DiscoverySnapshot snapshot) {
    Map<GroupKind, RestMapping> custom = new HashMap<>();
    for (RestMapping mapping : snapshot.mappings()) {
      GroupKind kind = mapping.gvk().groupKind();
      if (!BuiltInGroups.contains(kind.group())
          && context.spec(kind).whyUnwatchable(mapping).isEmpty()) {
        custom.putIfAbsent(kind, mapping);
      }
    }
    counted.keySet().retainAll(custom.keySet());
    custom.forEach(
        (kind, mapping) -> {
          if (counted.put(kind, mapping) == null) {
            count(kind, context.newBackoff());
          }
        });
  }

  private void count(GroupKind kind, Backoff backoff) {
    RestMapping mapping = counted.get(kind);
    if (mapping != null) {
      new Count(mapping, backoff).start();
    }
  }

  /**
   * Counts a kind as far as the limit and one more, cluster-wide or else in each of the cache's
   * namespaces in turn. A kind that may be read nowhere is left for demand, as a large one is.
   */
  private final class Count {
    private final RestMapping mapping;
    private final GroupKind kind;
    private final Backoff backoff;
    private final Queue<String> namespacesLeft = new ArrayDeque<>();
    private long total;
    private boolean anyGranted;

    Count(RestMapping mapping, Backoff backoff) {
      this.mapping = mapping;
      this.backoff = backoff;
      kind = mapping.gvk().groupKind();
      if (mapping.isNamespaced()) {
        namespacesLeft.addAll(context.namespaces());
      }
    }

    void start() {
      ask(context.confined() ? namespacesLeft.poll() : null);
    }

    private void ask(@Nullable String namespace) {
      PageCount.send(
          context.transport(),
          context.scheduler(),
          context.spec(kind).metadataSelection(mapping, namespace).list(mostObjects + 1L, ""),
          page -> add(page, namespace == null),
          this::failed);
    }

    private void add(PageReader.Page page, boolean clusterWide) {
      anyGranted = true;
      total += page.isLast() ? page.items() : mostObjects + 1L;
      if (clusterWide) {
        namespacesLeft.clear();
      }
      goOn();
    }

    private void failed(StreamFailure failure) {
      if (failure.code() == 403) {
        goOn();
      } else {
        long delay = Math.max(backoff.nextNanos(), failure.retryAfter().toNanos());
        context.scheduler().schedule(delay, () -> count(kind, backoff));
      }
    }

    private void goOn() {
      if (!namespacesLeft.isEmpty()) {
        ask(namespacesLeft.remove());
      } else if (anyGranted && total <= mostObjects) {
        watch.accept(kind);
      }
    }
  }
}
