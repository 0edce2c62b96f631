package dev.restmapper.internal.refresh;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.internal.discovery.DiscoverySource;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.watch.CrdWatch;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Wires together everything that asks for reads, and ends it all. */
public final class Freshness {
  private static final long CLIENT_CHECK_NANOS = SECONDS.toNanos(1);

  private final DiscoverySource source;
  private final Scheduler scheduler;
  private final Reloader reloader;
  private final Rechecks rechecks;
  private final PendingKinds pendingKinds;
  private final AtomicBoolean checkingClient = new AtomicBoolean();
  private final AtomicBoolean loading = new AtomicBoolean();
  private volatile @Nullable CrdWatch watch;
  private volatile boolean stopped;

  public Freshness(
      DiscoverySource source, Scheduler scheduler, TokenBucket bucket, long pollNanos) {
    this.source = source;
    this.scheduler = scheduler;
    reloader = new Reloader(source, scheduler, bucket);
    rechecks = new Rechecks(reloader, scheduler);
    pendingKinds = new PendingKinds(reloader, scheduler);
    reloader.afterEachRead(pendingKinds::check);
    reloader.afterEachRead(this::stopIfClientClosed);
    if (pollNanos > 0) {
      reloader.afterEachRead(new Poller(reloader, scheduler, pollNanos)::start);
      reloader.afterEachRead(this::startCheckingClient);
    }
  }

  public Reloader reloader() {
    return reloader;
  }

  public void watchCrds(KubernetesClient client) {
    CrdWatch started = new CrdWatch(client, scheduler, group -> rechecks.hint(Cause.WATCH, group));
    watch = started;
    started.start();
    startCheckingClient();
  }

  public CrdWatch.State watchState() {
    CrdWatch current = watch;
    return current == null ? CrdWatch.State.OFF : current.state();
  }

  public void reset() {
    reloader.markStale(Staleness.ALL);
  }

  public void invalidate(String group) {
    reloader.markStale(new Staleness(false, Set.of(group)));
    rechecks.hint(Cause.INVALIDATE, group);
  }

  /** See {@link PendingKinds#await}. */
  public CompletableFuture<RestMapping> await(
      ReadScope scope,
      Function<DiscoverySnapshot, Optional<RestMapping>> find,
      Function<Verdict, RestMapping> lastLookup,
      Duration timeout) {
    return pendingKinds.await(scope, find, lastLookup, Scheduler.nanos(timeout));
  }

  /** Reads in the background until one read has worked. */
  public void ensureLoaded() {
    if (!reloader.view().loaded() && loading.compareAndSet(false, true)) {
      Futures.after(reloader.ask(Query.WHOLE, null), this::loadAgain);
    }
  }

  private void loadAgain() {
    if (!reloader.view().loaded() && !stopped) {
      Futures.after(reloader.requestWhole(Cause.LOAD), this::loadAgain);
    }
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
    if (source.isClosed() && !stopped) {
      var reason = new KubernetesClientException("the client is closed");
      stop(
          reason,
          false,
          () ->
              new DiscoveryUnavailableException(
                  "Cannot read API discovery: " + reason.getMessage(), reason));
    }
  }

  public void close() {
    Supplier<RuntimeException> closed = () -> new IllegalStateException("The mapper is closed");
    stop(closed.get(), true, closed);
  }

  private void stop(Throwable reason, boolean close, Supplier<RuntimeException> errorForWaits) {
    stopped = true;
    reloader.stop(reason, close);
    CrdWatch current = watch;
    if (current != null) {
      current.stop();
    }
    pendingKinds.stop(errorForWaits);
    scheduler.shutdown();
    source.cancel();
  }
}
