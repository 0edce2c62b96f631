package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.Completeness;
import dev.restmapper.internal.discovery.Completeness.State;
import dev.restmapper.internal.discovery.ProofRequest;
import dev.restmapper.internal.discovery.ReadResult;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.refresh.PendingLookup.Role;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/**
 * The callers that wait for discovery. {@link #tryToEnd} decides on each at its call and after each
 * read, by the first row that fits:
 *
 * <pre>
 * Case                                                        The lookup
 * It would find a written kind that discovery does not show   waits, and keeps reads coming
 * Its group was invalidated, and no read has begun since      waits for one, unless reads back off
 * A mapping that it concerns is about to be removed           waits for the outcome
 * The catalog has its answer                                  takes it
 * It is a wait                                                waits, and keeps reads coming
 * A read since the call has failed                            is "not known"
 * A read since the call found the server loading CRDs         waits for the next
 * It is a refresh                                             takes the catalog
 * The last read asked for its document                        is "no", if that read proves it
 * The reload limit allows a read                              waits for that
 * It does not                                                 takes the snapshot's "no"
 * </pre>
 *
 * <p>Reads are numbered from 1, so that a lookup can tell which of them began after an event.
 */
final class PendingLookups {
  /** In an outage, a lookup in a stale group waits for a read only if it can begin this soon. */
  private static final long MAX_BACKOFF_TO_WAIT_NANOS = SECONDS.toNanos(1);

  /** Waits take turns to have their documents asked for, in case the root leaves them out. */
  private static final long GAP_BETWEEN_TURNS_NANOS = SECONDS.toNanos(2);

  private final ReadSchedule schedule;
  private final MissBudget budget;
  private final WrittenKinds written;
  private final ReadHistory history;
  private final Set<PendingLookup> lookups = new LinkedHashSet<>();
  private long readsBegun;
  private long readsEnded;
  private long nextTurn;

  PendingLookups(
      ReadSchedule schedule, MissBudget budget, WrittenKinds written, ReadHistory history) {
    this.schedule = schedule;
    this.budget = budget;
    this.written = written;
    this.history = history;
  }

  long readsBegun() {
    return readsBegun;
  }

  boolean isReading() {
    return readsBegun > readsEnded;
  }

  /** Returns true if the lookup has ended at once. */
  boolean add(PendingLookup lookup, MapperState state, long now) {
    lookup.calledAt = now;
    lookup.firstFreshRead = readsBegun + 1;
    lookup.firstUsableRead =
        lookup.role == Role.REFRESH
            ? lookup.firstFreshRead
            : state.stale().firstUsableRead(lookup.scope);
    if (tryToEnd(lookup, state, now)) {
      return true;
    }
    lookups.add(lookup);
    return false;
  }

  /** Returns whether it was still waiting. */
  boolean remove(PendingLookup lookup) {
    boolean waited = lookups.remove(lookup);
    if (lookups.isEmpty()) {
      schedule.withdraw(Cause.AWAIT);
    }
    return waited;
  }

  private boolean tryToEnd(PendingLookup lookup, MapperState state, long now) {
    ReadResult last = state.last();
    boolean usable = readsEnded >= lookup.firstUsableRead;
    if (written.holdsUp(lookup, now)) {
      requestUsableRead(lookup, state, now);
      return keepReading(lookup);
    }
    if (!usable) {
      return tryToEndUnread(lookup, state, now);
    }
    List<?> hits = lookup.hitsIn(last.catalog());
    if (awaitsRemoval(lookup, hits, last)) {
      return false;
    }
    if (!hits.isEmpty()) {
      return lookup.endWith(last.catalog(), last.error());
    }
    if (lookup.role == Role.WAIT) {
      return keepReading(lookup);
    }
    boolean fresh = readsEnded >= lookup.firstFreshRead;
    if (last.error() != null && (fresh || schedule.backoffLeft(now) > 0)) {
      return lookup.endWith(last.catalog(), last.error());
    }
    if (fresh && last.completeness().state() == State.LOADING) {
      return false;
    }
    if (lookup.role == Role.REFRESH) {
      Completeness completeness = last.completeness();
      return lookup.endWith(
          last.catalog(), completeness.isStarting() ? completeness.whyNot() : null);
    }
    if (lookup.paidFor) {
      budget.answered(lookup, now);
      return endAsMiss(lookup, last, now);
    }
    return !admit(lookup, last, fresh, now) && refuse(lookup, last, now);
  }

  private boolean keepReading(PendingLookup lookup) {
    schedule.requestForWait(lookup.calledAt);
    return false;
  }

  private boolean tryToEndUnread(PendingLookup lookup, MapperState state, long now) {
    ReadResult last = state.last();
    boolean readComesTooLate =
        readsBegun < lookup.firstUsableRead
            && schedule.backoffLeft(now)
                > Math.min(MAX_BACKOFF_TO_WAIT_NANOS, lookup.timeoutNanos / 2);
    if (readComesTooLate
        && lookup.role != Role.REFRESH
        && (lookup.role != Role.WAIT || !lookup.misses(last.catalog()))) {
      return lookup.endWith(last.catalog(), last.error());
    }
    requestUsableRead(lookup, state, now);
    return false;
  }

  private void requestUsableRead(PendingLookup lookup, MapperState state, long now) {
    if (lookup.role == Role.WAIT) {
      keepReading(lookup);
    } else if (readsBegun < lookup.firstUsableRead) {
      Cause why = state.stale().everyGroup() > 0 ? Cause.RESET : Cause.INVALIDATE;
      schedule.request(lookup.role == Role.REFRESH ? Cause.REFRESH : why, now);
    }
  }

  /**
   * A miss waits for any removal in its scope, which may uncover a rival. A hit waits only for that
   * of its own answer, and only after an invalidation.
   */
  private static boolean awaitsRemoval(PendingLookup lookup, List<?> hits, ReadResult last) {
    Set<RestMapping> leaving = last.doubts().leaving();
    if (lookup.awaitedRemovals == null && !leaving.isEmpty()) {
      Set<RestMapping> concerned =
          Sets.filter(
              leaving,
              mapping ->
                  hits.isEmpty()
                      ? lookup.scope.includes(mapping.gvk().group())
                      : lookup.firstUsableRead > 0
                          && hits.stream().anyMatch(hit -> isFrom(mapping, hit)));
      lookup.awaitedRemovals = concerned.isEmpty() ? null : new HashSet<>(concerned);
    }
    if (lookup.awaitedRemovals == null) {
      return false;
    }
    lookup.awaitedRemovals.retainAll(leaving);
    return !lookup.awaitedRemovals.isEmpty();
  }

  private static boolean isFrom(RestMapping mapping, Object hit) {
    return hit instanceof DiscoverySnapshot
        || List.of(mapping, mapping.gvk(), mapping.gvr(), mapping.gvk().group()).contains(hit);
  }

  /** Asks for a read on behalf of a miss, and returns false if the reload limit allows none. */
  private boolean admit(PendingLookup miss, ReadResult last, boolean fresh, long now) {
    // An unchecked catalog cannot say "no", and the read checks it. A miss also joins a read that
    // another has paid for, and pays only if that read's root does not answer it.
    boolean free =
        !last.pace().limitsMisses()
            || (!fresh
                && (last.completeness().state() == State.UNCHECKED
                    || schedule.isRequested(Cause.MISS, now)));
    long by = miss.role == Role.PROVEN ? Math.max(now, miss.calledAt + miss.timeoutNanos) : now;
    long turn = free ? now : budget.reserve(miss, now, by);
    schedule.request(Cause.MISS, turn);
    if (turn == ReadSchedule.NEVER || (turn > now && !fresh)) {
      history.countThrottledMiss();
    }
    return turn != ReadSchedule.NEVER;
  }

  private boolean refuse(PendingLookup miss, ReadResult last, long now) {
    miss.retryAfter = Duration.ofNanos(budget.nanosUntilToken(miss, now));
    return miss.role == Role.PROVEN
        ? miss.endWith(last.catalog(), new ReadFailure("the reload limit allows no read in time"))
        : endAsMiss(miss, last, now);
  }

  private boolean endAsMiss(PendingLookup miss, ReadResult last, long now) {
    miss.refusal = written.refusalFor(miss, now);
    return miss.endWith(last.catalog(), last.whyMissIsUnproven(miss.scope, miss.paidFor));
  }

  /** Ends a lookup whose time is up. The read goes on for the others. */
  void timeOut(PendingLookup lookup, ReadResult last, long now) {
    String earlier = last.error() == null ? "" : "; before that, " + last.error().getMessage();
    TimeoutException timeout =
        new TimeoutException(
            "timed out after " + NANOSECONDS.toMillis(lookup.timeoutNanos) + " ms" + earlier);
    timeout.initCause(last.error());
    boolean healthyWait = lookup.role == Role.WAIT && last.error() == null;
    boolean readHangs = isReading() && readsEnded < lookup.firstFreshRead;
    if (written.holdsUp(lookup, now) || (healthyWait && readsEnded < lookup.firstUsableRead)) {
      // The caller is not given a mapping that it knows to be outdated.
      lookup.endWith(Catalog.EMPTY, timeout);
    } else if (healthyWait && !readHangs && !awaitsRemoval(lookup, List.of(), last)) {
      endAsMiss(lookup, last, now);
    } else {
      lookup.endWith(last.catalog(), timeout);
    }
  }

  /** Notes that a read begins, and returns what it has to cover for the lookups. */
  List<ReadScope> readBegins(boolean forWaits, boolean forStaleGroups) {
    readsBegun++;
    budget.readBegan(forStaleGroups);
    return lookups.stream()
        .filter(lookup -> forWaits || lookup.role != Role.WAIT)
        .map(lookup -> lookup.role == Role.WAIT ? lookup.scope : lookup.scope.beforeProof())
        .toList();
  }

  /**
   * Says what the running read has to prove for the lookups that its catalog does not answer.
   *
   * @param followed whether somebody who is not waiting relies on what the catalog lacks
   */
  ProofRequest proofFor(
      Catalog catalog, ReadResult last, boolean forWaits, boolean followed, long now) {
    // A miss that names no group pays first. If it were left without a token, it would start a
    // second read of every group.
    List<PendingLookup> misses =
        lookups.stream()
            .filter(lookup -> lookup.firstFreshRead <= readsBegun && lookup.misses(catalog))
            .filter(lookup -> !written.holdsUp(lookup, now))
            .sorted(Comparator.comparing(lookup -> !lookup.scope.isAll()))
            .toList();
    Set<GroupVersion> documents = new LinkedHashSet<>();
    for (PendingLookup miss : misses) {
      if (miss.role == Role.WAIT && forWaits && now >= nextTurn) {
        nextTurn = now + GAP_BETWEEN_TURNS_NANOS;
        // Going to the back of the list gives the next turn to another.
        lookups.remove(miss);
        lookups.add(miss);
        documents.add(miss.scope.proof());
      } else if ((miss.role == Role.LOOKUP || miss.role == Role.PROVEN)
          && (miss.paidFor || !last.pace().limitsMisses() || budget.payForProof(miss, now))) {
        miss.paidFor = true;
        documents.add(miss.scope.proof());
      }
    }
    Set<RestMapping> overdue =
        lookups.stream().flatMap(lookup -> written.overdueFor(lookup, now)).collect(toSet());
    return new ProofRequest(followed || !misses.isEmpty(), documents, overdue);
  }

  void readEnded(Catalog catalog, long now) {
    readsEnded++;
    Set<GroupVersion> unneeded = new HashSet<>();
    Set<GroupVersion> queued = new HashSet<>();
    for (PendingLookup lookup : lookups) {
      if (lookup.role == Role.PROVEN && !lookup.paidFor && lookup.misses(catalog)) {
        queued.add(lookup.scope.proof());
      } else if (lookup.paidFor && !lookup.misses(catalog)) {
        budget.proofFoundIt(lookup, now);
      } else if (lookup.role != Role.WAIT) {
        unneeded.add(lookup.scope.proof());
      }
    }
    budget.readEnded(unneeded, queued, now);
  }

  /** Removes the lookups that a new state ends. The others ask for their next read anew. */
  List<PendingLookup> endAllThatCan(MapperState state, long now) {
    List<PendingLookup> ended =
        lookups.stream().filter(lookup -> tryToEnd(lookup, state, now)).toList();
    ended.forEach(lookups::remove);
    return ended;
  }

  List<PendingLookup> endAll(ReadResult failed) {
    List<PendingLookup> ended = List.copyOf(lookups);
    ended.forEach(lookup -> lookup.endWith(failed.catalog(), failed.error()));
    lookups.clear();
    return ended;
  }
}
