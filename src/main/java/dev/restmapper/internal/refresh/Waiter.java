package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.discovery.Reading;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** A caller that the published snapshot cannot answer. Guarded by the reloader's lock. */
public final class Waiter {
  /** What the caller does when a read does not have its answer. */
  public enum Role {
    /** Takes a proven "no", or the read's error. */
    LOOKUP,
    /** Stays until it has its answer or its time is up. */
    WAIT,
    /** Takes whatever a read that began after the call has found. */
    REFRESH
  }

  /** Twice the longest gap before a second look. */
  private static final long PATIENCE_NANOS = SECONDS.toNanos(3);

  final Role role;
  final ReadScope scope;
  final Predicate<Catalog> isHit;
  final long timeoutNanos;
  final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

  /** The first read that may answer it at all. Later invalidations do not move it. */
  long firstUsableRead;

  /** The first read that began after the call, and so may answer "no". */
  long firstFreshRead;

  /** Whether a read has taken on the proof of its miss. */
  boolean paidFor;

  /** When it stops waiting for second looks, once it has begun to. */
  private long patienceEnd = ReadSchedule.NEVER;

  /**
   * Creates a waiter, to be given to the reloader once.
   *
   * @param scope where its answer could be
   * @param isHit whether a catalog has its answer; it must not throw, block or call users' code
   */
  public Waiter(Role role, ReadScope scope, Predicate<Catalog> isHit, long timeoutNanos) {
    this.role = role;
    this.scope = scope;
    this.isHit = isHit;
    this.timeoutNanos = timeoutNanos;
  }

  /** It completes on a thread that must not be blocked. Cancelling it ends the wait. */
  public CompletableFuture<Outcome> outcome() {
    return outcome;
  }

  /**
   * Whether a read has left a group in its scope to be decided within moments. A caller does not
   * wait for one new CRD after another.
   */
  boolean awaitsDecision(Reading reading, long now) {
    if (reading.error() == null && touches(reading.unfinished().secondLook())) {
      patienceEnd = Math.min(patienceEnd, now + PATIENCE_NANOS);
      if (now < patienceEnd) {
        return true;
      }
    }
    return awaitsLateReply(reading);
  }

  /** A caller that names no group does not wait for a slow extension server. */
  boolean awaitsLateReply(Reading reading) {
    return reading.error() == null && namesLateGroup(reading);
  }

  private boolean namesLateGroup(Reading reading) {
    return !scope.isAll() && touches(reading.unfinished().late());
  }

  /** A read that goes on with replies from before the call is not the fresh one that it needs. */
  void readBegan(long number, Reading before) {
    if (namesLateGroup(before)) {
      firstFreshRead += firstFreshRead == number ? 1 : 0;
      firstUsableRead += firstUsableRead == number ? 1 : 0;
    }
  }

  private boolean touches(Set<String> groups) {
    return !groups.isEmpty() && groups.stream().anyMatch(scope::includes);
  }
}
