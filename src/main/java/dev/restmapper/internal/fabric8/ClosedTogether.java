package dev.restmapper.internal.fabric8;

import static java.util.Objects.requireNonNullElse;

import dev.restmapper.internal.concurrent.Futures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Closes things when a client closes, without keeping them alive until then. A callback on the
 * client's future can never be removed, so each client gets one, which holds its things weakly.
 */
public final class ClosedTogether {
  private static final Logger log = LoggerFactory.getLogger(ClosedTogether.class);
  private static final Map<CompletableFuture<?>, Set<AutoCloseable>> BY_CLIENT =
      Collections.synchronizedMap(new WeakHashMap<>());

  private ClosedTogether() {}

  /** Closes {@code thing} when {@code clientClosed} completes, if it is still in use by then. */
  public static void add(CompletableFuture<?> clientClosed, AutoCloseable thing) {
    Set<AutoCloseable> fresh =
        Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    Set<AutoCloseable> earlier = BY_CLIENT.putIfAbsent(clientClosed, fresh);
    requireNonNullElse(earlier, fresh).add(thing);
    if (earlier == null) {
      Futures.after(clientClosed, () -> new ArrayList<>(fresh).forEach(ClosedTogether::close));
    } else if (clientClosed.isDone()) {
      close(thing);
    }
  }

  private static void close(AutoCloseable thing) {
    try {
      thing.close();
    } catch (Exception e) {
      log.warn("Cannot close {} with its client", thing.getClass().getName(), e);
    }
  }
}
