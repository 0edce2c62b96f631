package dev.restmapper;

import static com.google.common.base.Preconditions.checkArgument;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.refresh.Outcome;
import dev.restmapper.internal.refresh.Published;
import dev.restmapper.internal.refresh.Reloader;
import dev.restmapper.internal.refresh.StaleGroups;
import dev.restmapper.internal.refresh.Waiter;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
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
import org.jspecify.annotations.Nullable;

/** Runs lookups: on the snapshot, and if that will not do, as waiters of the {@link Reloader}. */
final class Lookups {
  /** One of {@code RestMapper}'s calls. It takes its arguments so that a hit allocates nothing. */
  interface Call<A, B, T> {
    T on(DiscoverySnapshot snapshot, A a, B b);
  }

  private final Reloader reloader;
  private final Scheduler scheduler;
  private final Executor callbacks;
  private final long timeoutNanos;
  private final Map<Waiter, CompletableFuture<?>> pending = new ConcurrentHashMap<>();

  Lookups(Reloader reloader, Scheduler scheduler, Executor callbacks, long timeoutNanos) {
    this.reloader = reloader;
    this.scheduler = scheduler;
    this.callbacks = callbacks;
    this.timeoutNanos = timeoutNanos;
  }

  <A, B, T> T run(Call<A, B, T> call, A a, B b, BiFunction<A, B, ReadScope> scopeOf) {
    DiscoverySnapshot snapshot = reloader.freshSnapshot();
    KubernetesClientException error = null;
    if (snapshot != null) {
      try {
        T answer = call.on(snapshot, a, b);
        if (Question.isHit(answer)) {
          return answer;
        }
      } catch (NoMatchException | DiscoveryUnavailableException e) {
        error = e;
      }
    }
    return runSlowly(call, a, b, scopeOf, snapshot, error);
  }

  /** Apart from {@link #run}, so that the JIT can inline a hit into its caller. */
  private <A, B, T> T runSlowly(
      Call<A, B, T> call,
      A a,
      B b,
      BiFunction<A, B, ReadScope> scopeOf,
      @Nullable DiscoverySnapshot missedIn,
      @Nullable KubernetesClientException error) {
    Question<T> question = new Question<>(snapshot -> call.on(snapshot, a, b));
    if (missedIn != null) {
      question.missedIn(missedIn, error);
    }
    T answer = hitInFreshGroups(question);
    if (answer != null) {
      return answer;
    }
    ReadScope scope = scopeOf.apply(a, b);
    return question.answer(block(Waiter.Role.LOOKUP, scope, question::isAnsweredBy), scope);
  }

  /** Returns a hit that needs no read although other groups may be stale, and counts a miss. */
  private <T> @Nullable T hitInFreshGroups(Question<T> question) {
    // Before the first read this has an empty snapshot, which still checks the arguments.
    Published state = reloader.published().checkOpen();
    T answer = question.hitIn(state.snapshot());
    if (answer == null && state.loaded()) {
      reloader.history().countMiss();
    }
    return answer == null || isStale(answer, state.stale()) ? null : answer;
  }

  /** A query may name no group, so it is the answer that tells whether it has to wait. */
  private static boolean isStale(Object answer, StaleGroups stale) {
    if (answer instanceof Optional<?> found) {
      return isStale(found.orElseThrow(), stale);
    }
    if (answer instanceof List<?> all) {
      return all.stream().anyMatch(one -> isStale(one, stale));
    }
    if (answer instanceof RestMapping mapping) {
      return stale.includes(mapping.gvk().group());
    }
    return stale.includes(
        answer instanceof GroupVersionKind gvk
            ? gvk.group()
            : ((GroupVersionResource) answer).group());
  }

  CompletableFuture<Optional<RestMapping>> findAsync(
      Function<DiscoverySnapshot, Optional<RestMapping>> find, Supplier<ReadScope> scopeOf) {
    Question<Optional<RestMapping>> question = new Question<>(find);
    Optional<RestMapping> found = hitInFreshGroups(question);
    if (found != null) {
      return CompletableFuture.completedFuture(found);
    }
    ReadScope scope = scopeOf.get();
    return later(
        new Waiter(Waiter.Role.LOOKUP, scope, question::isAnsweredBy, timeoutNanos),
        outcome -> question.answer(outcome, scope));
  }

  /**
   * Waits for a kind.
   *
   * @param find looks for it without the cost of writing an error
   * @param lookup gives it, or the error
   */
  CompletableFuture<RestMapping> awaitKind(
      ReadScope scope,
      Function<DiscoverySnapshot, Optional<RestMapping>> find,
      Function<DiscoverySnapshot, RestMapping> lookup,
      Duration timeout) {
    checkArgument(!timeout.isNegative(), "The timeout is negative: %s", timeout);
    Question<Optional<RestMapping>> question = new Question<>(find);
    Published state = reloader.published().checkOpen();
    Optional<RestMapping> found = question.hitIn(state.snapshot());
    if (found != null && !isStale(found, state.stale())) {
      return CompletableFuture.completedFuture(found.orElseThrow());
    }
    return later(
        new Waiter(Waiter.Role.WAIT, scope, question::isAnsweredBy, Scheduler.nanos(timeout)),
        outcome -> new Question<>(lookup).answer(outcome, scope));
  }

  /** Whether a group is served whose name fits. It waits only if every such group is stale. */
  boolean hasGroup(Predicate<String> fits, ReadScope scope) {
    Published state = reloader.published().checkOpen();
    if (state.reading().catalog().groups().stream()
        .anyMatch(group -> fits.test(group) && !state.stale().includes(group))) {
      return true;
    }
    Predicate<Catalog> isHit = catalog -> catalog.groups().stream().anyMatch(fits);
    if (state.loaded() && !isHit.test(state.reading().catalog())) {
      reloader.history().countMiss();
    }
    Outcome outcome = block(Waiter.Role.LOOKUP, scope, isHit);
    if (isHit.test(outcome.catalog())) {
      return true;
    }
    Question.checkKnown(outcome);
    return false;
  }

  DiscoverySnapshot snapshot() {
    DiscoverySnapshot fresh = reloader.freshSnapshot();
    if (fresh != null) {
      return fresh;
    }
    Outcome outcome =
        block(Waiter.Role.LOOKUP, ReadScope.ALL, catalog -> reloader.published().loaded());
    Published state = reloader.published();
    if (!state.loaded()) {
      Question.checkKnown(outcome);
    }
    return state.snapshot();
  }

  DiscoverySnapshot refresh() {
    Outcome outcome = block(Waiter.Role.REFRESH, ReadScope.ALL, catalog -> false);
    Question.checkKnown(outcome);
    return outcome.catalog().snapshot();
  }

  private Outcome block(Waiter.Role role, ReadScope scope, Predicate<Catalog> isHit) {
    Waiter waiter = new Waiter(role, scope, isHit, timeoutNanos);
    reloader.add(waiter);
    try {
      if (!waiter.outcome().isDone()) {
        scheduler.await(waiter.outcome(), timeoutNanos);
      }
    } catch (InterruptedException e) {
      waiter.outcome().cancel(false);
      Thread.currentThread().interrupt();
      throw new DiscoveryUnavailableException("Interrupted while waiting for API discovery", e);
    } catch (TimeoutException e) {
      // The waiter has a timer too, but this caller must get away even if no thread runs it.
      reloader.expire(waiter);
    }
    reloader.published().checkOpen();
    return waiter.outcome().join();
  }

  /** Returns a future for users, whose callbacks do not run on a thread that reads. */
  private <T> CompletableFuture<T> later(Waiter waiter, Function<Outcome, T> answer) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable complete =
        () -> {
          try {
            reloader.published().checkOpen();
            result.complete(answer.apply(waiter.outcome().join()));
          } catch (RuntimeException e) {
            result.completeExceptionally(e);
          }
        };
    reloader.add(waiter);
    if (waiter.outcome().isDone()) {
      complete.run();
      return result;
    }
    pending.put(waiter, result);
    Futures.after(
        result,
        () -> {
          pending.remove(waiter);
          waiter.outcome().cancel(false);
        });
    Futures.after(
        waiter.outcome(),
        () -> {
          if (!result.isDone()) {
            callbacks.execute(complete);
          }
        });
    return result;
  }

  /** Fails users' futures on the caller's thread, so that all have ended when close() returns. */
  void failPending() {
    pending
        .values()
        .forEach(
            result ->
                result.completeExceptionally(new IllegalStateException("The mapper is closed")));
  }
}
