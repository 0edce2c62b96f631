package dev.restmapper.internal.discovery;

import dev.restmapper.mapping.DiscoverySnapshot;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Where readings come from. Calls to {@link #read} never overlap. */
public interface DiscoverySource {
  /**
   * Reads discovery, blocking. A failure is a reading with an error.
   *
   * @param suffices whether a snapshot serves the callers without any of them relying on what it
   *     lacks; null if they are known to rely on that
   */
  Reading read(ReadScope scope, @Nullable Predicate<DiscoverySnapshot> suffices);

  /** Whether the client underneath has been closed. */
  boolean isClosed();

  /** Drops the requests in flight. */
  void cancel();
}
