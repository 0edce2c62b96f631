package dev.restmapper.internal.concurrent;

import com.google.common.math.LongMath;

/** A token bucket with refunds and debts. Not thread-safe. */
public final class TokenBucket {
  private final int burst;
  private final long refillNanos;
  private int tokens;

  /** Since when the next token has been accruing. */
  private long since;

  public TokenBucket(int burst, long refillNanos) {
    this.burst = burst;
    this.refillNanos = refillNanos;
    tokens = burst;
  }

  public boolean tryTake(long now) {
    boolean available = nanosUntilToken(now) == 0;
    if (available) {
      tokens--;
    }
    return available;
  }

  /** Takes a token even if it has yet to be earned. */
  public void take(long now) {
    refill(now);
    tokens--;
  }

  public void refund(long now) {
    refill(now);
    tokens = Math.min(burst - 1, tokens) + 1;
  }

  public long nanosUntilToken(long now) {
    refill(now);
    return tokens > 0 ? 0 : LongMath.saturatedMultiply(1L - tokens, refillNanos) - (now - since);
  }

  private void refill(long now) {
    if (tokens < burst && now - since < refillNanos) {
      return;
    }
    long earned = tokens == burst ? 0 : (now - since) / refillNanos;
    if (earned >= (long) burst - tokens) {
      tokens = burst;
      since = now;
    } else {
      tokens += (int) earned;
      since += earned * refillNanos;
    }
  }
}
