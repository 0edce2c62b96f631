package dev.restmapper.client;

import static java.time.temporal.ChronoUnit.FOREVER;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.ListRoutes.Route;
import dev.restmapper.internal.manifest.Manifest;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.KubernetesClientTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One wait until every item of a list meets a condition. As in fabric8, each item is watched, and
 * the condition is given null for one that does not exist. An item whose kind is not served does
 * not exist either: if null does not meet the condition, the wait goes on for the kind.
 */
final class ListWait {
  private final DynamicRestMapper mapper;
  private final ListRoutes routes;
  private final Predicate<@Nullable HasMetadata> condition;
  private final long amount;
  private final TimeUnit unit;
  private final Stopwatch clock = Stopwatch.createStarted();
  private final List<CompletableFuture<?>> started = new ArrayList<>();
  private final PerKind<Optional<Route>> afterA404;

  ListWait(
      DynamicRestMapper mapper,
      ListRoutes routes,
      Predicate<@Nullable HasMetadata> condition,
      long amount,
      TimeUnit unit) {
    this.mapper = mapper;
    this.routes = routes;
    this.condition = condition;
    this.amount = amount;
    this.unit = unit;
    afterA404 = new PerKind<>(routes::toExisting);
  }

  /** Returns the state in which each item met the condition. */
  List<@Nullable HasMetadata> run(List<HasMetadata> items, PerKind<Optional<Route>> known) {
    List<@Nullable HasMetadata> results = new ArrayList<>();
    List<HasMetadata> late = new ArrayList<>();
    try {
      var watches = items.stream().map(item -> known.of(item).map(r -> watch(r, item))).toList();
      for (int i = 0; i < items.size(); i++) {
        try {
          results.add(finish(items.get(i), watches.get(i)));
        } catch (TimeoutException e) {
          late.add(items.get(i));
        }
      }
    } finally {
      started.forEach(future -> future.cancel(true));
    }
    if (!late.isEmpty()) {
      throw new KubernetesClientTimeoutException(late, amount, unit);
    }
    return results;
  }

  private @Nullable HasMetadata finish(
      HasMetadata item, Optional<CompletableFuture<List<HasMetadata>>> first)
      throws TimeoutException {
    Optional<List<HasMetadata>> met = getUnless404(first);
    if (met.isEmpty() && first.isPresent()) {
      // The mapping may be out of date. The 404 has invalidated it, so this lookup reads discovery.
      met = getUnless404(afterA404.of(item).map(route -> watch(route, item)));
    }
    if (met.isEmpty() && !condition.test(null)) {
      met = Optional.of(get(watch(awaitKind(item), item)));
    }
    return Iterables.getFirst(met.orElse(List.of()), null);
  }

  /** Returns empty if there is no watch, or if the server does not serve what it asks for. */
  private Optional<List<HasMetadata>> getUnless404(
      Optional<CompletableFuture<List<HasMetadata>>> watch) throws TimeoutException {
    try {
      return watch.isEmpty() ? Optional.empty() : Optional.of(get(watch.get()));
    } catch (KubernetesClientException e) {
      if (e.getCode() != 404) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private CompletableFuture<List<HasMetadata>> watch(Route route, HasMetadata item) {
    CompletableFuture<List<HasMetadata>> met =
        route.to(item).informOnCondition(found -> condition.test(Iterables.getFirst(found, null)));
    started.add(met);
    return met;
  }

  private Route awaitKind(HasMetadata item) throws TimeoutException {
    // With a deadline of its own, the mapper would report a read that it cut short as an outage.
    var served = mapper.awaitKind(Manifest.kindOf(item).groupKind(), FOREVER.getDuration());
    started.add(served);
    get(served);
    return routes.toExisting(item).orElseThrow(TimeoutException::new);
  }

  private <T> T get(CompletableFuture<T> future) throws TimeoutException {
    try {
      return future.get(nanosLeft(), NANOSECONDS);
    } catch (ExecutionException e) {
      throw KubernetesClientException.launderThrowable(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KubernetesClientException.launderThrowable(e);
    }
  }

  private long nanosLeft() {
    return Math.max(0, unit.toNanos(amount) - clock.elapsed(NANOSECONDS));
  }
}
