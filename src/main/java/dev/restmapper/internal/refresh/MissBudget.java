package dev.restmapper.internal.refresh;

import dev.restmapper.internal.concurrent.TokenBucket;
import java.time.Duration;

/**
 * The reload limit. A token pays for a read and for one document that proves a miss, which makes
 * two requests. It is set aside when a miss asks for a read, and comes back if that read has no
 * miss left to prove. Each further distinct miss in the same read takes a token of its own. Guarded
 * by the reloader's lock.
 */
final class MissBudget {
  private final TokenBucket bucket;
  private boolean nextReadHasToken;

  // Of the running read.
  private int tokensTaken;
  private int freeProofs;
  private int proofs;

  MissBudget(TokenBucket bucket) {
    this.bucket = bucket;
  }

  /** Returns whether a miss may have the next read. */
  boolean admit(long now) {
    nextReadHasToken = nextReadHasToken || bucket.tryTake(now);
    return nextReadHasToken;
  }

  /**
   * Notes that a read has begun.
   *
   * @param forStaleGroups whether it follows a reset or an invalidation, which need no token
   */
  void readBegan(boolean forStaleGroups) {
    tokensTaken = nextReadHasToken ? 1 : 0;
    freeProofs = forStaleGroups && !nextReadHasToken ? 1 : 0;
    proofs = 0;
    nextReadHasToken = false;
  }

  /** Returns whether the running read may prove one more distinct miss. */
  boolean payForProof(long now) {
    if (proofs == tokensTaken + freeProofs) {
      if (!bucket.tryTake(now)) {
        return false;
      }
      tokensTaken++;
    }
    proofs++;
    return true;
  }

  /**
   * Gives back every token that has not gone on a fruitless proof. The misses that still wait are
   * then admitted anew.
   */
  void readEnded(long fruitfulProofs, long now) {
    long spent = Math.max(0, proofs - fruitfulProofs - freeProofs);
    for (long left = tokensTaken - spent + (nextReadHasToken ? 1 : 0); left > 0; left--) {
      bucket.refund(now);
    }
    nextReadHasToken = false;
  }

  Duration timeUntilToken(long now) {
    return Duration.ofNanos(bucket.nanosUntilToken(now));
  }
}
