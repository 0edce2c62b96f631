package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Sets;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.discovery.Reading;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The callers of {@code awaitKind}, and the reads that they share. */
final class PendingKinds {
  private static final long SHORTEST_GAP_NANOS = MILLISECONDS.toNanos(100);
  private static final long LONGEST_GAP_NANOS = SECONDS.toNanos(5);

  private record Pending(
      ReadScope scope,
      Function<DiscoverySnapshot, Optional<RestMapping>> find,
      long since,
      CompletableFuture<RestMapping> result) {}

  private final Reloader reloader;
  private final Scheduler scheduler;

  // Guarded by this.
  private final Set<Pending> pending = Sets.newIdentityHashSet();
  private Scheduler.Timer timer = Scheduler.Timer.NONE;
  private boolean reading;
  private long lastRead;
  private long newestSince;
  private @Nullable Supplier<RuntimeException> stopped;

  PendingKinds(Reloader reloader, Scheduler scheduler) {
    this.reloader = reloader;
    this.scheduler = scheduler;
    lastRead = scheduler.read() - LONGEST_GAP_NANOS;
  }

  /**
   * Waits for a kind.
   *
   * @param lastLookup answers from a verdict or throws, when the time is up
   */
  CompletableFuture<RestMapping> await(
      ReadScope scope,
      Function<DiscoverySnapshot, Optional<RestMapping>> find,
      Function<Verdict, RestMapping> lastLookup,
      long timeoutNanos) {
    Pending wait = new Pending(scope, find, scheduler.read(), new CompletableFuture<>());
    View atStart;
    synchronized (this) {
      atStart = reloader.view();
      Optional<RestMapping> found = lookUp(wait, atStart);
      if (found.isPresent()) {
        return CompletableFuture.completedFuture(found.get());
      }
      if (stopped != null) {
        return CompletableFuture.failedFuture(stopped.get());
      }
      pending.add(wait);
      newestSince = wait.since();
      scheduleRead();
    }
    Scheduler.Timer deadline =
        scheduler.schedule(
            timeoutNanos, () -> scheduler.execute(() -> expire(wait, atStart.reads(), lastLookup)));
    Futures.after(
        wait.result(),
        () -> {
          deadline.cancel();
          remove(wait);
        });
    return wait.result();
  }

  private static Optional<RestMapping> lookUp(Pending wait, View view) {
    try {
      Optional<RestMapping> found = wait.find().apply(view.snapshot());
      return view.stale().touches(wait.scope()) ? Optional.empty() : found;
    } catch (DiscoveryUnavailableException e) {
      return Optional.empty();
    }
  }

  /** Completes the waits that the last read answered, each on a thread of its own. */
  synchronized void check() {
    View view = reloader.view();
    for (Pending wait : pending) {
      lookUp(wait, view)
          .ifPresent(mapping -> scheduler.execute(() -> wait.result().complete(mapping)));
    }
  }

  private void expire(Pending wait, long readsAtStart, Function<Verdict, RestMapping> lastLookup) {
    boolean inFlight = reloader.isReading();
    View view = reloader.view();
    Reading last = view.reading();
    Throwable error = last.error();
    Throwable timeout = new TimeoutException("the server did not answer before the wait ended");
    if (error == null
        && (last.trust() != Reading.Trust.PROVEN || (inFlight && view.reads() == readsAtStart))) {
      error = timeout;
    }
    try {
      // What is stale may not answer, unless a read has been tried and has failed.
      boolean unread = last.error() == null && view.stale().touches(wait.scope());
      Verdict verdict =
          unread
              ? new Verdict(Catalog.EMPTY, timeout, null)
              : new Verdict(last.catalog(), error, null);
      wait.result().complete(lastLookup.apply(verdict));
    } catch (RuntimeException e) {
      wait.result().completeExceptionally(e);
    }
  }

  private synchronized void remove(Pending wait) {
    pending.remove(wait);
    if (pending.isEmpty()) {
      timer.cancel();
    }
  }

  /** The gap between reads is half the age of the newest wait. */
  private void scheduleRead() {
    timer.cancel();
    if (!reading && !pending.isEmpty()) {
      long gap =
          Math.min(LONGEST_GAP_NANOS, Math.max(SHORTEST_GAP_NANOS, (lastRead - newestSince) / 2));
      timer = scheduler.schedule(lastRead + gap - scheduler.read(), this::read);
    }
  }

  private synchronized void read() {
    if (reading || pending.isEmpty()) {
      return;
    }
    reading = true;
    List<Pending> waits = List.copyOf(pending);
    ReadScope scope = waits.stream().map(Pending::scope).reduce(ReadScope.NONE, ReadScope::plus);
    Futures.after(reloader.request(Cause.AWAIT, scope), this::readDone);
  }

  private synchronized void readDone() {
    reading = false;
    lastRead = scheduler.read();
    scheduleRead();
  }

  /** Fails every wait, now and later. */
  void stop(Supplier<RuntimeException> error) {
    List<Pending> waits;
    synchronized (this) {
      stopped = error;
      waits = List.copyOf(pending);
    }
    waits.forEach(wait -> wait.result().completeExceptionally(error.get()));
  }
}
