package dev.restmapper.internal.refresh;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.NoResourceMatchException;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A call that the snapshot cannot answer at once. It is put to each new catalog until {@link
 * PendingLookups} ends it, and then {@link #answer} makes the caller's result or error. The fields
 * that are not final belong to the reloader's lock until {@link #done} completes.
 */
public final class PendingLookup {
  /** What the caller does when a read does not have its answer. */
  public enum Role {
    /** Takes a proven "no", the read's error, or the snapshot's "no" past the reload limit. */
    LOOKUP,
    /** The same, but past the reload limit it waits its turn. */
    PROVEN,
    /** Stays until it has its answer or its time is up. */
    WAIT,
    /** Takes whatever a read that began after the call has found. */
    REFRESH
  }

  final Role role;
  final ReadScope scope;
  final Object question;
  public final long timeoutNanos;
  private final Function<Catalog, ?> query;
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  long calledAt;

  /** The first read that may answer it at all. Later invalidations do not move it. */
  long firstUsableRead;

  /** The first read that began after the call, and so may answer "no". */
  long firstFreshRead;

  /** Whether reads ask for the document that can prove its miss. */
  boolean paidFor;

  /** The mappings whose removal it waits for. It is set once, so that churn cannot starve it. */
  @Nullable Set<RestMapping> awaitedRemovals;

  private Catalog catalog = Catalog.EMPTY;
  private @Nullable Throwable whyUnknown;
  @Nullable Duration retryAfter;

  /** Replaces the usual message of a "no". */
  @Nullable String refusal;

  /**
   * Creates a lookup, to be given to the reloader once.
   *
   * @param scope where its answer could be
   * @param question equal for calls that ask the same
   * @param query looks into a catalog; it must not block or call users' code
   */
  public PendingLookup(
      Role role, ReadScope scope, Object question, Function<Catalog, ?> query, long timeoutNanos) {
    this.role = role;
    this.scope = scope;
    this.question = question;
    this.query = query;
    this.timeoutNanos = timeoutNanos;
  }

  /** It completes on a thread that must not be blocked. Cancelling it ends the wait. */
  public CompletableFuture<Void> done() {
    return done;
  }

  /** Whether a lookup's result is neither an empty optional nor an empty list. */
  public static boolean isHit(Object result) {
    if (result instanceof RestMapping) {
      return true;
    }
    return result instanceof Optional<?> found
        ? found.isPresent()
        : !(result instanceof List<?> all && all.isEmpty());
  }

  /** The mappings, kinds or other values in a query's result; none for a miss. */
  public static List<?> hitsOf(Function<Catalog, ?> query, Catalog catalog) {
    try {
      Object result = query.apply(catalog);
      if (result instanceof Optional<?> found) {
        return found.isPresent() ? List.of(found.get()) : List.of();
      }
      return result instanceof List<?> all ? all : List.of(result);
    } catch (NoMatchException | DiscoveryUnavailableException miss) {
      return List.of();
    }
  }

  /** A bad argument that only a miss shows counts as a hit, so that the caller gets its error. */
  List<?> hitsIn(Catalog other) {
    try {
      return hitsOf(query, other);
    } catch (RuntimeException badArgument) {
      return List.of(badArgument);
    }
  }

  boolean misses(Catalog other) {
    return hitsIn(other).isEmpty();
  }

  /**
   * Says what it is to answer from, and returns true.
   *
   * @param whyUnknown why a miss there is not known to be an absence; null if it is one
   */
  boolean endWith(Catalog catalog, @Nullable Throwable whyUnknown) {
    this.catalog = catalog;
    this.whyUnknown = whyUnknown;
    return true;
  }

  /** Gives the result. A hit stands whatever went wrong; a miss is a "no" only if nothing did. */
  public <T> T answer(Function<Catalog, T> lookup) {
    T result;
    try {
      result = lookup.apply(catalog);
    } catch (NoMatchException e) {
      checkKnown();
      throw noMatch(e);
    } catch (DiscoveryUnavailableException e) {
      throw withCause(e);
    }
    if (!isHit(result)) {
      checkKnown();
    }
    return result;
  }

  /** Throws if it has ended without knowing what is absent. */
  public void checkKnown() {
    if (whyUnknown != null) {
      throw unavailable(whyUnknown);
    }
  }

  public static DiscoveryUnavailableException unavailable(Throwable cause) {
    return new DiscoveryUnavailableException(
        "Cannot read API discovery: " + requireNonNullElse(cause.getMessage(), cause), cause);
  }

  private NoMatchException noMatch(NoMatchException e) {
    // A snapshot may never have come from a server. Here it has, so the hint can say so.
    String message =
        refusal != null
            ? refusal
            : nullToEmpty(e.getMessage())
                .replace(
                    "This snapshot has nothing in that group: is its CRD missing?",
                    "The server lists nothing in that group: is its CRD installed?");
    return e instanceof NoKindMatchException
        ? new NoKindMatchException(message, retryAfter)
        : new NoResourceMatchException(message, retryAfter);
  }

  /** A snapshot knows that a group version is unavailable, and only its catalog knows why. */
  private DiscoveryUnavailableException withCause(DiscoveryUnavailableException e) {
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
