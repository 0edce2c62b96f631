package dev.restmapper;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.discovery.Reading;
import dev.restmapper.internal.refresh.Cause;
import dev.restmapper.internal.refresh.Query;
import dev.restmapper.internal.refresh.Reloader;
import dev.restmapper.internal.refresh.Staleness;
import dev.restmapper.internal.refresh.Verdict;
import dev.restmapper.internal.refresh.View;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.NoResourceMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a lookup: on the snapshot, and if that misses, on whatever the reloader then offers. */
final class Lookups {
  /** One of {@code RestMapper}'s calls. It takes its arguments so that a hit allocates nothing. */
  interface Call<A, B, T> {
    T on(DiscoverySnapshot snapshot, A a, B b);
  }

  private final Reloader reloader;
  private final Scheduler scheduler;
  private final Duration timeout;

  Lookups(Reloader reloader, Scheduler scheduler, Duration timeout) {
    this.reloader = reloader;
    this.scheduler = scheduler;
    this.timeout = timeout;
  }

  <A, B, T> T run(Call<A, B, T> call, A a, B b, BiFunction<A, B, ReadScope> scope) {
    DiscoverySnapshot snapshot = reloader.settled();
    KubernetesClientException miss = null;
    if (snapshot != null) {
      try {
        T answer = call.on(snapshot, a, b);
        if (isHit(answer)) {
          return answer;
        }
      } catch (NoMatchException | DiscoveryUnavailableException e) {
        miss = e;
      }
    }
    return runSlowly(call, a, b, scope, snapshot, miss);
  }

  private <A, B, T> T runSlowly(
      Call<A, B, T> call,
      A a,
      B b,
      BiFunction<A, B, ReadScope> scopeOf,
      @Nullable DiscoverySnapshot missedIn,
      @Nullable KubernetesClientException miss) {
    Function<DiscoverySnapshot, T> lookup =
        snapshot -> {
          if (miss != null && Identity.same(snapshot, missedIn)) {
            throw miss;
          }
          return call.on(snapshot, a, b);
        };
    DiscoverySnapshot missed = missedIn;
    if (missed == null) {
      // Before the first read this is an empty snapshot, which still checks the arguments.
      View view = reloader.view().checkOpen();
      T answer = hit(lookup, view.snapshot());
      if (answer != null && !isStale(answer, view.stale())) {
        return answer;
      }
      missed = answer == null && view.loaded() ? view.snapshot() : null;
    }
    ReadScope scope = scopeOf.apply(a, b);
    return conclude(
        lookup,
        scope,
        await(reloader.ask(new Query(scope, snapshot -> settles(lookup, snapshot)), missed)));
  }

  DiscoverySnapshot snapshot() {
    DiscoverySnapshot settled = reloader.settled();
    if (settled != null) {
      return settled;
    }
    reloader.view().checkOpen();
    Verdict verdict = await(reloader.ask(Query.WHOLE, null));
    return verdict.error() != null && reloader.view().loaded()
        ? reloader.view().snapshot()
        : whole(verdict);
  }

  DiscoverySnapshot refresh() {
    reloader.view().checkOpen();
    return whole(await(reloader.requestWhole(Cause.REFRESH)));
  }

  private static DiscoverySnapshot whole(Verdict verdict) {
    if (verdict.error() != null) {
      throw unavailable(verdict.error());
    }
    return verdict.catalog().snapshot();
  }

  /** Giving up cancels nothing: the read goes on for the others. */
  private Verdict await(CompletableFuture<Verdict> pending) {
    Verdict verdict = pending.getNow(null);
    if (verdict == null) {
      try {
        verdict = scheduler.await(pending, Scheduler.nanos(timeout));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new DiscoveryUnavailableException("Interrupted while waiting for API discovery", e);
      } catch (TimeoutException e) {
        verdict = timedOut();
        pending.complete(verdict);
      }
    }
    reloader.view().checkOpen();
    return verdict;
  }

  private Verdict timedOut() {
    Reading last = reloader.view().reading();
    String earlier = last.error() == null ? "" : "; before that, " + last.error().getMessage();
    TimeoutException error =
        new TimeoutException("timed out after " + timeout.toMillis() + " ms" + earlier);
    error.initCause(last.error());
    return new Verdict(last.catalog(), error, null);
  }

  /**
   * Answers from a verdict. A hit stands whatever went wrong; a miss is a "no" only if nothing did.
   */
  static <T> T conclude(Function<DiscoverySnapshot, T> lookup, ReadScope scope, Verdict verdict) {
    Throwable error = verdict.error();
    if (error != null) {
      T answer = hit(lookup, verdict.catalog().snapshot());
      if (answer == null) {
        throw unavailable(error);
      }
      return answer;
    }
    try {
      return lookup.apply(verdict.catalog().snapshot());
    } catch (NoKindMatchException e) {
      throw verdict.retryAfter() == null
          ? e
          : new NoKindMatchException(nullToEmpty(e.getMessage()), verdict.retryAfter());
    } catch (NoResourceMatchException e) {
      throw verdict.retryAfter() == null
          ? e
          : new NoResourceMatchException(nullToEmpty(e.getMessage()), verdict.retryAfter());
    } catch (DiscoveryUnavailableException e) {
      throw verdict.catalog().failures().entrySet().stream()
          .filter(down -> scope.includes(GroupVersionKind.of(down.getKey(), "Any").group()))
          .findFirst()
          .map(
              down ->
                  new DiscoveryUnavailableException(
                      e.getMessage() + ": " + down.getValue().getMessage(), down.getValue()))
          .orElse(e);
    }
  }

  private static DiscoveryUnavailableException unavailable(Throwable error) {
    return new DiscoveryUnavailableException(
        "Cannot read API discovery: " + requireNonNullElse(error.getMessage(), error), error);
  }

  private static <T> @Nullable T hit(
      Function<DiscoverySnapshot, T> lookup, DiscoverySnapshot snapshot) {
    try {
      T answer = lookup.apply(snapshot);
      return isHit(answer) ? answer : null;
    } catch (NoMatchException | DiscoveryUnavailableException e) {
      return null;
    }
  }

  /**
   * Runs on the reloader's thread. A bad argument that only a miss shows is for the caller to get.
   */
  private static boolean settles(
      Function<DiscoverySnapshot, ?> lookup, DiscoverySnapshot snapshot) {
    try {
      return hit(lookup, snapshot) != null;
    } catch (RuntimeException badArgument) {
      return true;
    }
  }

  private static boolean isHit(Object answer) {
    if (answer instanceof RestMapping) {
      return true;
    }
    return answer instanceof Optional<?> found
        ? found.isPresent()
        : !(answer instanceof List<?> all && all.isEmpty());
  }

  /** A query may name no group, so it is the answer that tells whether it has to wait. */
  private static boolean isStale(Object answer, Staleness stale) {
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
}
