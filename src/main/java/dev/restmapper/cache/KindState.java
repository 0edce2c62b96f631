package dev.restmapper.cache;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Maps;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the cache is doing for one kind. {@link KindCache} has the table of transitions. */
sealed interface KindState {
  CacheStatus status();

  /** The mapping that the stored objects belong to, once there is one. */
  default Optional<RestMapping> known() {
    return Optional.empty();
  }

  default List<ScopeWatch> watches() {
    return List.of();
  }

  /** Whether a read of the whole kind has reason to wait. */
  default boolean isPending() {
    return watches().stream().anyMatch(ScopeWatch::isPending);
  }

  /** The state that this is, or that it would be without a doubt. */
  default KindState undoubted() {
    return this;
  }

  /** Discovery has not said whether the kind exists. */
  record Unresolved(CacheStatus status) implements KindState {
    @Override
    public boolean isPending() {
      return true;
    }
  }

  /** Discovery does not list the kind. */
  record Absent() implements KindState {
    @Override
    public CacheStatus status() {
      return new CacheStatus(CacheState.ABSENT, "the server does not list it");
    }
  }

  /** The kind exists, but lacks the verbs or the pinned version. */
  record Unwatchable(RestMapping mapping, String reason) implements KindState {
    @Override
    public CacheStatus status() {
      return new CacheStatus(CacheState.UNSUPPORTED, reason);
    }

    @Override
    public Optional<RestMapping> known() {
      return Optional.of(mapping);
    }
  }

  /** One watch covers the whole cluster. */
  record ClusterWide(RestMapping mapping, ScopeWatch watch) implements KindState {
    @Override
    public CacheStatus status() {
      return new CacheStatus(
          watch.state(), watch.reason(), watch.state() == CacheState.SYNCED, Set.of());
    }

    @Override
    public Optional<RestMapping> known() {
      return Optional.of(mapping);
    }

    @Override
    public List<ScopeWatch> watches() {
      return List.of(watch);
    }

    @Override
    public boolean isPending() {
      return watch.isPending();
    }
  }

  /**
   * Each namespace has a watch of its own.
   *
   * @param refused the cluster-wide watch, which waits for a grant; null in a confined cache
   * @param namespaces grows as reads ask for more
   */
  record ByNamespace(
      RestMapping mapping, @Nullable ScopeWatch refused, SortedMap<String, ScopeWatch> namespaces)
      implements KindState {
    @Override
    public CacheStatus status() {
      Set<CacheState> states = watches().stream().map(ScopeWatch::state).collect(toImmutableSet());
      CacheState state =
          Stream.of(CacheState.STALLED, CacheState.SYNCING)
              .filter(states::contains)
              .findFirst()
              .orElse(states.size() > 1 ? CacheState.PARTIAL : states.iterator().next());
      String reason =
          watches().stream()
              .map(ScopeWatch::reason)
              .filter(why -> !why.isEmpty())
              .distinct()
              .collect(Collectors.joining("; "));
      Set<String> synced =
          Maps.filterValues(namespaces, watch -> watch.state() == CacheState.SYNCED).keySet();
      return new CacheStatus(state, reason, false, synced);
    }

    @Override
    public Optional<RestMapping> known() {
      return Optional.of(mapping);
    }

    @Override
    public List<ScopeWatch> watches() {
      return Stream.concat(Stream.ofNullable(refused), namespaces.values().stream()).toList();
    }
  }

  /** Discovery says that the kind is gone, but it still has objects. Its watches go on. */
  record Doubted(KindState undoubted, String why) implements KindState {
    @Override
    public CacheStatus status() {
      String watches = undoubted.status().reason();
      return new CacheStatus(CacheState.STALLED, watches.isEmpty() ? why : why + "; " + watches);
    }

    @Override
    public Optional<RestMapping> known() {
      return undoubted.known();
    }

    @Override
    public List<ScopeWatch> watches() {
      return undoubted.watches();
    }

    @Override
    public boolean isPending() {
      return false;
    }
  }

  /** The kind was stopped, or the cache closed. A later read makes a new {@link KindCache}. */
  record Stopped() implements KindState {
    @Override
    public CacheStatus status() {
      return new CacheStatus(CacheState.UNWATCHED, "it was stopped");
    }
  }
}
