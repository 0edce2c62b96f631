package dev.restmapper.josdk;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.Registration;
import dev.restmapper.internal.concurrent.CloseCheck;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.ThreadScheduler;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One optional kind, as an event source follows it. An empty version stands for any.
 *
 * <p>A lookup that misses reads discovery, which every reconcile cannot afford. So the absence is
 * proven by one lookup, and from then on the mapper is told to expect the kind, and its last read
 * is believed for as long as that proves the absence too.
 *
 * <p>The mapper reports changes, but neither the end of an outage nor a grant of rights is one. A
 * timer covers those.
 */
final class FollowedKind {
  private static final Logger log = LoggerFactory.getLogger(FollowedKind.class);
  private static final long TICK_NANOS = SECONDS.toNanos(5);

  private final KubernetesClient client;
  private final DynamicRestMapper mapper;
  private final MapperInternals internals;
  private final GroupVersionKind gvk;

  /** It keeps nothing, and only joins callers to the lookup that is under way. */
  private final LoadingCache<GroupVersionKind, Presence> lookups =
      CacheBuilder.newBuilder().maximumSize(0).build(CacheLoader.from(this::lookUp));

  private volatile boolean absenceProven;
  private volatile Runnable queueCatchUp = () -> {};

  @GuardedBy("this")
  private List<Registration> running = List.of();

  FollowedKind(KubernetesClient client, DynamicRestMapper mapper, GroupVersionKind gvk) {
    this.client = client;
    this.mapper = mapper;
    internals = MapperInternals.of(mapper);
    this.gvk = gvk;
  }

  GroupVersionKind gvk() {
    return gvk;
  }

  /** The same kind, in whichever version the server prefers. */
  FollowedKind inAnyVersion() {
    return gvk.version().isEmpty()
        ? this
        : new FollowedKind(client, mapper, new GroupVersionKind(gvk.group(), "", gvk.kind()));
  }

  /** It may wait for a read. */
  Presence find() {
    return SharedCalls.get(lookups, gvk);
  }

  /** The last read's answer. It never waits. */
  Presence current() {
    return internals.current(gvk.groupKind(), gvk.version(), false);
  }

  private Presence lookUp() {
    if (absenceProven && current() instanceof Presence.Absent absent) {
      return absent;
    }
    Presence presence = internals.prove(gvk);
    absenceProven = presence instanceof Presence.Absent;
    return presence;
  }

  boolean isDeletionConfirmed(RestMapping removed, boolean hasLiveWatch) {
    return internals.isDeletionConfirmed(removed, hasLiveWatch);
  }

  /**
   * Starts to follow the kind, unless that has been done. The tasks run one at a time, may block,
   * and may throw in an outage.
   *
   * @param onTick runs every 5 s
   * @param catchUp runs after that, and after each change in discovery
   */
  synchronized void start(Runnable onTick, Runnable catchUp) {
    if (running.isEmpty()) {
      Scheduler scheduler = new ThreadScheduler("restmapper-josdk");
      InterruptibleTasks inOrder = new InterruptibleTasks(scheduler::callBack);
      queueCatchUp = () -> inOrder.execute(() -> attempt(catchUp));
      running =
          List.of(
              internals.expect(gvk)::run,
              mapper.subscribe(change -> catchUpSoon()),
              scheduler::shutdown,
              inOrder::stop);
      tickLater(scheduler, inOrder, List.of(onTick, catchUp));
      // A reconcile that outlasts its operator starts the source again, and nobody stops it.
      CloseCheck.whenClosed(client.getHttpClient()::isClosed, scheduler, this::stop);
    }
  }

  /** It never waits. */
  void catchUpSoon() {
    queueCatchUp.run();
  }

  private void tickLater(Scheduler scheduler, Executor inOrder, List<Runnable> tasks) {
    Runnable tick =
        () -> {
          tasks.forEach(this::attempt);
          tickLater(scheduler, inOrder, tasks);
        };
    scheduler.schedule(TICK_NANOS, () -> inOrder.execute(tick));
  }

  private void attempt(Runnable task) {
    try {
      task.run();
    } catch (KubernetesClientException | IllegalStateException outageOrClosed) {
      log.debug("Cannot follow {} for now", gvk, outageOrClosed);
    } catch (RuntimeException e) {
      log.warn("Cannot follow {}; it will be tried again", gvk, e);
    }
  }

  /** Ends the following, and interrupts a task that is under way. */
  synchronized void stop() {
    running.forEach(Registration::close);
    running = List.of();
  }
}
