package dev.restmapper.internal.refresh;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.Holds;
import dev.restmapper.internal.discovery.MockAwareDiscovery;
import dev.restmapper.internal.discovery.ProofRequest;
import dev.restmapper.internal.discovery.ReadResult;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs reads of discovery, one at a time, and publishes what they find.
 *
 * <p>A hit only looks at {@link #freshSnapshot}. Any other call joins the {@link PendingLookups},
 * which ask the {@link ReadSchedule} for the reads that they need. When a read ends, its result is
 * published first, then the lookups that it answers are ended, and then the observers are told.
 *
 * <p>This object's lock guards every other class of the package, apart from the immutable ones and
 * {@link ReadHistory}. No method blocks or does I/O, and lookups are completed outside the lock, so
 * any lock may be held while calling in.
 */
public final class Reloader {
  /** How long lookups wait for a written kind. Several servers take 5 s to establish a CRD. */
  public static final Duration WRITE_TIMEOUT = Duration.ofSeconds(10);

  private static final Logger log = LoggerFactory.getLogger(Reloader.class);

  private final MockAwareDiscovery source;
  private final Scheduler scheduler;
  private final long start;
  private final ReadHistory history = new ReadHistory();
  private final List<Runnable> observers = new CopyOnWriteArrayList<>();

  private volatile MapperState state = MapperState.INITIAL;
  private volatile @Nullable DiscoverySnapshot freshSnapshot;
  private volatile boolean hasWrites;

  @GuardedBy("this")
  private final ReadSchedule schedule;

  @GuardedBy("this")
  private final PendingLookups pending;

  @GuardedBy("this")
  private final WrittenKinds written;

  @GuardedBy("this")
  private final CrdEvents events = new CrdEvents();

  @GuardedBy("this")
  private final Map<Object, GroupVersionKind> expected = new HashMap<>();

  @GuardedBy("this")
  private Scheduler.Timer timer = Scheduler.Timer.NONE;

  @GuardedBy("this")
  private long timerTime = ReadSchedule.NEVER;

  @GuardedBy("this")
  private boolean stopped;

  public Reloader(
      MockAwareDiscovery source,
      Scheduler scheduler,
      Holds holds,
      int burst,
      long refillNanos,
      long pollNanos) {
    this.source = source;
    this.scheduler = scheduler;
    start = scheduler.nanoTime();
    schedule = new ReadSchedule(scheduler, pollNanos);
    written = new WrittenKinds(holds.maxServerLag());
    pending = new PendingLookups(schedule, new MissBudget(burst, refillNanos), written, history);
  }

  /** The snapshot, if none of its groups is stale. This is all that a hit reads. */
  public @Nullable DiscoverySnapshot freshSnapshot() {
    return freshSnapshot;
  }

  public MapperState state() {
    return state;
  }

  public ReadHistory history() {
    return history;
  }

  /** Runs {@code observer} after each read until the result is run. It must not block. */
  public Runnable afterEachRead(Runnable observer) {
    observers.add(observer);
    return () -> observers.remove(observer);
  }

  private long now() {
    return scheduler.nanoTime() - start;
  }

  /** Ends a lookup at once if that is possible, and otherwise keeps it until its time is up. */
  public synchronized void add(PendingLookup lookup) {
    ReadResult last = state.last();
    if (stopped
        ? lookup.endWith(last.catalog(), last.error())
        : pending.add(lookup, state, now())) {
      // Nobody can be waiting for it yet, so this runs no callback.
      lookup.done().complete(null);
      return;
    }
    setTimer();
    Scheduler.Timer deadline = scheduler.schedule(lookup.timeoutNanos, () -> timeOut(lookup));
    Futures.after(
        lookup.done(),
        () -> {
          deadline.cancel();
          remove(lookup);
        });
  }

  private synchronized void remove(PendingLookup lookup) {
    pending.remove(lookup);
    setTimer();
  }

  /** Ends a lookup whose time is up, unless it has ended. */
  public void timeOut(PendingLookup lookup) {
    synchronized (this) {
      if (pending.remove(lookup)) {
        pending.timeOut(lookup, state.last(), now());
        setTimer();
      }
    }
    lookup.done().complete(null);
  }

  /** Makes later lookups wait for a read that begins after this call. */
  public synchronized void reset() {
    markStale(StaleGroups.all(pending.readsBegun() + 1));
  }

  /** Does the same for one group, and re-checks it. */
  public synchronized void invalidate(String group) {
    markStale(state.stale().with(group, pending.readsBegun() + 1));
    schedule.hint(Cause.INVALIDATE, group, now());
    setTimer();
  }

  @GuardedBy("this")
  private void markStale(StaleGroups stale) {
    if (!stopped) {
      publish(state.with(stale));
    }
  }

  /**
   * Invalidates the group of a CRD or an APIService that has been written, and has lookups wait for
   * it.
   *
   * @param where the CRD's whole group, or the APIService's version
   */
  public synchronized void written(String name, GroupVersion where, List<RestMapping> mappings) {
    if (!stopped) {
      written.add(name, where, mappings, state.last(), now());
    }
    invalidate(where.group());
  }

  /** Ends the wait for a write, if there is one, at the next read. */
  public synchronized void deleted(String name) {
    written.remove(name);
  }

  /** It takes no lock, because the client asks before each call. */
  public boolean hasWrites() {
    return hasWrites;
  }

  public synchronized boolean concernsAWrite(PendingLookup lookup) {
    return written.concern(lookup);
  }

  /** The server's reason for refusing a written CRD that this lookup would have found, or null. */
  public synchronized @Nullable String refusalFor(PendingLookup lookup) {
    return written.refusalFor(lookup, now());
  }

  /** The CRD watch has seen a CRD written or deleted. */
  public synchronized void watchSaw(String group, String plural, boolean exists) {
    events.saw(group, plural, exists, now());
    schedule.hint(Cause.WATCH, group, now());
    setTimer();
  }

  /** The CRD watch has started or is back after an outage, so anything may have changed. */
  public synchronized void watchResumed() {
    schedule.hint(Cause.WATCH, null, now());
    setTimer();
  }

  /** The CRD watch has come up, or has lost its connection. */
  public synchronized void watchConnected(boolean connected) {
    schedule.watchConnected(connected);
    setTimer();
  }

  /** Somebody expects to hear of changes without making a lookup. */
  public synchronized void followerAdded() {
    schedule.followerAdded();
    setTimer();
  }

  /** Keeps reading, slowly, whenever the snapshot lacks a kind. Running the result ends that. */
  public Runnable expect(GroupVersionKind kind) {
    Object key = new Object();
    changeExpected(kinds -> kinds.put(key, kind));
    return () -> changeExpected(kinds -> kinds.remove(key));
  }

  private synchronized void changeExpected(Consumer<Map<Object, GroupVersionKind>> change) {
    change.accept(expected);
    schedule.expect(expectedGroupsMissingFrom(state.last().catalog()));
    setTimer();
  }

  @GuardedBy("this")
  private Set<String> expectedGroupsMissingFrom(Catalog catalog) {
    return expected.values().stream()
        .filter(kind -> PendingLookup.hitsOf(in -> find(kind, in), catalog).isEmpty())
        .map(GroupVersionKind::group)
        .collect(toSet());
  }

  private static Optional<RestMapping> find(GroupVersionKind kind, Catalog catalog) {
    return kind.version().isEmpty()
        ? catalog.snapshot().find(kind.groupKind())
        : catalog.snapshot().find(kind);
  }

  @GuardedBy("this")
  private void setTimer() {
    long next = stopped || pending.isReading() ? ReadSchedule.NEVER : schedule.nextRead();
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
    if (stopped || pending.isReading() || schedule.nextRead() > began) {
      return;
    }
    ReadSchedule.Due due = schedule.readBegins(began);
    boolean forWaits = due.causes().contains(Cause.AWAIT);
    List<ReadScope> scopes = new ArrayList<>(List.of(due.scope(), state.stale().scope()));
    scopes.addAll(pending.readBegins(forWaits, !state.stale().isEmpty()));
    setTimer();
    ReadSchedule.Due read = new ReadSchedule.Due(due.causes(), ReadScope.union(scopes));
    log.debug(
        "Read {} of discovery begins for {}, and covers {}",
        pending.readsBegun(),
        read.causes(),
        read.scope());
    Futures.then(
        Futures.done()
            .thenCompose(begun -> source.read(read.scope(), catalog -> proofFor(catalog, forWaits)))
            .handleAsync(
                (result, error) ->
                    error == null ? result : state.last().failed(Futures.causeOf(error)),
                scheduler),
        result -> endRead(read, began, result));
  }

  private synchronized ProofRequest proofFor(Catalog catalog, boolean forWaits) {
    boolean followed = schedule.hasFollowers() || !expectedGroupsMissingFrom(catalog).isEmpty();
    return pending.proofFor(catalog, state.last(), forWaits, followed, now());
  }

  /** Whatever fails in here, the next read is scheduled, and the lookups that ended hear of it. */
  private void endRead(ReadSchedule.Due read, long began, ReadResult result) {
    MapperState before = state;
    List<PendingLookup> ended = List.of();
    try {
      long number;
      synchronized (this) {
        if (stopped) {
          return;
        }
        number = pending.readsBegun();
        try {
          ended = takeResult(read, began, result);
        } finally {
          setTimer();
        }
        Cause cause = before.loaded() ? read.causes().get(0) : Cause.LOAD;
        history.record(cause, result, now() - began, scheduler.wallClock());
      }
      ReadHistory.logRead(number, before.last(), result, ended.size());
    } finally {
      ended.forEach(lookup -> lookup.done().complete(null));
      observers.forEach(observer -> Futures.after(Futures.done(), observer));
    }
  }

  @GuardedBy("this")
  private List<PendingLookup> takeResult(ReadSchedule.Due read, long began, ReadResult result) {
    long now = now();
    pending.readEnded(result.catalog(), now);
    schedule.readEnded(read, began, result, now);
    written.readEnded(result, now);
    schedule.retryAt(written.nextTimeout());
    if (!events.isEmpty()) {
      schedule.readAgainLater(events.groupsAtOddsWith(result.catalog().snapshot(), now), now);
    }
    Set<String> undecided = new HashSet<>(written.unshownGroups());
    result.doubts().leaving().forEach(mapping -> undecided.add(mapping.gvk().group()));
    publish(state.after(result, state.stale().after(pending.readsBegun(), undecided)));
    schedule.expect(expectedGroupsMissingFrom(state.last().catalog()));
    return pending.endAllThatCan(state, now);
  }

  /** Ends all reading. Lookups, now and later, get {@code reason} as their error. */
  public void stop(Throwable reason, boolean close) {
    List<PendingLookup> ended;
    synchronized (this) {
      stopped = true;
      ReadResult failed = state.last().failed(reason);
      publish(
          new MapperState(
              failed,
              StaleGroups.NONE,
              state.loaded(),
              state.everComplete(),
              close || state.closed()));
      ended = pending.endAll(failed);
      setTimer();
    }
    source.cancel();
    ended.forEach(lookup -> lookup.done().complete(null));
  }

  @GuardedBy("this")
  private void publish(MapperState next) {
    // Cleared first, so that no lookup can see the new state and then an older snapshot.
    freshSnapshot = null;
    hasWrites = !written.isEmpty();
    state = next;
    freshSnapshot =
        next.loaded() && !next.closed() && next.stale().isEmpty() ? next.snapshot() : null;
  }
}
