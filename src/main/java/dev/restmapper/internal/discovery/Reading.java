package dev.restmapper.internal.discovery;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one read.
 *
 * @param catalog the best that is known, whether or not the read worked
 * @param error why misses cannot be answered; null after a good read
 * @param retryAfter how long the server asked us to stay away
 * @param late by group, the requests that the read left behind
 * @param workNanos the processor time that the read took, roughly
 * @param legacyRequests what a read of everything costs on a legacy server; otherwise 0
 * @param scripted whether the server is fabric8's mock in expectation mode
 */
public record Reading(
    Catalog catalog,
    Trust trust,
    @Nullable Throwable error,
    Duration retryAfter,
    Map<String, CompletableFuture<?>> late,
    long workNanos,
    int legacyRequests,
    boolean scripted) {

  /** Before the first read. */
  public static final Reading NONE =
      new Reading(Catalog.EMPTY, Trust.UNPROVEN, null, Duration.ZERO, Map.of(), 0, 0, false);

  /** Whether what the catalog lacks is absent. What it has is always true. */
  public enum Trust {
    PROVEN,
    /** The server has not been asked whether it is ready. */
    UNPROVEN,
    /** The server is not ready, or did not say. Another read is due. */
    DOUBTED,
    /** As DOUBTED, but {@code /readyz} may just be closed to us: first lookups wait it out. */
    AWAITING_SECOND_READ;

    public boolean isInDoubt() {
      return this == DOUBTED || this == AWAITING_SECOND_READ;
    }
  }

  /** This reading, after a read that gave nothing. */
  public Reading failed(Throwable cause, Duration stayAway) {
    return new Reading(
        catalog, Trust.UNPROVEN, cause, stayAway, Map.of(), 0, legacyRequests, scripted);
  }
}
