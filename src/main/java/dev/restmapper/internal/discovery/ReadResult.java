package dev.restmapper.internal.discovery;

import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.RestMapping;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one read.
 *
 * @param catalog the best that is known, whether or not the read worked
 * @param error why the read failed; null after a good read
 * @param unproven why each document that was to prove a miss did not
 * @param notComing the written mappings that their CRDs will not serve, each with the server's
 *     reason, which is empty if the CRD is gone
 */
public record ReadResult(
    Catalog catalog,
    @Nullable Throwable error,
    Completeness completeness,
    Map<GroupVersion, Throwable> unproven,
    Map<RestMapping, String> notComing,
    Doubts doubts,
    Pace pace) {

  /** Before the first read. */
  public static final ReadResult NONE =
      of(Catalog.EMPTY, null, Completeness.UNCHECKED, new Pace(0, true, true));

  /**
   * What later reads have to decide.
   *
   * @param groups the groups to read again
   * @param leaving the denied mappings whose outcome is so near that callers wait for it
   * @param nanosUntilDeadline when a read would next change something; MAX_VALUE for no such time
   */
  public record Doubts(Set<String> groups, Set<RestMapping> leaving, long nanosUntilDeadline) {}

  /**
   * What decides how often this server is read.
   *
   * @param legacyRequests what a read of everything costs on a legacy server; otherwise 0
   * @param trailsWrites whether discovery can lag behind a write, so that a hint needs re-checks
   * @param limitsMisses whether the reload limit applies
   */
  public record Pace(int legacyRequests, boolean trailsWrites, boolean limitsMisses) {}

  /** A result that leaves nothing for later reads to decide. */
  static ReadResult of(
      Catalog catalog, @Nullable Throwable error, Completeness completeness, Pace pace) {
    Doubts none = new Doubts(Set.of(), Set.of(), Long.MAX_VALUE);
    return new ReadResult(catalog, error, completeness, Map.of(), Map.of(), none, pace);
  }

  /** This result, after a read that gave nothing. */
  public ReadResult failed(Throwable cause) {
    return of(catalog, cause, Completeness.UNCHECKED, pace);
  }

  /**
   * Says why a miss is not known to be an absence, or returns null if it is one.
   *
   * @param documentWasRead whether this read asked for the document that the scope names
   */
  public @Nullable Throwable whyMissIsUnproven(ReadScope scope, boolean documentWasRead) {
    Throwable failure = error != null ? error : unproven.get(scope.proof());
    boolean documentIsEnough =
        documentWasRead && scope.isExact() && completeness.state() == Completeness.State.REFUSED;
    return failure != null || documentIsEnough ? failure : completeness.whyNot();
  }
}
