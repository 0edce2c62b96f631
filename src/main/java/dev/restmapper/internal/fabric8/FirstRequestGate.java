package dev.restmapper.internal.fabric8;

import dev.restmapper.internal.concurrent.Futures;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Makes requests wait until the first one has its reply, where they have to. Over {@code http://}
 * the JDK's client offers an upgrade to HTTP/2 with its first request, and a second request that is
 * sent meanwhile can stall until its timeout.
 */
final class FirstRequestGate {
  private final AtomicReference<@Nullable CompletableFuture<?>> firstReply =
      new AtomicReference<>();

  FirstRequestGate(KubernetesClient client) {
    boolean affected =
        client.getMasterUrl().getProtocol().equals("http")
            && DerivedClients.uses(client, "jdkhttp");
    if (!affected) {
      firstReply.set(CompletableFuture.completedFuture(null));
    }
  }

  /** Runs {@code send} on {@code executor}, now or once the first request has ended. */
  void pass(CompletableFuture<?> reply, Executor executor, Runnable send) {
    CompletableFuture<?> first = firstReply.compareAndExchange(null, reply);
    if (first == null) {
      executor.execute(send);
    } else {
      Futures.after(first, () -> executor.execute(send));
    }
  }
}
