package dev.restmapper.internal.watch;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.internal.wire.JsonSlice;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Lists some objects, and then follows their changes until it is stopped.
 *
 * <p>It has one request under way, or waits for the time to send one. All its work, and that of its
 * listener, runs in order on a worker, so it needs no lock and holds no thread while it waits.
 *
 * <pre>
 * Request   Outcome                                Next
 * list      a page with a continue token           list, the next page
 * list      the last page                          watch, from the list's version
 * list      no answer, 429, 5xx or 410             back off, then what the PageCursor says
 * watch     it ends                                watch, from the last version seen
 * watch     it breaks or falls silent              check
 * watch     several end early with no event        back off, then list
 * watch     no answer or 5xx                       back off, then check
 * watch     429                                    back off, then check once, then watch
 * watch     its version has expired                list
 * watch     an error event, a 404 or bad bytes     back off, then list
 * check     the server has reached our version     watch
 * check     the server has gone back               list
 * check     it fails                               as for a watch
 * list      403                                    wait for {@link #tryAgain}, then list
 * watch     403                                    wait for {@link #tryAgain}, then probe
 * probe     a watch is accepted                    list
 * </pre>
 *
 * <p><b>Silence.</b> A connection can die without closing, and a quiet watch looks just the same.
 * So the server is asked to end each watch after a little over a minute. One that outlives that
 * time is dead.
 *
 * <p><b>Renewal.</b> The next watch is opened at once, and the listener hears nothing unless that
 * fails or is slow. Token buckets limit how often this is done without a back-off.
 *
 * <p><b>Versions.</b> Where an API gives none, or the {@link ResumePoint} no longer trusts the last
 * one, there is nothing to resume from, and the next watch is preceded by a list.
 */
public final class ListWatch {
  private static final long MAX_HELD_BYTES = 2L << 20;

  /** The spread keeps many watches from renewing together. */
  private static final double WATCH_SPREAD = 0.22;

  private static final long OVERDUE_NANOS = SECONDS.toNanos(5);

  /** How long a renewal may take unreported, after an orderly end and after a broken connection. */
  private static final long RENEWAL_NANOS = SECONDS.toNanos(3);

  private static final long RECONNECTION_NANOS = MILLISECONDS.toNanos(250);

  /** A server first accepts a watch, and only then sends what was missed or says it cannot. */
  private static final long CATCH_UP_NANOS = MILLISECONDS.toNanos(200);

  /** A server may end a watch a little before the agreed time. */
  private static final long EARLY_NANOS = SECONDS.toNanos(5);

  /** A watch that lasts this long ends the back-off. */
  private static final long HEALTHY_NANOS = SECONDS.toNanos(10);

  /** A server that is starting refuses everyone for a moment. */
  private static final int REFUSALS_TO_DOUBT = 2;

  private final StreamTransport transport;
  private final Scheduler scheduler;
  private final Selection selection;
  private final WatchListener listener;
  private final Backoff backoff;
  private final Executor inOrder;
  private final TokenBucket promptWatches = new TokenBucket(5, SECONDS.toNanos(1));
  private final TokenBucket promptLists = new TokenBucket(3, SECONDS.toNanos(10));

  /** Ends a request that takes too long, or a back-off. */
  private final Alarm deadline;

  /** Tells the listener later that the watch is up or down, unless that changes first. */
  private final Alarm report;

  private volatile StreamTransport.Call call = StreamTransport.Call.NONE;
  private volatile boolean stopped;

  private final ResumePoint resumePoint = new ResumePoint();
  private Instant lastContact;
  private boolean reportedUp;
  private int doubtedRefusalsLeft;
  private Runnable afterRefusal = this::list;

  /**
   * Creates one that has not started.
   *
   * @param steps where its work and the listener run
   */
  public ListWatch(
      StreamTransport transport,
      Scheduler scheduler,
      Executor steps,
      Selection selection,
      Backoff backoff,
      WatchListener listener) {
    this.transport = transport;
    this.scheduler = scheduler;
    this.selection = selection;
    this.backoff = backoff;
    this.listener = listener;
    lastContact = scheduler.wallClock();
    Executor queue = MoreExecutors.newSequentialExecutor(steps);
    inOrder = work -> queue.execute(() -> runUnlessStopped(work));
    deadline = new Alarm(scheduler, inOrder);
    report = new Alarm(scheduler, inOrder);
  }

  public void start() {
    inOrder.execute(this::list);
  }

  /** Asks again after {@link WatchListener#refused}. Call it once for each refusal. */
  public void tryAgain() {
    inOrder.execute(() -> afterRefusal.run());
  }

  /** Runs a task in order with the listener's calls, unless this is stopped first. */
  public void execute(Runnable task) {
    inOrder.execute(task);
  }

  /** Ends it, from any thread. The listener may still hear of what is being read just now. */
  public void stop() {
    stopped = true;
    endRequest();
    report.clear();
  }

  private void runUnlessStopped(Runnable work) {
    if (!stopped) {
      work.run();
    }
    if (stopped) {
      // The work may have begun a request just as another thread stopped this.
      stop();
    }
  }

  private void list() {
    new Listing(PageCursor.first(), backoff).send();
  }

  private void resume() {
    if (!resumePoint.exists()) {
      list();
    } else if (resumePoint.needsCheck()) {
      call =
          new PageCount(deadline, this::checked, this::resumeFailed)
              .start(transport, selection.latestVersion(), inOrder);
    } else {
      new Watching(CATCH_UP_NANOS).send();
    }
  }

  private void checked(PageReader.Page page) {
    resumePoint.check(page.resourceVersion());
    resume();
  }

  /** A check or a watch has failed before it opened. */
  private void resumeFailed(StreamFailure failure) {
    if (failure.isOutage()) {
      noteOutage();
    } else if (failure.code() == 429) {
      resumePoint.watchThrottled();
    }
    watchRejected(failure, RENEWAL_NANOS);
  }

  private void noteOutage() {
    resumePoint.outageHasLasted(Duration.between(lastContact, scheduler.wallClock()));
  }

  private void watchRejected(StreamFailure failure, long unreportedNanos) {
    if (failure.code() == 404 || failure.code() == 410) {
      resumePoint.forget();
    }
    if (failure.code() == 410) {
      renew(unreportedNanos, failure);
    } else if (isRefusal(failure)) {
      refuse("watch", failure, this::probe);
    } else {
      backOff("watch", failure, this::resume);
    }
  }

  private void probe() {
    new Probing().send();
  }

  private void endRequest() {
    call.cancel();
    deadline.clear();
  }

  /** Goes on at once after a watch, unless that has happened too often. */
  private void renew(long unreportedNanos, StreamFailure why) {
    endRequest();
    if (resumePoint.isFruitless()
        || !(resumePoint.exists() ? promptWatches : promptLists).tryTake(scheduler.nanoTime())) {
      resumePoint.forget();
      backOff("watch", why, this::list);
      return;
    }
    if (reportedUp) {
      report.set(unreportedNanos, () -> reportDown("watch", why));
    } else {
      report.clear();
    }
    resume();
  }

  private void backOff(String verb, StreamFailure failure, Runnable next) {
    backOff(verb, failure, backoff, next);
  }

  private void backOff(String verb, StreamFailure failure, Backoff pauses, Runnable next) {
    endRequest();
    doubtedRefusalsLeft = failure.code() == 403 ? doubtedRefusalsLeft - 1 : REFUSALS_TO_DOUBT;
    deadline.set(Math.max(pauses.nextNanos(), failure.retryAfter().toNanos()), next);
    reportDown(verb, failure);
  }

  private void reportDown(String verb, StreamFailure failure) {
    report.clear();
    reportedUp = false;
    listener.down(verb, failure, lastContact);
  }

  private void reportUp() {
    report.clear();
    doubtedRefusalsLeft = REFUSALS_TO_DOUBT;
    if (!reportedUp) {
      reportedUp = true;
      listener.watching();
    }
  }

  private void refuse(String verb, StreamFailure failure, Runnable next) {
    endRequest();
    report.clear();
    reportedUp = false;
    backoff.reset();
    afterRefusal = next;
    listener.refused(verb, failure);
  }

  /** Runs what reads the server's bytes or calls the listener. If that fails, it lists again. */
  private void reading(String verb, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      resumePoint.forget();
      String why = e instanceof ReadFailure ? String.valueOf(e.getMessage()) : e.toString();
      backOff(verb, StreamFailure.of(why), this::list);
    }
  }

  private boolean isRefusal(StreamFailure failure) {
    return failure.code() == 403 && doubtedRefusalsLeft == 0;
  }

  private Duration newWatchTime() {
    double seconds = transport.watchTime().toSeconds() * (1 + scheduler.random() * WATCH_SPREAD);
    return Duration.ofSeconds((long) seconds);
  }

  /**
   * One page of a list. Its objects are held until the next page has been asked for, so that the
   * server works on that one while the listener works on this.
   */
  private final class Listing implements StreamTransport.Receiver {
    private final PageCursor cursor;

    /**
     * A later page has its own, so that a rate limit does not slow each page more than the last.
     */
    private final Backoff pauses;

    private final PageReader reader = new PageReader(this::hold);
    private final List<ServerObject> held = new ArrayList<>();
    private long heldBytes;

    Listing(PageCursor cursor, Backoff pauses) {
      this.cursor = cursor;
      this.pauses = pauses;
    }

    void send() {
      call = transport.send(cursor.request(selection), inOrder, this);
    }

    @Override
    public void opened() {
      deadline.set(
          StreamTransport.PAGE_TIME.toNanos(),
          () -> failed(StreamFailure.of("the reply broke off")));
      if (cursor.isFirst()) {
        listener.listBegan();
      }
    }

    @Override
    public void received(byte[] bytes) {
      reading("list", () -> reader.feed(bytes));
    }

    @Override
    public void ended() {
      endRequest();
      reading("list", () -> goOnFrom(reader.finish()));
    }

    private void hold(ServerObject object) {
      held.add(object);
      heldBytes += object.json().length();
      if (heldBytes > MAX_HELD_BYTES) {
        handOver();
      }
    }

    private void handOver() {
      listener.listed(List.copyOf(held));
      held.clear();
      heldBytes = 0;
    }

    private void goOnFrom(PageReader.Page page) {
      if (page.isLast()) {
        handOver();
        resumePoint.listed(page.resourceVersion());
        lastContact = scheduler.wallClock();
        listener.listEnded(resumePoint.version());
        new Watching(0).send();
      } else {
        new Listing(cursor.next(page.continueToken()), backoff.fresh()).send();
        handOver();
      }
    }

    @Override
    public void failed(StreamFailure failure) {
      if (isRefusal(failure)) {
        refuse("list", failure, ListWatch.this::list);
      } else {
        PageCursor next = cursor.after(failure);
        Backoff nextPauses = next.isFirst() ? backoff : pauses;
        backOff("list", failure, nextPauses, () -> new Listing(next, nextPauses).send());
      }
    }
  }

  /** One watch. */
  private final class Watching implements StreamTransport.Receiver {
    private final Duration time = newWatchTime();
    private final ObjectSplitter events = new ObjectSplitter(this::event);
    private final long catchUpNanos;
    private final boolean followsOutage;
    private long openedAt;
    private boolean open;

    Watching(long catchUpNanos) {
      this.catchUpNanos = catchUpNanos;
      followsOutage = !reportedUp && catchUpNanos > 0;
    }

    void send() {
      call = transport.send(selection.watch(resumePoint.version(), time), inOrder, this);
    }

    @Override
    public void opened() {
      open = true;
      resumePoint.watchOpened();
      openedAt = scheduler.nanoTime();
      deadline.set(time.toNanos() + OVERDUE_NANOS, this::fellSilent);
      if (reportedUp || catchUpNanos == 0) {
        caughtUp();
      } else {
        report.set(catchUpNanos, this::caughtUp);
      }
    }

    /** How long the connection has been dead is not known, so this is no long outage. */
    private void fellSilent() {
      resumePoint.outageHasLasted(Duration.ZERO);
      closeThenRenew(RENEWAL_NANOS, StreamFailure.of("the connection went silent"));
    }

    private void caughtUp() {
      lastContact = scheduler.wallClock();
      reportUp();
    }

    @Override
    public void received(byte[] bytes) {
      reading(
          "watch",
          () -> {
            if (events.feed(bytes, 0) < bytes.length && open) {
              throw new ReadFailure("the reply is not a stream of events");
            }
          });
    }

    private void event(JsonSlice event) {
      if (!open) {
        return;
      }
      JsonSlice object = event.get("object");
      switch (event.get("type").text()) {
        case "ADDED", "MODIFIED" -> listener.applied(ServerObject.of(object));
        case "DELETED" -> listener.deleted(ServerObject.of(object));
        case "BOOKMARK" -> {}
        case "ERROR" -> {
          error(StreamFailure.ofReply(0, object.toString(), Duration.ZERO, transport::redact));
          return;
        }
        default -> throw new ReadFailure("the server sent an event of no known type");
      }
      lastContact = scheduler.wallClock();
      resumePoint.sawEvent(object.get("metadata").get("resourceVersion").text());
      listener.reached(resumePoint.version());
    }

    private void error(StreamFailure failure) {
      close();
      if (failure.code() != 429) {
        resumePoint.forget();
      }
      // An expiry just after an outage means that events were missed.
      watchRejected(failure, followsOutage ? 0 : RENEWAL_NANOS);
    }

    @Override
    public void ended() {
      lastContact = scheduler.wallClock();
      if (age() < time.toNanos() - EARLY_NANOS) {
        resumePoint.watchEndedEarly();
      } else {
        resumePoint.watchRanItsTime();
      }
      closeThenRenew(RENEWAL_NANOS, StreamFailure.of("the watch ended, and is not yet renewed"));
    }

    @Override
    public void failed(StreamFailure failure) {
      if (!open) {
        resumeFailed(failure);
        return;
      }
      lastContact = scheduler.wallClock();
      noteOutage();
      // A later break is most likely a proxy's idle timeout, which says nothing about the version.
      if (age() < HEALTHY_NANOS) {
        resumePoint.watchEndedEarly();
      }
      closeThenRenew(RECONNECTION_NANOS, failure);
    }

    private long age() {
      return scheduler.nanoTime() - openedAt;
    }

    private void closeThenRenew(long unreportedNanos, StreamFailure why) {
      close();
      renew(unreportedNanos, why);
    }

    private void close() {
      open = false;
      if (age() >= HEALTHY_NANOS) {
        backoff.reset();
      }
    }
  }

  /** Finds out whether a watch is allowed by now, which is much cheaper than a list. */
  private final class Probing implements StreamTransport.Receiver {
    void send() {
      call = transport.send(selection.watch(resumePoint.version(), newWatchTime()), inOrder, this);
    }

    @Override
    public void opened() {
      endRequest();
      list();
    }

    @Override
    public void received(byte[] bytes) {}

    @Override
    public void ended() {}

    @Override
    public void failed(StreamFailure failure) {
      if (failure.code() == 410) {
        opened();
      } else if (failure.code() == 403) {
        refuse("watch", failure, ListWatch.this::probe);
      } else {
        backOff("watch", failure, ListWatch.this::probe);
      }
    }
  }
}
