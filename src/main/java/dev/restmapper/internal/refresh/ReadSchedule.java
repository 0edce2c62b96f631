package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.discovery.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says when the next read is due, and what it has to cover. It is the earliest of six times, and no
 * sooner than back-off allows: that of a waiting lookup, of the waits, of the expected kinds, of a
 * re-check after a hint, of another look at a mapping in doubt, and of the poll.
 *
 * <p>Times count from when the mapper was built. Guarded by the reloader's lock.
 */
final class ReadSchedule {
  static final long NEVER = Long.MAX_VALUE;

  /** A read that is due: every cause that has come due, the most urgent first, and their scope. */
  record Due(List<Cause> causes, ReadScope scope) {}

  private static final Duration FIRST_BACKOFF = Duration.ofMillis(250);
  private static final long SHORTEST_WAIT_GAP_NANOS = MILLISECONDS.toNanos(100);
  private static final long LONGEST_WAIT_GAP_NANOS = SECONDS.toNanos(5);

  /** With jitter, this keeps a legacy poll under one request a second. */
  private static final long NANOS_PER_LEGACY_REQUEST = MILLISECONDS.toNanos(1250);

  private final Scheduler scheduler;
  private final long pollNanos;
  private final Rechecks rechecks = new Rechecks();
  private final Backoff afterFailure;
  private final Backoff afterDoubt;

  /** The last reading; null until something has used the mapper and that read has ended. */
  private @Nullable Reading last;

  private long lastBegin;
  private long lastEnd;
  private long backoffEnd;
  private long retryAfterEnd;

  private @Nullable Cause callersCause;
  private int waits;
  private long newestWait;
  private long lastReadForWaits = -LONGEST_WAIT_GAP_NANOS;
  private long nextLookAtDoubts = NEVER;
  private boolean lateReplyWaits;
  private long lastPoll;
  private double pollJitter = 1;
  private boolean watchConnected;
  private boolean hasFollowers;

  /** The groups of the expected kinds that the snapshot lacks. Every read covers them. */
  private Set<String> expectedGroups = Set.of();

  /** What the last read was to cover, if it failed. */
  private ReadScope unread = ReadScope.NONE;

  /**
   * The groups of refused misses. Each read covers one of them too, or a caller that uses up every
   * token could keep another caller's new kind from ever being read.
   */
  private final Set<String> refusedGroups = new LinkedHashSet<>();

  ReadSchedule(Scheduler scheduler, long pollNanos) {
    this.scheduler = scheduler;
    this.pollNanos = pollNanos;
    afterFailure = new Backoff(scheduler, FIRST_BACKOFF, Duration.ofSeconds(8));
    afterDoubt = new Backoff(scheduler, Duration.ofMillis(100), Duration.ofSeconds(5));
  }

  /** A lookup or a refresh needs a read that has not begun yet. */
  void callerWaits(Cause cause) {
    callersCause = callersCause == null || cause == Cause.REFRESH ? cause : callersCause;
  }

  void waitBegan(long now) {
    waits++;
    newestWait = now;
  }

  void waitEnded() {
    waits--;
  }

  void expect(Set<String> groups) {
    expectedGroups = groups;
  }

  void hint(Cause cause, @Nullable String group, long now) {
    rechecks.hint(cause, group, now);
    if (cause == Cause.WATCH) {
      // The watch has just heard from a server, so a long outage is probably over.
      backoffEnd = Math.max(retryAfterEnd, Math.min(backoffEnd, lastEnd + FIRST_BACKOFF.toNanos()));
    }
  }

  void watchConnected(boolean connected) {
    watchConnected = connected;
  }

  /** Notes that a listener expects to hear of changes without making a lookup. */
  void followerAdded() {
    hasFollowers = true;
  }

  /** Notes a miss that the limit has refused. Only legacy discovery can leave its group unread. */
  void missRefused(ReadScope scope, Reading reading) {
    if (reading.pace().legacyRequests() > 0) {
      refusedGroups.addAll(servedGroupsIn(scope, reading));
    }
  }

  /** Only groups that the server has are remembered, because any read finds a new group. */
  private static List<String> servedGroupsIn(ReadScope scope, Reading reading) {
    Set<String> served = reading.catalog().groups();
    return (scope.prefixes().isEmpty() ? scope.groups() : served)
        .stream().filter(group -> served.contains(group) && scope.includes(group)).toList();
  }

  /** How long back-off, or the server's {@code Retry-After}, still holds reads back. */
  long backoffLeft(long now) {
    return Math.max(0, backoffEnd - now);
  }

  /** When the next read is to begin; {@link #NEVER} if nothing wants one. */
  long nextRead() {
    if (callersCause != null) {
      return callersCause == Cause.REFRESH ? retryAfterEnd : backoffEnd;
    }
    return Math.max(
        backoffEnd,
        Longs.min(
            nextReadForWaits(),
            nextReadForExpected(),
            nextRecheck(),
            nextLookAtDoubts,
            nextPoll()));
  }

  /** The gap between reads is half the age of the newest wait. */
  private long nextReadForWaits() {
    long gap =
        Math.min(
            LONGEST_WAIT_GAP_NANOS,
            Math.max(SHORTEST_WAIT_GAP_NANOS, (lastReadForWaits - newestWait) / 2));
    return waits == 0 ? NEVER : lastReadForWaits + gap;
  }

  private long nextReadForExpected() {
    return last == null || watchConnected || expectedGroups.isEmpty()
        ? NEVER
        : lastBegin + LONGEST_WAIT_GAP_NANOS;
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
    List<Cause> causes = new ArrayList<>();
    List<ReadScope> scopes = new ArrayList<>(List.of(unread, ReadScope.groups(expectedGroups)));
    scopes.add(
        ReadScope.groups(
            ImmutableList.copyOf(Iterables.limit(Iterables.consumingIterable(refusedGroups), 1))));
    if (callersCause != null) {
      causes.add(callersCause);
    }
    if (Math.min(nextReadForWaits(), nextReadForExpected()) <= now) {
      causes.add(Cause.AWAIT);
    }
    if (nextRecheck() <= now) {
      causes.add(rechecks.cause());
      scopes.add(rechecks.readBegan(now));
    }
    if (last != null && nextLookAtDoubts <= now) {
      causes.add(Cause.RETRY);
      scopes.add(ReadScope.groups(last.unfinished().doubted()));
      nextLookAtDoubts = NEVER;
    }
    if (nextPoll() <= now) {
      causes.add(Cause.POLL);
      scopes.add(ReadScope.ALL);
    }
    lateReplyWaits = false;
    unread = ReadScope.NONE;
    return new Due(causes, ReadScope.union(scopes));
  }

  /** Notes the end of a read. The callers that still wait then have to say so again. */
  void readEnded(Due read, long began, Reading reading, long now) {
    boolean worked = reading.error() == null;
    if (last == null || (worked && read.causes().contains(Cause.POLL))) {
      lastPoll = began;
      // Jitter only shortens the wait, so that the interval stays an upper bound.
      pollJitter = 1 - 0.1 * scheduler.random();
    }
    last = reading;
    lastBegin = began;
    lastEnd = now;
    callersCause = null;
    if (read.causes().contains(Cause.AWAIT)) {
      lastReadForWaits = now;
    }
    rechecks.readEnded(reading, now);
    retryAfterEnd = now + reading.retryAfter().toNanos();
    if (worked) {
      afterFailure.reset();
      backoffEnd = now;
    } else {
      backoffEnd = Math.max(retryAfterEnd, now + afterFailure.nextNanos());
      unread =
          read.scope().isAll()
              ? ReadScope.ALL
              : ReadScope.groups(servedGroupsIn(read.scope(), reading));
    }
    long askAgain = reading.unfinished().askAgainNanos();
    if (askAgain > 0) {
      afterDoubt.reset();
      nextLookAtDoubts = lateReplyWaits ? now : LongMath.saturatedAdd(now, askAgain);
    } else {
      nextLookAtDoubts = Math.min(nextLookAtDoubts, now + afterDoubt.nextNanos());
    }
  }

  /** A reply that a read left behind has come. */
  void lateReplyCame(long now) {
    lateReplyWaits = true;
    nextLookAtDoubts = Math.min(nextLookAtDoubts, now);
  }
}
