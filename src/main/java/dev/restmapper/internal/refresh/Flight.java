package dev.restmapper.internal.refresh;

import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.mapping.DiscoverySnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One read, queued or running, and those who wait for it. Guarded by the reloader's lock. */
final class Flight {
  /** A caller that waits for a read. */
  static final class Waiter {
    final CompletableFuture<Verdict> result = new CompletableFuture<>();
    final Query query;

    /** Whether it is a lookup, which any snapshot with its answer can serve. */
    final boolean lookup;

    /** The first read that began after the call, and so may answer "no". */
    final long firstFresh;

    /** The first read that may answer at all. */
    long firstUsable;

    /** A snapshot that is known not to answer the query. */
    @Nullable DiscoverySnapshot missedIn;

    Waiter(Query query, boolean lookup, long firstFresh) {
      this.query = query;
      this.lookup = lookup;
      this.firstFresh = firstFresh;
      firstUsable = lookup ? 0 : firstFresh;
    }

    boolean isSatisfiedBy(View view) {
      Predicate<DiscoverySnapshot> isHit = query.isHit();
      if (!lookup || view.reads() < firstUsable) {
        return false;
      }
      if (isHit == null) {
        return view.loaded();
      }
      return !Identity.same(view.snapshot(), missedIn) && isHit.test(view.snapshot());
    }
  }

  final Cause cause;
  final List<Waiter> waiters = new ArrayList<>();
  ReadScope scope = ReadScope.NONE;
  Staleness clears = Staleness.NONE;

  /** The stale groups whose late replies had come when it began. */
  Set<String> collects = Set.of();

  boolean holdsToken;
  boolean skipsBackoff;

  Flight(Cause cause) {
    this.cause = cause;
  }

  void add(Waiter waiter) {
    waiters.add(waiter);
    scope = scope.plus(waiter.query.scope());
  }

  /** Whether a snapshot answers all present waiters; null if one wants it as a whole. */
  @Nullable Predicate<DiscoverySnapshot> suffices() {
    List<Predicate<DiscoverySnapshot>> tests = new ArrayList<>();
    for (Waiter waiter : waiters) {
      Predicate<DiscoverySnapshot> isHit = waiter.query.isHit();
      if (isHit == null) {
        return null;
      }
      tests.add(isHit);
    }
    return snapshot -> tests.stream().allMatch(test -> test.test(snapshot));
  }
}
