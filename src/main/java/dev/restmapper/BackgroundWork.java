package dev.restmapper;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.DeletedCrds;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.fabric8.HttpStreams;
import dev.restmapper.internal.refresh.Reloader;
import dev.restmapper.internal.refresh.Waiter;
import dev.restmapper.internal.watch.CrdWatch;
import dev.restmapper.internal.wire.Transport;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Starts what a mapper does unasked, which is its first load and its CRD watch, and ends it all.
 */
final class BackgroundWork {
  private static final long CLIENT_CHECK_NANOS = SECONDS.toNanos(1);

  private final Reloader reloader;
  private final Scheduler scheduler;
  private final Transport transport;
  private final AtomicBoolean loading = new AtomicBoolean();
  private final AtomicBoolean checkingClient = new AtomicBoolean();
  private volatile @Nullable CrdWatch watch;

  BackgroundWork(Reloader reloader, Scheduler scheduler, Transport transport, boolean polls) {
    this.reloader = reloader;
    this.scheduler = scheduler;
    this.transport = transport;
    reloader.afterEachRead(this::stopIfClientClosed);
    if (polls) {
      reloader.afterEachRead(this::startCheckingClient);
    }
  }

  /** Reads until one read has worked. */
  void load() {
    if (!reloader.published().loaded() && loading.compareAndSet(false, true)) {
      reloader.add(
          new Waiter(
              Waiter.Role.WAIT,
              ReadScope.ALL,
              catalog -> reloader.published().loaded(),
              Scheduler.nanos(ChronoUnit.FOREVER.getDuration())));
    }
  }

  void watchCrds(KubernetesClient client, DeletedCrds deletedCrds) {
    CrdWatch.Listener hints =
        new CrdWatch.Listener() {
          @Override
          public void written(String group, String plural) {
            deletedCrds.written(group, plural);
            reloader.watchSaw(group);
          }

          @Override
          public void deleted(String group, String plural) {
            deletedCrds.deleted(group, plural);
            reloader.watchSaw(group);
          }

          @Override
          public void resumed() {
            reloader.watchSaw(null);
          }

          @Override
          public void connected(boolean active) {
            reloader.watchConnected(active);
          }
        };
    CrdWatch started = new CrdWatch(HttpStreams.forOneWatch(client, scheduler), scheduler, hints);
    watch = started;
    started.start();
    startCheckingClient();
  }

  WatchState watchState() {
    CrdWatch current = watch;
    return current == null ? WatchState.OFF : WatchState.valueOf(current.state().name());
  }

  /** fabric8's public API has no callback for a client being closed. */
  private void startCheckingClient() {
    if (checkingClient.compareAndSet(false, true)) {
      checkClient();
    }
  }

  private void checkClient() {
    stopIfClientClosed();
    scheduler.schedule(CLIENT_CHECK_NANOS, this::checkClient);
  }

  private void stopIfClientClosed() {
    if (transport.isClosed()) {
      stop(new KubernetesClientException("the client is closed"), false);
    }
  }

  void close() {
    stop(new IllegalStateException("The mapper is closed"), true);
  }

  private void stop(Throwable reason, boolean close) {
    CrdWatch current = watch;
    if (current != null) {
      current.stop();
    }
    reloader.stop(reason, close);
    scheduler.shutdown();
  }
}
