package dev.restmapper.internal.discovery;

import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one read.
 *
 * @param catalog the best that is known, whether or not the read worked
 * @param error why the read failed; null after a good read
 * @param complete whether the catalog is known to leave out no group
 * @param unproven why each document that was to prove a miss did not
 */
public record Reading(
    Catalog catalog,
    @Nullable Throwable error,
    boolean complete,
    Map<GroupVersion, Throwable> unproven,
    Unfinished unfinished,
    Pace pace) {

  /** Before the first read. */
  public static final Reading NONE =
      new Reading(
          Catalog.EMPTY, null, false, Map.of(), Unfinished.NOTHING, new Pace(0, true, true));

  /**
   * What a later read has to decide.
   *
   * @param doubted the groups with a mapping that is missing, and not yet proven absent
   * @param askAgainNanos how soon to read the doubted groups: 0 as soon as back-off allows, and
   *     {@link Long#MAX_VALUE} if there is nothing to ask
   * @param secondLook those of them that get another look within 1.5 s
   * @param late the groups whose documents have not come in time
   * @param lateReplies the replies that the read left behind; another read collects each
   */
  public record Unfinished(
      Set<String> doubted,
      long askAgainNanos,
      Set<String> secondLook,
      Set<String> late,
      List<CompletableFuture<?>> lateReplies) {
    static final Unfinished NOTHING =
        new Unfinished(Set.of(), Long.MAX_VALUE, Set.of(), Set.of(), List.of());
  }

  /**
   * What decides how often this server is read.
   *
   * @param legacyRequests what a read of everything costs on a legacy server; otherwise 0
   * @param trailsWrites whether discovery can lag behind a write, so that a hint needs re-checks
   * @param limitsMisses whether the reload limit applies
   */
  public record Pace(int legacyRequests, boolean trailsWrites, boolean limitsMisses) {}

  /** How long the server asked us to stay away. */
  public Duration retryAfter() {
    return ReadFailure.retryAfterOf(error);
  }

  /** This reading, after a read that gave nothing. */
  public Reading failed(Throwable cause) {
    return new Reading(catalog, cause, false, Map.of(), Unfinished.NOTHING, pace);
  }
}
