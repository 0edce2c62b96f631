package dev.restmapper.internal.discovery;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Where discovery is read from. */
public interface DiscoverySource {
  /**
   * Starts a read, and returns at once. Reads never overlap. A failure is a result with an error.
   *
   * @param proofFor is shown what the read has found, and says what is still to be proven absent
   */
  CompletableFuture<ReadResult> read(ReadScope scope, Function<Catalog, ProofRequest> proofFor);

  /** Drops the requests in flight. */
  void cancel();
}
