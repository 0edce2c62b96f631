package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.ReadResult;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.wire.ReadFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says when the next read is due, and what it has to cover. It is the earliest of five times, and
 * no sooner than back-off allows: that of a waiting caller, of the expected kinds, of a re-check
 * after a hint, of a retry while something is in doubt, and of the poll.
 *
 * <p>Times count from when the mapper was built.
 */
final class ReadSchedule {
  static final long NEVER = Long.MAX_VALUE;

  /** A read that is due: every cause that has come due, the most urgent first, and their scope. */
  record Due(List<Cause> causes, ReadScope scope) {}

  private static final Duration MIN_GAP = Duration.ofMillis(100);
  private static final Duration MAX_GAP = Duration.ofSeconds(5);

  /** With jitter, this keeps a legacy poll under one request a second. */
  private static final long NANOS_PER_LEGACY_REQUEST = MILLISECONDS.toNanos(1250);

  private final Scheduler scheduler;
  private final long pollNanos;
  private final Rechecks rechecks = new Rechecks();
  private final Backoff afterFailure;
  private final Backoff afterDoubt;

  /** When the waiting callers want a read. They say so again after each one. */
  private final Map<Cause, Long> requested = new EnumMap<>(Cause.class);

  /** Null until something has used the mapper and that read has ended. */
  private @Nullable ReadResult last;

  private long lastBegin;
  private long backoffEnd;
  private long retryAfterEnd;
  private long lastReadForWaits = -MAX_GAP.toNanos();
  private long nextRetry = NEVER;
  private long lastPoll;
  private double pollJitter = 1;
  private boolean watchConnected;
  private boolean hasFollowers;

  /** The groups of the expected kinds that the snapshot lacks. Every read covers them. */
  private Set<String> expectedGroups = Set.of();

  /** What the next read has to cover because the last one has failed or left it open. */
  private ReadScope unread = ReadScope.NONE;

  ReadSchedule(Scheduler scheduler, long pollNanos) {
    this.scheduler = scheduler;
    this.pollNanos = pollNanos;
    afterFailure = new Backoff(scheduler, Duration.ofMillis(250), Duration.ofSeconds(8));
    afterDoubt = new Backoff(scheduler, MIN_GAP, MAX_GAP);
  }

  /** A caller needs a read that begins at that time, or as soon after it as back-off allows. */
  void request(Cause cause, long time) {
    requested.merge(cause, time, Math::min);
  }

  /** The gap between the reads for a wait is half its age. */
  void requestForWait(long waitBegan) {
    long gap =
        Longs.constrainToRange(
            (lastReadForWaits - waitBegan) / 2, MIN_GAP.toNanos(), MAX_GAP.toNanos());
    request(Cause.AWAIT, lastReadForWaits + gap);
  }

  boolean isRequested(Cause cause, long by) {
    return requested.getOrDefault(cause, NEVER) <= by;
  }

  void withdraw(Cause cause) {
    requested.remove(cause);
  }

  void retryAt(long time) {
    nextRetry = Math.min(nextRetry, time);
  }

  /** Has these groups read again after the longest gap, or by any read that comes sooner. */
  void readAgainLater(Set<String> groups, long now) {
    if (!groups.isEmpty()) {
      unread = ReadScope.union(List.of(unread, ReadScope.groups(groups)));
      retryAt(now + MAX_GAP.toNanos());
    }
  }

  void expect(Set<String> groups) {
    expectedGroups = groups;
  }

  void hint(Cause cause, @Nullable String group, long now) {
    rechecks.hint(cause, group, now);
  }

  void watchConnected(boolean connected) {
    watchConnected = connected;
  }

  void followerAdded() {
    hasFollowers = true;
  }

  boolean hasFollowers() {
    return hasFollowers;
  }

  /** How long back-off, or the server's {@code Retry-After}, still holds reads back. */
  long backoffLeft(long now) {
    return Math.max(0, backoffEnd - now);
  }

  /** When the next read is to begin; {@link #NEVER} if nothing wants one. */
  long nextRead() {
    if (requested.containsKey(Cause.REFRESH)) {
      return retryAfterEnd;
    }
    long next = Longs.min(nextReadForExpected(), nextRecheck(), nextRetry, nextPoll());
    for (long time : requested.values()) {
      next = Math.min(next, time);
    }
    return Math.max(backoffEnd, next);
  }

  private long nextReadForExpected() {
    return last == null || watchConnected || expectedGroups.isEmpty()
        ? NEVER
        : lastBegin + MAX_GAP.toNanos();
  }

  private long nextRecheck() {
    // Where discovery shows a write at once, the next lookup's own read is enough for all but a
    // listener, and any other read would only get in the way of a test's assertions.
    boolean wanted =
        last != null
            && (last.pace().trailsWrites()
                || rechecks.cause() == Cause.WATCH
                || (hasFollowers && rechecks.isWindowOpen()));
    return wanted ? rechecks.nextRead() : NEVER;
  }

  private long nextPoll() {
    if (last == null || pollNanos == 0) {
      return NEVER;
    }
    long interval = Math.max(pollNanos, last.pace().legacyRequests() * NANOS_PER_LEGACY_REQUEST);
    return lastPoll + (long) (pollJitter * (double) interval);
  }

  /** Notes that a read begins, which serves everything that is due by now. */
  Due readBegins(long now) {
    request(Cause.AWAIT, nextReadForExpected());
    List<Cause> causes = new ArrayList<>(requested.keySet());
    causes.removeIf(cause -> !isRequested(cause, now));
    List<ReadScope> scopes = new ArrayList<>(List.of(unread, ReadScope.groups(expectedGroups)));
    if (nextRecheck() <= now) {
      causes.add(rechecks.cause());
      scopes.add(rechecks.readBegan(now));
    }
    if (last != null && nextRetry <= now) {
      causes.add(Cause.RETRY);
      scopes.add(ReadScope.groups(last.doubts().groups()));
      nextRetry = NEVER;
    }
    if (nextPoll() <= now) {
      causes.add(Cause.POLL);
      scopes.add(ReadScope.ALL);
    }
    unread = ReadScope.NONE;
    return new Due(causes, ReadScope.union(scopes));
  }

  /** Notes the end of a read. The callers that still wait then have to say so again. */
  void readEnded(Due read, long began, ReadResult result, long now) {
    boolean worked = result.error() == null;
    if (last == null || (worked && read.causes().contains(Cause.POLL))) {
      lastPoll = began;
      // Jitter only shortens the wait, so that the interval stays an upper bound.
      pollJitter = 1 - 0.1 * scheduler.random();
    }
    last = result;
    lastBegin = began;
    requested.clear();
    if (read.causes().contains(Cause.AWAIT)) {
      lastReadForWaits = now;
    }
    rechecks.readEnded(worked, now);
    retryAfterEnd = now + ReadFailure.retryAfterOf(result.error()).toNanos();
    if (worked) {
      afterFailure.reset();
      backoffEnd = now;
    } else {
      backoffEnd = Math.max(retryAfterEnd, now + afterFailure.nextNanos());
      // Any read finds a new group, so only those that the server has are remembered.
      unread =
          read.scope().isAll()
              ? ReadScope.ALL
              : ReadScope.groups(Sets.filter(result.catalog().groups(), read.scope()::includes));
    }
    if (result.doubts().groups().isEmpty() && !result.completeness().isStarting()) {
      afterDoubt.reset();
      nextRetry = NEVER;
    } else {
      retryAt(now + afterDoubt.nextNanos());
      retryAt(LongMath.saturatedAdd(now, result.doubts().nanosUntilDeadline()));
    }
  }
}
