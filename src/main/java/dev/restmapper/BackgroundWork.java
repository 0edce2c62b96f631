package dev.restmapper;

import dev.restmapper.internal.concurrent.CloseCheck;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.DeletedCrds;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.refresh.MapperState;
import dev.restmapper.internal.refresh.PendingLookup;
import dev.restmapper.internal.refresh.Reloader;
import dev.restmapper.internal.watch.CrdWatch;
import dev.restmapper.internal.wire.StreamTransport;
import dev.restmapper.internal.wire.Transport;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Starts what a mapper does unasked, which is its first load and its CRD watch, and ends it all.
 */
final class BackgroundWork {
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
    // A mapper that does not poll keeps no timer, so that it can be collected without a close.
    reloader.afterEachRead(
        () -> {
          if (transport.isClosed()) {
            clientClosed();
          } else if (polls) {
            startCheckingClient();
          }
        });
  }

  /** Reads until one read has worked. */
  void load() {
    if (!reloader.state().loaded() && loading.compareAndSet(false, true)) {
      reloader.add(
          new PendingLookup(
              PendingLookup.Role.WAIT,
              ReadScope.ALL,
              "",
              catalog -> Optional.of(reloader.state()).filter(MapperState::loaded),
              Scheduler.nanos(ChronoUnit.FOREVER.getDuration())));
    }
  }

  void watchCrds(StreamTransport streams, DeletedCrds deletedCrds) {
    CrdWatch.Listener hints =
        new CrdWatch.Listener() {
          @Override
          public void written(String group, String plural) {
            deletedCrds.written(group, plural);
            reloader.watchSaw(group, plural, true);
          }

          @Override
          public void deleted(String group, String plural) {
            deletedCrds.deleted(group, plural);
            reloader.watchSaw(group, plural, false);
          }

          @Override
          public void resumed() {
            reloader.watchResumed();
          }

          @Override
          public void connected(boolean active) {
            reloader.watchConnected(active);
          }
        };
    CrdWatch started = new CrdWatch(streams, scheduler, hints);
    watch = started;
    started.start();
    startCheckingClient();
  }

  WatchState watchState() {
    CrdWatch current = watch;
    return current == null ? WatchState.OFF : WatchState.valueOf(current.state().name());
  }

  private void startCheckingClient() {
    if (checkingClient.compareAndSet(false, true)) {
      CloseCheck.whenClosed(transport::isClosed, scheduler, this::clientClosed);
    }
  }

  private void clientClosed() {
    stop(new KubernetesClientException("the client is closed"), false);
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
