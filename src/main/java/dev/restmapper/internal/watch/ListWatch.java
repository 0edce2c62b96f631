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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
 * watch     it ends, breaks or falls silent        watch, from the last version seen
 * watch     its version has expired                list
 * watch     an error event, a 404 or bad bytes     back off, then list
 * any       no answer, 429 or 5xx                  back off, then the same again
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
  private static final long PAGE_SIZE = 500;
  private static final long MAX_HELD_BYTES = 2L << 20;

  /** The spread keeps many watches from renewing together. */
  private static final double WATCH_SPREAD = 0.22;

  private static final long OVERDUE_NANOS = SECONDS.toNanos(5);

  /** How long a renewal may take unreported, after an orderly end and after a broken connection. */
  private static final long RENEWAL_NANOS = SECONDS.toNanos(3);

  private static final long RECONNECTION_NANOS = MILLISECONDS.toNanos(250);

  /** A server first accepts a watch, and only then sends what was missed or says it cannot. */
  private static final long CATCH_UP_NANOS = MILLISECONDS.toNanos(200);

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
    new Listing("", new HashSet<>()).send();
  }

  private void resume() {
    if (resumePoint.exists()) {
      new Watching(CATCH_UP_NANOS).send();
    } else {
      list();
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
    if (!(resumePoint.exists() ? promptWatches : promptLists).tryTake(scheduler.nanoTime())) {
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
    endRequest();
    doubtedRefusalsLeft = failure.code() == 403 ? doubtedRefusalsLeft - 1 : REFUSALS_TO_DOUBT;
    deadline.set(Math.max(backoff.nextNanos(), failure.retryAfter().toNanos()), next);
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
    private final String token;
    private final Set<String> usedTokens;
    private final PageReader reader = new PageReader(this::hold);
    private final List<ServerObject> held = new ArrayList<>();
    private long heldBytes;

    Listing(String token, Set<String> usedTokens) {
      this.token = token;
      this.usedTokens = usedTokens;
    }

    void send() {
      call = transport.send(selection.list(PAGE_SIZE, token), inOrder, this);
    }

    @Override
    public void opened() {
      deadline.set(
          StreamTransport.PAGE_TIME.toNanos(),
          () -> failed(StreamFailure.of("the reply broke off")));
      if (token.isEmpty()) {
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
      } else if (usedTokens.add(page.continueToken())) {
        new Listing(page.continueToken(), usedTokens).send();
        handOver();
      } else {
        throw new ReadFailure("the server repeats a continue token, so the list would never end");
      }
    }

    @Override
    public void failed(StreamFailure failure) {
      if (isRefusal(failure)) {
        refuse("list", failure, ListWatch.this::list);
      } else {
        backOff("list", failure, ListWatch.this::list);
      }
    }
  }

  /** One watch. */
  private final class Watching implements StreamTransport.Receiver {
    private final Duration time = newWatchTime();
    private final ObjectSplitter events = new ObjectSplitter(this::event);
    private final long catchUpNanos;
    private long openedAt;
    private boolean open;

    Watching(long catchUpNanos) {
      this.catchUpNanos = catchUpNanos;
    }

    void send() {
      call = transport.send(selection.watch(resumePoint.version(), time), inOrder, this);
    }

    @Override
    public void opened() {
      open = true;
      openedAt = scheduler.nanoTime();
      deadline.set(
          time.toNanos() + OVERDUE_NANOS,
          () -> closeThenRenew(RENEWAL_NANOS, StreamFailure.of("the connection went silent")));
      if (reportedUp || catchUpNanos == 0) {
        caughtUp();
      } else {
        report.set(catchUpNanos, this::caughtUp);
      }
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
      rejected(failure);
    }

    @Override
    public void ended() {
      lastContact = scheduler.wallClock();
      closeThenRenew(RENEWAL_NANOS, StreamFailure.of("the watch ended, and is not yet renewed"));
    }

    @Override
    public void failed(StreamFailure failure) {
      if (open) {
        lastContact = scheduler.wallClock();
        if (scheduler.nanoTime() - openedAt < HEALTHY_NANOS) {
          resumePoint.watchBrokeEarly();
        }
        closeThenRenew(RECONNECTION_NANOS, failure);
      } else {
        if (failure.code() == 0 || failure.code() >= 500) {
          resumePoint.outageHasLasted(Duration.between(lastContact, scheduler.wallClock()));
        }
        rejected(failure);
      }
    }

    private void rejected(StreamFailure failure) {
      if (failure.code() == 404 || failure.code() == 410) {
        resumePoint.forget();
      }
      if (failure.code() == 410) {
        renew(resumePoint.isUnconfirmedSinceOutage() ? 0 : RENEWAL_NANOS, failure);
      } else if (isRefusal(failure)) {
        refuse("watch", failure, ListWatch.this::probe);
      } else {
        backOff("watch", failure, ListWatch.this::resume);
      }
    }

    private void closeThenRenew(long unreportedNanos, StreamFailure why) {
      close();
      renew(unreportedNanos, why);
    }

    private void close() {
      open = false;
      if (scheduler.nanoTime() - openedAt >= HEALTHY_NANOS) {
        resumePoint.watchLasted();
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
