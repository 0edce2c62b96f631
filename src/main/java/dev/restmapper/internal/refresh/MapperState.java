package dev.restmapper.internal.refresh;

import static com.google.common.base.Preconditions.checkState;

import dev.restmapper.internal.discovery.ReadResult;
import dev.restmapper.mapping.DiscoverySnapshot;
import java.util.Optional;

/**
 * What lookups can see of the reloader without its lock. Its snapshot is the only one: hits,
 * listeners and {@code current()} all have this one, and it is empty until a read has worked.
 *
 * @param loaded whether any read has worked
 * @param everComplete whether any read's catalog has been proven complete
 * @param closed whether the mapper has been closed
 */
public record MapperState(
    ReadResult last, StaleGroups stale, boolean loaded, boolean everComplete, boolean closed) {
  static final MapperState INITIAL =
      new MapperState(ReadResult.NONE, StaleGroups.all(1), false, false, false);

  public DiscoverySnapshot snapshot() {
    return last.catalog().snapshot();
  }

  /** The snapshot, unless there is none yet or it comes from a server that was still starting. */
  public Optional<DiscoverySnapshot> usableAsAWhole() {
    return loaded && (everComplete || !last.completeness().isStarting())
        ? Optional.of(snapshot())
        : Optional.empty();
  }

  /** Returns this, unless the mapper is closed. */
  public MapperState checkOpen() {
    checkState(!closed, "The mapper is closed");
    return this;
  }

  MapperState with(StaleGroups others) {
    return new MapperState(last, others, loaded, everComplete, closed);
  }

  MapperState after(ReadResult result, StaleGroups stillStale) {
    Throwable error = result.error();
    if (!loaded && error != null) {
      return new MapperState(last.failed(error), stillStale, false, false, closed);
    }
    boolean complete = result.completeness().whyNot() == null;
    return new MapperState(result, stillStale, true, everComplete || complete, closed);
  }
}
