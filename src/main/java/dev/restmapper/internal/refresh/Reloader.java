package dev.restmapper.internal.refresh;

import com.google.common.collect.Maps;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.internal.discovery.DiscoverySource;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.discovery.Reading;
import dev.restmapper.mapping.DiscoverySnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when discovery is read: one read runs, one is queued, and callers join them.
 *
 * <p>No method blocks or does I/O, and futures complete outside the lock, so any lock may be held
 * while calling in.
 */
public final class Reloader {
  private final DiscoverySource source;
  private final Scheduler scheduler;
  private final TokenBucket bucket;
  private final Backoff backoff;
  private final ReadHistory history = new ReadHistory();
  private final List<Runnable> observers = new CopyOnWriteArrayList<>();

  private volatile View view = new View(Reading.NONE, Staleness.ALL, 0, false, false);
  private volatile @Nullable DiscoverySnapshot settled;

  // The rest is guarded by this.
  private @Nullable Flight running;
  private @Nullable Flight queued;
  private boolean workerBusy;
  private Scheduler.Timer wakeUp = Scheduler.Timer.NONE;
  private long started;
  private @Nullable Throwable stopped;

  /** What has gone stale since the running read began. */
  private Staleness stale = Staleness.ALL;

  /** What refused misses and failed reads have left for the next read. */
  private ReadScope owed = ReadScope.NONE;

  /** The stale groups whose read left them behind, and the replies that they still wait for. */
  private final Map<String, CompletableFuture<?>> staleUntil = new HashMap<>();

  private long backoffEnd;
  private long retryAfterEnd;

  public Reloader(DiscoverySource source, Scheduler scheduler, TokenBucket bucket) {
    this.source = source;
    this.scheduler = scheduler;
    this.bucket = bucket;
    backoff = new Backoff(scheduler, Duration.ofMillis(250), Duration.ofSeconds(8));
    backoffEnd = scheduler.read();
    retryAfterEnd = backoffEnd;
  }

  /** The snapshot, if it may answer any hit as it is. This is all that a hit reads. */
  public @Nullable DiscoverySnapshot settled() {
    return settled;
  }

  public View view() {
    return view;
  }

  public ReadHistory history() {
    return history;
  }

  /** Runs {@code observer} after each read, once lookups see it. It must not block. */
  public void afterEachRead(Runnable observer) {
    observers.add(observer);
  }

  /** Whether anything has asked for a read yet. */
  synchronized boolean isInUse() {
    return started > 0 || queued != null;
  }

  synchronized boolean isReading() {
    return running != null;
  }

  /**
   * Gets a lookup something to answer from, reading first if that is allowed.
   *
   * @param missedIn the snapshot in which the lookup has missed, if it has
   */
  public synchronized CompletableFuture<Verdict> ask(
      Query query, @Nullable DiscoverySnapshot missedIn) {
    Flight.Waiter waiter = new Flight.Waiter(query, true, started + 1);
    waiter.missedIn = missedIn;
    if (missedIn != null) {
      history.misses.increment();
    }
    if (stopped != null) {
      return CompletableFuture.completedFuture(verdict(stopped));
    }
    if (stale.touches(query.scope())) {
      waiter.firstUsable = started + 1;
      enqueue(started == 0 ? Cause.LOAD : stale.all() ? Cause.RESET : Cause.INVALIDATE, waiter);
    } else if (running != null && running.clears.touches(query.scope())) {
      waiter.firstUsable = started;
      running.waiters.add(waiter);
    } else if (!lateFor(waiter, staleUntil).isEmpty()) {
      // The reply has not come, or the read that collects it has not ended.
      collect(lateFor(waiter, staleUntil), waiter.result::complete);
    } else {
      Verdict now = waiter.isSatisfiedBy(view) ? verdict(view.reading().error()) : admit(waiter);
      if (now != null) {
        return CompletableFuture.completedFuture(now);
      }
    }
    dispatch();
    return waiter.result;
  }

  /** Asks for a read that begins after this call, without a token. It waits out any back-off. */
  CompletableFuture<Verdict> request(Cause cause, ReadScope scope) {
    return request(cause, new Query(scope, snapshot -> true));
  }

  /** Asks for a proven read of everything. Only a refresh skips back-off. */
  public CompletableFuture<Verdict> requestWhole(Cause cause) {
    return request(cause, Query.WHOLE);
  }

  private synchronized CompletableFuture<Verdict> request(Cause cause, Query query) {
    if (stopped != null) {
      return CompletableFuture.completedFuture(verdict(stopped));
    }
    Flight.Waiter waiter = new Flight.Waiter(query, false, started + 1);
    enqueue(cause, waiter).skipsBackoff |= cause == Cause.REFRESH;
    dispatch();
    return waiter.result;
  }

  /** Makes later lookups in these groups wait for a read that begins after this call. */
  synchronized void markStale(Staleness groups) {
    if (stopped == null) {
      stale = stale.plus(groups);
      publish(view.reading(), view.reads(), view.closed());
    }
  }

  /** Ends all reading. Waiters, now and later, get {@code reason} as their error. */
  void stop(Throwable reason, boolean close) {
    List<Flight.Waiter> waiters = new ArrayList<>();
    Verdict verdict;
    synchronized (this) {
      stopped = reason;
      Stream.of(running, queued)
          .filter(Objects::nonNull)
          .forEach(flight -> waiters.addAll(flight.waiters));
      running = null;
      queued = null;
      stale = Staleness.NONE;
      staleUntil.clear();
      publish(view.reading().failed(reason, Duration.ZERO), view.reads(), close || view.closed());
      verdict = verdict(reason);
    }
    waiters.forEach(waiter -> waiter.result.complete(verdict));
  }

  /** Puts a miss in the queued read and returns null, or returns the refusal. */
  private @Nullable Verdict admit(Flight.Waiter waiter) {
    long now = scheduler.read();
    Reading last = view.reading();
    boolean backingOff = now - backoffEnd < 0 && last.trust() != Reading.Trust.AWAITING_SECOND_READ;
    if (!backingOff) {
      boolean paid = queued == null && bucket.tryTake(now);
      // An unproven snapshot may not say "no". The read that proves it fails or is the last one.
      boolean unproven =
          !view.loaded() || (last.error() == null && last.trust() != Reading.Trust.PROVEN);
      // On a scripted mock every custom class is a miss, and a refusal would make tests flaky.
      if (paid || queued != null || unproven || last.scripted()) {
        enqueue(Cause.MISS, waiter).holdsToken |= paid;
        return null;
      }
      history.throttledMisses.increment();
    }
    owed = owed.plusKnown(waiter.query.scope(), last.catalog().groups());
    return new Verdict(last.catalog(), last.error(), Duration.ofNanos(bucket.nanosUntilToken(now)));
  }

  private Flight enqueue(Cause cause, Flight.Waiter waiter) {
    if (queued == null) {
      queued = new Flight(cause);
    }
    queued.add(waiter);
    return queued;
  }

  private synchronized void dispatch() {
    if (queued == null || workerBusy) {
      return;
    }
    wakeUp.cancel();
    long delay = (queued.skipsBackoff ? retryAfterEnd : backoffEnd) - scheduler.read();
    if (delay > 0) {
      wakeUp = scheduler.schedule(delay, this::dispatch);
    } else {
      workerBusy = true;
      scheduler.execute(this::fly);
    }
  }

  private void fly() {
    Flight flight;
    Predicate<DiscoverySnapshot> suffices;
    synchronized (this) {
      flight = queued;
      if (flight == null) {
        return;
      }
      queued = null;
      running = flight;
      started++;
      flight.clears = stale;
      flight.scope = flight.scope.plus(owed).plus(stale.scope());
      stale = Staleness.NONE;
      owed = ReadScope.NONE;
      suffices = flight.suffices();
      flight.collects = Set.copyOf(Maps.filterValues(staleUntil, Future::isDone).keySet());
    }
    Reading before = view.reading();
    long start = scheduler.read();
    Reading reading;
    try {
      reading = source.read(flight.scope, suffices);
    } catch (RuntimeException | Error e) {
      // Whatever went wrong, the waiters need an answer and the next read has to be possible.
      reading = before.failed(e, Duration.ZERO);
    }
    land(flight, before, reading, scheduler.read() - start).forEach(Runnable::run);
  }

  /** Takes in a reading, and returns what has to be done outside the lock. */
  private synchronized List<Runnable> land(
      Flight flight, Reading before, Reading reading, long nanos) {
    if (stopped != null) {
      return List.of();
    }
    long now = scheduler.read();
    running = null;
    workerBusy = false;
    history.record(flight.cause, reading, nanos, scheduler.wallClock());
    retryAfterEnd = now + reading.retryAfter().toNanos();
    if (reading.error() == null) {
      backoff.reset();
      backoffEnd = now;
    } else {
      backoffEnd = now + Math.max(backoff.nextNanos(), reading.retryAfter().toNanos());
      owed = owed.plus(flight.scope);
    }
    staleUntil.keySet().removeAll(flight.collects);
    staleUntil.putAll(
        Maps.filterKeys(reading.late(), group -> view.loaded() && flight.clears.includes(group)));
    publish(reading, started, false);

    List<Runnable> effects = new ArrayList<>(List.of(() -> ReadHistory.logChange(before, reading)));
    boolean fruitful = releaseQueuedHits(effects, now);
    List<Flight.Waiter> unanswered = new ArrayList<>();
    for (Flight.Waiter waiter : flight.waiters) {
      if (waiter.isSatisfiedBy(view) && lateFor(waiter, staleUntil).isEmpty()) {
        fruitful = true;
        answer(waiter, verdict(reading.error()), effects);
      } else {
        unanswered.add(waiter);
      }
    }
    if (fruitful && flight.holdsToken) {
      bucket.refund(now);
    }
    unanswered.forEach(waiter -> settle(waiter, reading, effects));
    if (reading.trust().isInDoubt()) {
      enqueue(
          Cause.RETRY, new Flight.Waiter(new Query(ReadScope.NONE, snapshot -> true), false, 0));
    }
    reading
        .late()
        .values()
        .forEach(late -> effects.add(() -> collect(List.of(late), verdict -> {})));
    effects.addAll(observers);
    dispatch();
    return effects;
  }

  /** Lets go the queued misses that the read before theirs has answered. */
  private boolean releaseQueuedHits(List<Runnable> effects, long now) {
    if (queued == null) {
      return false;
    }
    List<Flight.Waiter> hits =
        queued.waiters.stream().filter(waiter -> waiter.isSatisfiedBy(view)).toList();
    hits.forEach(waiter -> answer(waiter, verdict(view.reading().error()), effects));
    queued.waiters.removeAll(Set.copyOf(hits));
    if (queued.waiters.isEmpty()) {
      if (queued.holdsToken) {
        bucket.refund(now);
      }
      queued = null;
    }
    return !hits.isEmpty();
  }

  /** Deals with a waiter for whom the read found nothing. */
  private void settle(Flight.Waiter waiter, Reading reading, List<Runnable> effects) {
    boolean wantsProof = waiter.lookup || waiter.query.isHit() == null;
    List<CompletableFuture<?>> late = lateFor(waiter, reading.late());
    if (wantsProof
        && reading.trust() == Reading.Trust.AWAITING_SECOND_READ
        && !waiter.result.isDone()) {
      enqueue(Cause.RETRY, waiter);
    } else if (reading.error() == null && !late.isEmpty()) {
      effects.add(() -> collect(late, waiter.result::complete));
    } else if (reading.error() != null || started >= waiter.firstFresh) {
      answer(waiter, verdict(reading.error()), effects);
    } else {
      Verdict refusal = admit(waiter);
      if (refusal != null) {
        answer(waiter, refusal, effects);
      }
    }
  }

  /** A query that names no group does not wait for a slow one. */
  private static List<CompletableFuture<?>> lateFor(
      Flight.Waiter waiter, Map<String, CompletableFuture<?>> late) {
    ReadScope scope = waiter.query.scope();
    return late.isEmpty() || !waiter.lookup || scope.breadth() == ReadScope.Breadth.ALL
        ? List.of()
        : List.copyOf(Maps.filterKeys(late, scope::includes).values());
  }

  /** Reads again when the replies that were left behind have come. */
  private void collect(List<CompletableFuture<?>> late, Consumer<Verdict> then) {
    Futures.after(
        CompletableFuture.allOf(late.toArray(CompletableFuture<?>[]::new)),
        () -> Futures.then(request(Cause.RETRY, ReadScope.GROUP_LIST), then));
  }

  private static void answer(Flight.Waiter waiter, Verdict verdict, List<Runnable> effects) {
    effects.add(() -> waiter.result.complete(verdict));
  }

  private Verdict verdict(@Nullable Throwable error) {
    return new Verdict(view.reading().catalog(), error, null);
  }

  private void publish(Reading reading, long reads, boolean closed) {
    boolean loaded = view.loaded() || (reads > 0 && reading.error() == null);
    Staleness waiting =
        stale
            .plus(running == null ? Staleness.NONE : running.clears)
            .plus(new Staleness(false, staleUntil.keySet()));
    View next = new View(reading, waiting, reads, loaded, closed);
    // Cleared first, so that no lookup can see the new view and then an older snapshot.
    settled = null;
    view = next;
    settled = next.isSettled() ? next.snapshot() : null;
  }
}
