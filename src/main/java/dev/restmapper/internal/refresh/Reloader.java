package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Sets;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.DiscoverySource;
import dev.restmapper.internal.discovery.ProofRequest;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.discovery.Reading;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupVersionKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs reads of discovery, one at a time, and answers the callers that wait for them.
 *
 * <p>Reads are numbered. Invalidating a group records the number of the first read that may answer
 * for it. A caller that the snapshot cannot serve takes that number once, at its call, and joins
 * the one list of {@link Waiter}s. {@link #decideLocked} says what becomes of a waiter, at its call
 * and after each read: it is answered, or it stays and perhaps asks for another read. {@link
 * ReadSchedule} says when that read begins, and {@link MissBudget} whether a miss may have one.
 *
 * <p>No method blocks or does I/O, and waiters are completed outside the lock, so any lock may be
 * held while calling in. A method whose name ends in {@code Locked} needs the lock.
 */
public final class Reloader {
  private static final Logger log = LoggerFactory.getLogger(Reloader.class);

  /** In an outage, a lookup in a stale group waits for a read only if it can begin this soon. */
  private static final long LONGEST_BACKOFF_TO_WAIT_NANOS = SECONDS.toNanos(1);

  /** Waits take turns to have their documents asked for, in case the root leaves them out. */
  private static final long GAP_BETWEEN_PROOFS_FOR_WAITS_NANOS = SECONDS.toNanos(2);

  private final DiscoverySource source;
  private final Scheduler scheduler;
  private final long start;
  private final ReadHistory history = new ReadHistory();
  private final List<Runnable> observers = new CopyOnWriteArrayList<>();

  private volatile Published published =
      new Published(Reading.NONE, StaleGroups.all(1), false, false);
  private volatile @Nullable DiscoverySnapshot freshSnapshot;

  // The rest is guarded by this.
  private final Set<Waiter> waiters = new LinkedHashSet<>();
  private final ExpectedKinds expected = new ExpectedKinds();
  private final ReadSchedule schedule;
  private final MissBudget budget;
  private long readsBegun;
  private long readsEnded;
  private Scheduler.Timer timer = Scheduler.Timer.NONE;
  private long timerTime = ReadSchedule.NEVER;
  private long nextProofForWaits;
  private boolean stopped;

  public Reloader(DiscoverySource source, Scheduler scheduler, TokenBucket bucket, long pollNanos) {
    this.source = source;
    this.scheduler = scheduler;
    start = scheduler.nanoTime();
    schedule = new ReadSchedule(scheduler, pollNanos);
    budget = new MissBudget(bucket);
  }

  /** The snapshot, if none of its groups is stale. This is all that a hit reads. */
  public @Nullable DiscoverySnapshot freshSnapshot() {
    return freshSnapshot;
  }

  public Published published() {
    return published;
  }

  public ReadHistory history() {
    return history;
  }

  /** Runs {@code observer} after each read, once lookups see it. It must not block. */
  public void afterEachRead(Runnable observer) {
    observers.add(observer);
  }

  private long now() {
    return scheduler.nanoTime() - start;
  }

  /** Answers a waiter at once if that is possible, and otherwise keeps it until its time is up. */
  public synchronized void add(Waiter waiter) {
    long now = now();
    waiter.firstFreshRead = readsBegun + 1;
    waiter.firstUsableRead =
        waiter.role == Waiter.Role.REFRESH
            ? waiter.firstFreshRead
            : published.stale().firstUsableRead(waiter.scope);
    Outcome outcome = decideLocked(waiter, now);
    if (outcome != null) {
      // Nobody can be waiting for it yet, so this runs no callback.
      waiter.outcome.complete(outcome);
      return;
    }
    waiters.add(waiter);
    if (waiter.role == Waiter.Role.WAIT) {
      schedule.waitBegan(now);
    }
    setTimerLocked();
    Scheduler.Timer deadline = scheduler.schedule(waiter.timeoutNanos, () -> expire(waiter));
    Futures.after(
        waiter.outcome,
        () -> {
          deadline.cancel();
          remove(waiter);
        });
  }

  private synchronized void remove(Waiter waiter) {
    if (waiters.remove(waiter) && waiter.role == Waiter.Role.WAIT) {
      schedule.waitEnded();
      setTimerLocked();
    }
  }

  /** Returns what a waiter is to answer from, or null if it stays. */
  private @Nullable Outcome decideLocked(Waiter waiter, long now) {
    Reading last = published.reading();
    if (stopped) {
      return Outcome.of(last);
    }
    if (readsEnded < waiter.firstUsableRead) {
      return awaitUsableReadLocked(waiter, now);
    }
    boolean readAfterCall = readsEnded >= waiter.firstFreshRead;
    if (waiter.isHit.test(last.catalog())) {
      boolean wasStale = waiter.firstUsableRead > 0;
      return wasStale && waiter.awaitsDecision(last, now) ? null : Outcome.of(last);
    }
    if (waiter.role == Waiter.Role.WAIT || (readAfterCall && waiter.awaitsDecision(last, now))) {
      return null;
    }
    if (readAfterCall && (last.error() != null || waiter.role == Waiter.Role.REFRESH)) {
      return Outcome.of(last);
    }
    if (waiter.paidFor && last.complete()) {
      return missIn(last, waiter, null);
    }
    return admitMissLocked(waiter, now);
  }

  /** Decides on a waiter that no read so far may answer. */
  private @Nullable Outcome awaitUsableReadLocked(Waiter waiter, long now) {
    if (readsBegun >= waiter.firstUsableRead) {
      return null;
    }
    if (waiter.role == Waiter.Role.REFRESH) {
      schedule.callerWaits(Cause.REFRESH);
      return null;
    }
    Reading last = published.reading();
    long backoff = schedule.backoffLeft(now);
    boolean readComesTooLate =
        backoff > Math.min(LONGEST_BACKOFF_TO_WAIT_NANOS, waiter.timeoutNanos / 2);
    if (readComesTooLate
        && (waiter.role == Waiter.Role.LOOKUP || waiter.isHit.test(last.catalog()))) {
      return Outcome.of(last);
    }
    if (waiter.role == Waiter.Role.LOOKUP) {
      askForReadLocked(waiter, published.stale().everyGroup() > 0 ? Cause.RESET : Cause.INVALIDATE);
    }
    return null;
  }

  /** Asks for a read on behalf of a miss and returns null, or returns the refusal. */
  private @Nullable Outcome admitMissLocked(Waiter waiter, long now) {
    Reading last = published.reading();
    if (schedule.backoffLeft(now) > 0) {
      return Outcome.of(last);
    }
    // A catalog that may be incomplete cannot say "no". The read either fails or completes it.
    if (!last.pace().limitsMisses() || budget.admit(now) || !last.complete()) {
      askForReadLocked(waiter, Cause.MISS);
      return null;
    }
    history.countThrottledMiss();
    schedule.missRefused(waiter.scope, last);
    return missIn(last, waiter, budget.timeUntilToken(now));
  }

  /** No read can help while a reply in the waiter's group is late, and that reply starts one. */
  private void askForReadLocked(Waiter waiter, Cause cause) {
    if (!waiter.awaitsLateReply(published.reading())) {
      schedule.callerWaits(cause);
    }
  }

  private static Outcome missIn(Reading reading, Waiter waiter, @Nullable Duration retryAfter) {
    return new Outcome(reading.catalog(), reading.unproven().get(waiter.scope.proof()), retryAfter);
  }

  /** Answers a waiter whose time is up. The read goes on for the others. */
  public void expire(Waiter waiter) {
    waiter.outcome.complete(outcomeAtDeadline(waiter));
  }

  private synchronized Outcome outcomeAtDeadline(Waiter waiter) {
    Reading last = published.reading();
    String earlier = last.error() == null ? "" : "; before that, " + last.error().getMessage();
    TimeoutException timeout =
        new TimeoutException(
            "timed out after " + NANOSECONDS.toMillis(waiter.timeoutNanos) + " ms" + earlier);
    timeout.initCause(last.error());
    if (waiter.role != Waiter.Role.WAIT || last.error() != null) {
      return new Outcome(last.catalog(), timeout, null);
    }
    if (readsEnded < waiter.firstUsableRead) {
      // Nothing has failed, so the caller is not given a mapping that it has called stale.
      return new Outcome(Catalog.EMPTY, timeout, null);
    }
    boolean readHangs = readsBegun > readsEnded && readsEnded < waiter.firstFreshRead;
    return last.complete() && !readHangs && !waiter.awaitsDecision(last, now())
        ? missIn(last, waiter, null)
        : new Outcome(last.catalog(), timeout, null);
  }

  /** Makes later lookups wait for a read that begins after this call. */
  public synchronized void reset() {
    markStaleLocked(StaleGroups.all(readsBegun + 1));
  }

  /** Does the same for one group, and re-checks it. */
  public synchronized void invalidate(String group) {
    markStaleLocked(published.stale().with(group, readsBegun + 1));
    reschedule((due, now) -> due.hint(Cause.INVALIDATE, group, now));
  }

  private void markStaleLocked(StaleGroups stale) {
    if (!stopped) {
      publishLocked(new Published(published.reading(), stale, published.loaded(), false));
    }
  }

  /** The CRD watch has seen a group change, or is connected and may have missed any if null. */
  public void watchSaw(@Nullable String group) {
    reschedule((due, now) -> due.hint(Cause.WATCH, group, now));
  }

  /** The CRD watch has come up, or has lost its connection. */
  public void watchConnected(boolean connected) {
    reschedule((due, now) -> due.watchConnected(connected));
  }

  /** A listener has subscribed. */
  public void followerAdded() {
    reschedule((due, now) -> due.followerAdded());
  }

  /** Keeps reading, slowly, whenever the snapshot lacks a kind. Running the result ends that. */
  public Runnable expect(GroupVersionKind kind) {
    Object key = new Object();
    changeExpected(() -> expected.add(key, kind));
    return () -> changeExpected(() -> expected.remove(key));
  }

  private synchronized void changeExpected(Runnable change) {
    change.run();
    schedule.expect(expected.groupsMissingFrom(published.snapshot()));
    setTimerLocked();
  }

  private synchronized void reschedule(ObjLongConsumer<ReadSchedule> change) {
    change.accept(schedule, now());
    setTimerLocked();
  }

  private void setTimerLocked() {
    long next = stopped || readsBegun > readsEnded ? ReadSchedule.NEVER : schedule.nextRead();
    if (next == timerTime) {
      return;
    }
    timer.cancel();
    timerTime = next;
    if (next <= now()) {
      scheduler.execute(this::beginRead);
    } else if (next != ReadSchedule.NEVER) {
      timer = scheduler.schedule(next - now(), this::beginRead);
    }
  }

  private synchronized void beginRead() {
    long began = now();
    if (stopped || readsBegun > readsEnded || schedule.nextRead() > began) {
      return;
    }
    readsBegun++;
    setTimerLocked();
    budget.readBegan(!published.stale().isEmpty());
    if (!published.stale().isEmpty()) {
      markStaleLocked(
          published.stale().before(readsBegun, published.reading().unfinished().late()));
    }
    ReadSchedule.Due due = schedule.readBegins(began);
    boolean forWaits = due.causes().contains(Cause.AWAIT);
    List<ReadScope> scopes = new ArrayList<>(List.of(due.scope(), published.stale().scope()));
    for (Waiter waiter : waiters) {
      waiter.readBegan(readsBegun, published.reading());
      if (waiter.role != Waiter.Role.WAIT) {
        scopes.add(waiter.scope.beforeProof());
      } else if (forWaits) {
        scopes.add(waiter.scope);
      }
    }
    ReadSchedule.Due read = new ReadSchedule.Due(due.causes(), ReadScope.union(scopes));
    log.debug(
        "Read {} of discovery begins for {}, and covers {}",
        readsBegun,
        read.causes(),
        read.scope());
    var unused =
        source
            .read(read.scope(), catalog -> proofFor(catalog, forWaits))
            .whenCompleteAsync(
                (reading, error) ->
                    endRead(
                        read,
                        began,
                        error == null
                            ? reading
                            : published.reading().failed(Futures.causeOf(error))),
                scheduler);
  }

  /** Says what the running read has to prove for the waiters that its catalog does not answer. */
  private synchronized ProofRequest proofFor(Catalog catalog, boolean forWaits) {
    long now = now();
    boolean unlimited = !published.reading().pace().limitsMisses();
    // A miss that names no group gets the first token. If it were left without one, it would
    // start a second read of every group.
    List<Waiter> missing =
        waiters.stream()
            .filter(waiter -> waiter.firstFreshRead <= readsBegun && !waiter.isHit.test(catalog))
            .sorted(Comparator.comparing(waiter -> !waiter.scope.isAll()))
            .toList();
    Set<GroupVersion> documents = new LinkedHashSet<>();
    for (Waiter waiter : missing) {
      GroupVersion document = waiter.scope.proof();
      if (waiter.role == Waiter.Role.LOOKUP
          && (waiter.paidFor
              || unlimited
              || documents.contains(document)
              || budget.payForProof(now))) {
        waiter.paidFor = true;
        documents.add(document);
      }
    }
    List<Waiter> waits =
        missing.stream().filter(waiter -> waiter.role == Waiter.Role.WAIT).toList();
    if (forWaits && !waits.isEmpty() && now >= nextProofForWaits) {
      nextProofForWaits = now + GAP_BETWEEN_PROOFS_FOR_WAITS_NANOS;
      // Going to the back of the list gives the next turn to another.
      Waiter turn = waits.get(0);
      waiters.remove(turn);
      waiters.add(turn);
      documents.add(turn.scope.proof());
    }
    boolean reliesOnAbsence =
        !missing.isEmpty() || !expected.groupsMissingFrom(catalog.snapshot()).isEmpty();
    return new ProofRequest(reliesOnAbsence, documents);
  }

  private void endRead(ReadSchedule.Due read, long began, Reading reading) {
    Map<Waiter, Outcome> answered = new LinkedHashMap<>();
    Published before;
    long number;
    synchronized (this) {
      if (stopped) {
        return;
      }
      long now = now();
      before = published;
      number = ++readsEnded;
      history.record(
          before.loaded() ? read.causes().get(0) : Cause.LOAD,
          reading,
          now - began,
          scheduler.wallClock());
      schedule.readEnded(read, began, reading, now);
      schedule.expect(expected.groupsMissingFrom(reading.catalog().snapshot()));
      budget.readEnded(fruitfulProofsLocked(reading.catalog()), now);
      boolean worked = reading.error() == null;
      Set<String> undecided =
          worked
              ? Sets.union(reading.unfinished().secondLook(), reading.unfinished().late())
              : Set.of();
      publishLocked(
          new Published(
              reading, before.stale().after(number, undecided), before.loaded() || worked, false));
      for (Waiter waiter : waiters) {
        Outcome outcome = decideLocked(waiter, now);
        if (outcome != null) {
          answered.put(waiter, outcome);
        }
      }
      answered.keySet().forEach(this::remove);
      setTimerLocked();
    }
    ReadHistory.logRead(number, before.reading(), reading, answered.size());
    answered.forEach((waiter, outcome) -> waiter.outcome.complete(outcome));
    reading
        .unfinished()
        .lateReplies()
        .forEach(reply -> Futures.after(reply, () -> reschedule(ReadSchedule::lateReplyCame)));
    observers.forEach(Runnable::run);
  }

  /** How many of the documents that were to prove misses have had the kind after all. */
  private long fruitfulProofsLocked(Catalog catalog) {
    return waiters.stream()
        .filter(waiter -> waiter.paidFor && waiter.isHit.test(catalog))
        .map(waiter -> waiter.scope.proof())
        .distinct()
        .count();
  }

  /** Ends all reading. Waiters, now and later, get {@code reason} as their error. */
  public void stop(Throwable reason, boolean close) {
    List<Waiter> waiting;
    Reading last;
    synchronized (this) {
      stopped = true;
      last = published.reading().failed(reason);
      publishLocked(
          new Published(last, StaleGroups.NONE, published.loaded(), close || published.closed()));
      waiting = List.copyOf(waiters);
      setTimerLocked();
    }
    source.cancel();
    waiting.forEach(waiter -> waiter.outcome.complete(Outcome.of(last)));
  }

  private void publishLocked(Published next) {
    // Cleared first, so that no lookup can see the new state and then an older snapshot.
    freshSnapshot = null;
    published = next;
    freshSnapshot =
        next.loaded() && !next.closed() && next.stale().isEmpty() ? next.snapshot() : null;
  }
}
