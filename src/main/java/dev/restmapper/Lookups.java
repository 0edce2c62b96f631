package dev.restmapper;

import static com.google.common.base.Preconditions.checkArgument;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.refresh.MapperState;
import dev.restmapper.internal.refresh.PendingLookup;
import dev.restmapper.internal.refresh.PendingLookup.Role;
import dev.restmapper.internal.refresh.Reloader;
import dev.restmapper.internal.refresh.StaleGroups;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Runs lookups: on the snapshot, and if that will not do, through the {@link Reloader}. */
final class Lookups {
  /** One of {@code RestMapper}'s calls. It takes its arguments so that a hit allocates nothing. */
  interface Call<A, B, T> {
    T on(DiscoverySnapshot snapshot, A a, B b);
  }

  private final Reloader reloader;
  private final Scheduler scheduler;
  private final Executor callbacks;
  private final long timeoutNanos;
  private final Map<PendingLookup, CompletableFuture<?>> usersFutures = new ConcurrentHashMap<>();

  Lookups(Reloader reloader, Scheduler scheduler, Executor callbacks, long timeoutNanos) {
    this.reloader = reloader;
    this.scheduler = scheduler;
    this.callbacks = callbacks;
    this.timeoutNanos = timeoutNanos;
  }

  <A, B, T> T run(Call<A, B, T> call, A a, B b, BiFunction<A, B, ReadScope> scopeOf) {
    DiscoverySnapshot snapshot = reloader.freshSnapshot();
    if (snapshot != null) {
      try {
        T answer = call.on(snapshot, a, b);
        if (PendingLookup.isHit(answer)) {
          return answer;
        }
      } catch (NoMatchException | DiscoveryUnavailableException miss) {
        // Only a read can tell what it means.
      }
    }
    return runSlowly(call, a, b, scopeOf);
  }

  /** Apart from {@link #run}, so that the JIT can inline a hit into its caller. */
  private <A, B, T> T runSlowly(Call<A, B, T> call, A a, B b, BiFunction<A, B, ReadScope> scopeOf) {
    return block(
        Role.LOOKUP,
        catalog -> call.on(catalog.snapshot(), a, b),
        () -> List.of(a, b instanceof String[] versions ? List.of(versions) : b),
        () -> scopeOf.apply(a, b));
  }

  /** Blocks for a query's result, unless it hits in groups that need no read. */
  <T> T block(
      Role role, Function<Catalog, T> query, Supplier<Object> question, Supplier<ReadScope> scope) {
    MapperState state = reloader.state();
    if (hitsAtOnce(query, state, role)) {
      return query.apply(state.last().catalog());
    }
    return await(new PendingLookup(role, scope.get(), question.get(), query, timeoutNanos))
        .answer(query);
  }

  /** A query may name no group, so it is the answer that tells whether it has to wait. */
  private boolean hitsAtOnce(Function<Catalog, ?> query, MapperState state, Role role) {
    // Before the first read this has an empty snapshot, which still checks the arguments.
    List<?> hits = PendingLookup.hitsOf(query, state.checkOpen().last().catalog());
    if (hits.isEmpty() && state.loaded() && role != Role.WAIT) {
      reloader.history().countMiss();
    }
    return !hits.isEmpty() && hits.stream().noneMatch(state.stale()::includesGroupOf);
  }

  /** Whether a group is served whose name fits. It waits only if every such group is stale. */
  boolean hasGroup(String name, boolean exact) {
    Predicate<String> fits = exact ? name::equals : group -> group.endsWith(name);
    StaleGroups stale = reloader.state().stale();
    return block(
            Role.LOOKUP,
            catalog ->
                catalog.groups().stream().filter(fits).min(Comparator.comparing(stale::includes)),
            () -> List.of(name, exact),
            () -> exact ? ReadScope.group(name) : ReadScope.ALL)
        .isPresent();
  }

  DiscoverySnapshot snapshot() {
    MapperState state = reloader.state().checkOpen();
    Optional<DiscoverySnapshot> fresh = state.usableAsAWhole().filter(s -> state.stale().isEmpty());
    if (fresh.isPresent()) {
      return fresh.get();
    }
    Function<Catalog, Optional<DiscoverySnapshot>> whole = any -> reloader.state().usableAsAWhole();
    return await(new PendingLookup(Role.LOOKUP, ReadScope.ALL, "", whole, timeoutNanos))
        .answer(whole)
        .orElseThrow();
  }

  DiscoverySnapshot refresh() {
    PendingLookup read =
        await(new PendingLookup(Role.REFRESH, ReadScope.ALL, "", any -> List.of(), timeoutNanos));
    read.checkKnown();
    return read.answer(Catalog::snapshot);
  }

  PendingLookup await(PendingLookup lookup) {
    reloader.add(lookup);
    try {
      if (!lookup.done().isDone()) {
        scheduler.await(lookup.done(), lookup.timeoutNanos);
      }
    } catch (InterruptedException e) {
      lookup.done().cancel(false);
      Thread.currentThread().interrupt();
      throw new DiscoveryUnavailableException("Interrupted while waiting for API discovery", e);
    } catch (TimeoutException e) {
      // The lookup has a timer too, but this caller must get away even if no thread runs it.
      reloader.timeOut(lookup);
    }
    reloader.state().checkOpen();
    return lookup;
  }

  CompletableFuture<Optional<RestMapping>> findAsync(KindQuery kind) {
    return later(Role.LOOKUP, kind, timeoutNanos, kind::find);
  }

  CompletableFuture<RestMapping> awaitKind(KindQuery kind, Duration timeout) {
    checkArgument(!timeout.isNegative(), "The timeout is negative: %s", timeout);
    return later(Role.WAIT, kind, Scheduler.nanos(timeout), kind::mappingIn);
  }

  Optional<RestMapping> findProven(KindQuery kind) {
    return block(Role.PROVEN, kind::find, () -> kind, kind::scope);
  }

  /** Returns a future for users, whose callbacks do not run on a thread that reads. */
  private <T> CompletableFuture<T> later(
      Role role, KindQuery kind, long nanos, Function<Catalog, T> answer) {
    MapperState state = reloader.state();
    if (hitsAtOnce(kind::find, state, role)) {
      return CompletableFuture.completedFuture(answer.apply(state.last().catalog()));
    }
    PendingLookup lookup = new PendingLookup(role, kind.scope(), kind, kind::find, nanos);
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable complete =
        () -> {
          try {
            reloader.state().checkOpen();
            result.complete(lookup.answer(answer));
          } catch (RuntimeException e) {
            result.completeExceptionally(e);
          }
        };
    reloader.add(lookup);
    if (lookup.done().isDone()) {
      complete.run();
      return result;
    }
    usersFutures.put(lookup, result);
    Futures.after(
        result,
        () -> {
          usersFutures.remove(lookup);
          lookup.done().cancel(false);
        });
    Futures.after(
        lookup.done(),
        () -> {
          if (!result.isDone()) {
            callbacks.execute(complete);
          }
        });
    return result;
  }

  /** Fails users' futures on the caller's thread, so that all have ended when close() returns. */
  void failPending() {
    usersFutures
        .values()
        .forEach(
            result ->
                result.completeExceptionally(new IllegalStateException("The mapper is closed")));
  }
}
