package dev.restmapper.cache;

import com.google.common.primitives.Longs;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.watch.ListWatch;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.internal.watch.ServerObject;
import dev.restmapper.internal.watch.WatchListener;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fills a kind's store from one list-and-watch, cluster-wide or in one namespace, and knows how far
 * that scope can be read. It is guarded by the kind's lock.
 */
final class ScopeWatch {
  private static final Logger log = LoggerFactory.getLogger(ScopeWatch.class);
  private static final String LISTING = "the first list has not ended";

  private final KindCache kind;
  private final CacheContext context;
  private final KindSpec spec;
  private final RestMapping mapping;
  private final Selection selection;
  private final ListWatch watch;

  private CacheState state = CacheState.SYNCING;
  private String reason = LISTING;

  /** The HTTP status of the last failure. */
  private int failureCode;

  /** The highest resource version that the store has caught up with, if versions are numbers. */
  private long reached = -1;

  private boolean everSynced;
  private boolean warned;
  private boolean stopped;
  private int refusals;
  private boolean awaitsRetry;
  private Scheduler.Timer retry = Scheduler.Timer.NONE;
  private Scheduler.Timer reprocessing = Scheduler.Timer.NONE;

  ScopeWatch(
      KindCache kind, CacheContext context, RestMapping mapping, @Nullable String namespace) {
    this.kind = kind;
    this.context = context;
    this.mapping = mapping;
    spec = context.spec(mapping.gvk().groupKind());
    selection = spec.selection(mapping, namespace);
    Scheduler scheduler = context.scheduler();
    watch =
        new ListWatch(
            context.transport(),
            scheduler,
            context.freezer().runsUsersCode(spec) ? scheduler::callBack : scheduler,
            selection,
            context.newBackoff(),
            new Reports());
  }

  ScopeWatch start() {
    watch.start();
    return this;
  }

  void stop() {
    stopped = true;
    retry.cancel();
    reprocessing.cancel();
    watch.stop();
  }

  /** Asks again if it has been refused, in place of whatever was to follow that refusal. */
  void tryAgain() {
    if (awaitsRetry) {
      awaitsRetry = false;
      retry.cancel();
      watch.tryAgain();
    }
  }

  /** Runs a task under the kind's lock after a delay, unless this is stopped by then. */
  void later(long delayNanos, Runnable task) {
    retry = context.scheduler().schedule(delayNanos, () -> unlessStopped(task));
  }

  @Nullable String namespace() {
    return selection.namespace();
  }

  CacheState state() {
    return state;
  }

  String reason() {
    return reason;
  }

  /** How many refusals have come since it was last synced. */
  int refusals() {
    return refusals;
  }

  /** Whether it has been synced, and has not been refused since. */
  boolean hasWorked() {
    return everSynced && state != CacheState.DENIED;
  }

  /**
   * Whether a read has reason to wait. Waiting mends neither bad credentials nor a bad selector.
   */
  boolean isPending() {
    return state == CacheState.SYNCING
        || (state == CacheState.STALLED && failureCode != 401 && failureCode != 400);
  }

  boolean hasReached(long resourceVersion) {
    return reached >= resourceVersion;
  }

  private void unlessStopped(Runnable change) {
    synchronized (kind) {
      if (!stopped) {
        change.run();
      }
    }
  }

  private void moveTo(CacheState next, String why, Instant asOf) {
    state = next;
    reason = why;
    kind.watchChangedLocked(asOf);
  }

  private Instant now() {
    return context.scheduler().wallClock();
  }

  private void warnOnce(String verb, StreamFailure failure, String why) {
    if (!warned && !failure.isRoutine() && (verb.equals("list") || failure.code() != 0)) {
      warned = true;
      log.warn("The cache {}; it will retry", why);
    }
  }

  /** Each object is frozen first, and only then is the lock taken. */
  private final class Reports implements WatchListener {
    private Set<CachedObject> notYetListed = ObjectIndex.newObjectSet();

    /** The user's code can fail for a passing reason, such as a lookup in an outage. */
    private final Backoff reprocessPauses =
        new Backoff(context.scheduler(), Duration.ofMillis(250), Duration.ofMinutes(1));

    private boolean reprocessDue;

    private Optional<CachedObject> putLocked(CachedObject object) {
      if (object.hasFailed()) {
        context.unreadable().check(object);
        reprocessLaterLocked();
      }
      return kind.storeLocked().put(object);
    }

    private void reprocessLaterLocked() {
      if (!reprocessDue) {
        reprocessDue = true;
        reprocessing =
            context
                .scheduler()
                .schedule(reprocessPauses.nextNanos(), () -> watch.execute(this::reprocess));
      }
    }

    /**
     * It runs in order with this watch's events, so none of these objects changes meanwhile. After
     * a refusal they may be another watch's.
     */
    private void reprocess() {
      reprocessDue = false;
      if (state == CacheState.DENIED) {
        return;
      }
      List<CachedObject> failed =
          kind.readLastKnown(null, objects -> objects.withKey(IndexKey.FAILED)).stream()
              .filter(object -> object.gvk().equals(mapping.gvk()))
              .filter(object -> namespace() == null || namespace().equals(object.namespace()))
              .toList();
      List<CachedObject> processed = context.freezer().process(failed, spec);
      if (processed.stream().noneMatch(CachedObject::hasFailed)) {
        reprocessPauses.reset();
      }
      unlessStopped(() -> processed.forEach(this::replaceLocked));
    }

    private void replaceLocked(CachedObject object) {
      if (putLocked(object)
          .filter(old -> !object.hasFailed() && notYetListed.remove(old))
          .isPresent()) {
        notYetListed.add(object);
      }
    }

    private CachedObject freeze(ServerObject object) {
      return context.freezer().freeze(List.of(object), mapping.gvk(), spec).get(0);
    }

    @Override
    public void listBegan() {
      unlessStopped(
          () -> {
            failureCode = 0;
            if (state == CacheState.DENIED) {
              moveTo(CacheState.SYNCING, LISTING, now());
            }
            notYetListed = ObjectIndex.newObjectSet();
            notYetListed.addAll(kind.storeLocked().objects().list(namespace()));
          });
    }

    @Override
    public void listed(List<ServerObject> objects) {
      List<CachedObject> frozen = context.freezer().freeze(objects, mapping.gvk(), spec);
      unlessStopped(
          () -> frozen.forEach(object -> putLocked(object).ifPresent(notYetListed::remove)));
    }

    @Override
    public void listEnded(String resourceVersion) {
      unlessStopped(
          () -> {
            kind.storeLocked().listEnded(namespace(), notYetListed);
            notYetListed = ObjectIndex.newObjectSet();
            reached = -1;
            reached(resourceVersion);
          });
    }

    @Override
    public void applied(ServerObject object) {
      CachedObject frozen = freeze(object);
      unlessStopped(() -> putLocked(frozen));
    }

    @Override
    public void deleted(ServerObject object) {
      CachedObject frozen = freeze(object);
      unlessStopped(
          () -> {
            kind.storeLocked().delete(frozen);
            kind.recheckRemovalLocked();
          });
    }

    @Override
    public void reached(String resourceVersion) {
      Long number = Longs.tryParse(resourceVersion);
      unlessStopped(
          () -> {
            reached = number == null ? reached : Math.max(reached, number);
            kind.notifyAll();
          });
    }

    @Override
    public void watching() {
      unlessStopped(
          () -> {
            refusals = 0;
            everSynced = true;
            if (warned) {
              warned = false;
              log.info("The cache is watching {} again", selection);
            }
            moveTo(CacheState.SYNCED, "", now());
          });
    }

    @Override
    public void down(String verb, StreamFailure failure, Instant lastContact) {
      String why =
          "cannot "
              + verb
              + " "
              + selection
              + ": "
              + (failure.code() == 401
                  ? "the server rejects the credentials (HTTP 401)"
                  : failure.describe());
      unlessStopped(
          () -> {
            if (failure.code() == 404) {
              context.internals().notServed(mapping.gvk().group());
            }
            // No answer is not a grant either, so an earlier refusal stands.
            if (state != CacheState.DENIED) {
              failureCode = failure.code();
              warnOnce(verb, failure, why);
              moveTo(CacheState.STALLED, why, lastContact);
            }
          });
    }

    @Override
    public void refused(String verb, StreamFailure failure) {
      unlessStopped(
          () -> {
            refusals++;
            awaitsRetry = true;
            kind.storeLocked().refused(namespace());
            moveTo(CacheState.DENIED, "may not " + verb + " " + selection + " (HTTP 403)", now());
            kind.scopesLocked().refused(ScopeWatch.this);
          });
    }
  }
}
