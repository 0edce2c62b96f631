package dev.restmapper.internal.watch;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import dev.restmapper.mapping.GroupVersionResource;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the metadata of CRDs, and turns their changes into hints. */
public final class CrdWatch {
  public enum State {
    OFF,
    STARTING,
    ACTIVE,
    FORBIDDEN,
    RETRYING
  }

  /** Hears what the watch sees, on threads that it must not block. */
  public interface Listener {
    void written(String group, String plural);

    void deleted(String group, String plural);

    /** The watch has started, or is back after an outage, so anything may have changed. */
    void resumed();

    /** The watch has become active, or has stopped being so. */
    void connected(boolean active);
  }

  private static final Logger log = LoggerFactory.getLogger(CrdWatch.class);
  private static final Selection CRDS =
      new Selection(
          new GroupVersionResource("apiextensions.k8s.io", "v1", "customresourcedefinitions"),
          null,
          "",
          "",
          true);

  private final StreamTransport transport;
  private final Scheduler scheduler;
  private final Listener listener;
  private final ListWatch watch;
  private volatile State state = State.STARTING;

  @GuardedBy("this")
  private @Nullable State warnedOf;

  public CrdWatch(StreamTransport transport, Scheduler scheduler, Listener listener) {
    this.transport = transport;
    this.scheduler = scheduler;
    this.listener = listener;
    Backoff backoff = new Backoff(scheduler, Duration.ofMillis(500), Duration.ofSeconds(8));
    watch = new ListWatch(transport, scheduler, scheduler, CRDS, backoff, new Changes());
  }

  public State state() {
    return state;
  }

  public void start() {
    watch.start();
  }

  public synchronized void stop() {
    state = State.OFF;
    watch.stop();
  }

  /** Returns false if the watch or its client is closed, which is no news for the log. */
  private boolean moveToLocked(State next) {
    if (state == State.OFF || transport.isClosed()) {
      return false;
    }
    if ((state == State.ACTIVE) != (next == State.ACTIVE)) {
      listener.connected(next == State.ACTIVE);
    }
    state = next;
    return true;
  }

  private synchronized void becomeActive() {
    if (moveToLocked(State.ACTIVE) && warnedOf != null) {
      warnedOf = null;
      log.info("The CRD watch is active");
    }
  }

  private synchronized void becomeRetrying(StreamFailure failure) {
    if (moveToLocked(State.RETRYING) && warnedOf == null) {
      warnedOf = State.RETRYING;
      log.warn("The CRD watch is down and will retry: {}", failure.describe());
    }
  }

  private synchronized void becomeForbidden(String verb) {
    if (moveToLocked(State.FORBIDDEN) && warnedOf != State.FORBIDDEN) {
      warnedOf = State.FORBIDDEN;
      log.warn(
          "The CRD watch may not {} CRDs, so changes are seen only by the poll. It starts by itself once a ClusterRole grants "
              + "apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]",
          verb);
    }
  }

  /** Keeps only each CRD's version. Even its metadata can hold a whole schema, in an annotation. */
  private final class Changes implements WatchListener {
    private final Map<String, String> versions = new HashMap<>();

    /** A grant often comes just after the start, and otherwise seldom or never. */
    private final Backoff refusals =
        new Backoff(scheduler, Duration.ofSeconds(1), Duration.ofMinutes(1));

    private Set<String> notYetListed = new HashSet<>();

    /** The first list gives no hints, because the one for the start of the watch covers it. */
    private boolean listedOnce;

    @Override
    public void listBegan() {
      notYetListed = new HashSet<>(versions.keySet());
    }

    @Override
    public void listed(List<ServerObject> crds) {
      for (ServerObject crd : crds) {
        notYetListed.remove(crd.name());
        applied(crd);
      }
    }

    @Override
    public void listEnded(String resourceVersion) {
      notYetListed.forEach(this::remove);
      notYetListed = new HashSet<>();
      listedOnce = true;
    }

    @Override
    public void applied(ServerObject crd) {
      // Not the generation: becoming Established does not change that.
      String before = versions.put(crd.name(), crd.resourceVersion());
      if (!crd.resourceVersion().equals(before) || crd.resourceVersion().isEmpty()) {
        hint(crd.name(), listener::written);
      }
    }

    @Override
    public void deleted(ServerObject crd) {
      remove(crd.name());
    }

    private void remove(String name) {
      versions.remove(name);
      hint(name, listener::deleted);
    }

    /** A CRD's name is {@code plural.group}. */
    private void hint(String name, BiConsumer<String, String> groupAndPlural) {
      int dot = name.indexOf('.');
      if (listedOnce && dot > 0) {
        groupAndPlural.accept(name.substring(dot + 1), name.substring(0, dot));
      }
    }

    @Override
    public void watching() {
      refusals.reset();
      listener.resumed();
      becomeActive();
    }

    @Override
    public void down(String verb, StreamFailure failure, Instant lastContact) {
      becomeRetrying(failure);
    }

    @Override
    public void refused(String verb, StreamFailure failure) {
      becomeForbidden(verb);
      scheduler.schedule(refusals.nextNanos(), watch::tryAgain);
    }
  }
}
