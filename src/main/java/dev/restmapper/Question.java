package dev.restmapper;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.refresh.Outcome;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.NoResourceMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One lookup, as it is put to each snapshot in turn and at last to its {@link Outcome}. */
final class Question<T> {
  private final Function<DiscoverySnapshot, T> lookup;

  /** A no-match error is costly to write, so the same snapshot is not asked twice. */
  private record Miss(DiscoverySnapshot snapshot, @Nullable KubernetesClientException error) {}

  private volatile @Nullable Miss lastMiss;

  Question(Function<DiscoverySnapshot, T> lookup) {
    this.lookup = lookup;
  }

  /** Notes that a snapshot does not have the answer, with the error that it threw if it did. */
  void missedIn(DiscoverySnapshot snapshot, @Nullable KubernetesClientException error) {
    lastMiss = new Miss(snapshot, error);
  }

  static boolean isHit(Object answer) {
    if (answer instanceof RestMapping) {
      return true;
    }
    return answer instanceof Optional<?> found
        ? found.isPresent()
        : !(answer instanceof List<?> all && all.isEmpty());
  }

  /** Returns the snapshot's answer, or null if it has none. A bad argument throws. */
  @Nullable T hitIn(DiscoverySnapshot snapshot) {
    Miss miss = lastMiss;
    if (miss != null && Identity.same(snapshot, miss.snapshot())) {
      return null;
    }
    try {
      T answer = lookup.apply(snapshot);
      return isHit(answer) ? answer : null;
    } catch (NoMatchException | DiscoveryUnavailableException e) {
      missedIn(snapshot, e);
      return null;
    }
  }

  /**
   * For the reloader. A bad argument that only a miss shows ends the wait, for the caller to get.
   */
  boolean isAnsweredBy(Catalog catalog) {
    try {
      return hitIn(catalog.snapshot()) != null;
    } catch (RuntimeException badArgument) {
      return true;
    }
  }

  /**
   * Gives the final answer. A hit stands whatever went wrong; a miss is a "no" only if nothing did.
   */
  T answer(Outcome outcome, ReadScope scope) {
    DiscoverySnapshot snapshot = outcome.catalog().snapshot();
    T answer;
    try {
      Miss miss = lastMiss;
      if (miss != null && miss.error() != null && Identity.same(snapshot, miss.snapshot())) {
        throw miss.error();
      }
      answer = lookup.apply(snapshot);
    } catch (NoMatchException e) {
      checkKnown(outcome);
      throw noMatch(e, outcome.retryAfter());
    } catch (DiscoveryUnavailableException e) {
      throw withCause(e, outcome.catalog(), scope);
    }
    if (!isHit(answer)) {
      checkKnown(outcome);
    }
    return answer;
  }

  /** Throws if the outcome cannot say what is absent. */
  static void checkKnown(Outcome outcome) {
    Throwable error = outcome.error();
    if (error != null) {
      throw new DiscoveryUnavailableException(
          "Cannot read API discovery: " + requireNonNullElse(error.getMessage(), error), error);
    }
  }

  /** A new error, because the snapshot's may have been made on another thread than the caller's. */
  private static NoMatchException noMatch(NoMatchException e, @Nullable Duration retryAfter) {
    // A snapshot may never have come from a server. Here it has, so the hint can say so.
    String message =
        nullToEmpty(e.getMessage())
            .replace(
                "This snapshot has nothing in that group: is its CRD missing?",
                "The server lists nothing in that group: is its CRD installed?");
    return e instanceof NoKindMatchException
        ? new NoKindMatchException(message, retryAfter)
        : new NoResourceMatchException(message, retryAfter);
  }

  /** A snapshot knows that a group version is unavailable, and only its catalog knows why. */
  private static DiscoveryUnavailableException withCause(
      DiscoveryUnavailableException e, Catalog catalog, ReadScope scope) {
    return catalog.failures().entrySet().stream()
        .filter(down -> scope.includes(down.getKey().group()))
        .findFirst()
        .map(
            down ->
                new DiscoveryUnavailableException(
                    e.getMessage() + ": " + down.getValue().getMessage(), down.getValue()))
        .orElse(e);
  }
}
