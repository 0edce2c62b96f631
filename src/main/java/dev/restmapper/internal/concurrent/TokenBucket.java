package dev.restmapper.internal.concurrent;

/** A token bucket with refunds. Not thread-safe. */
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
    refill(now);
    if (tokens == 0) {
      return false;
    }
    tokens--;
    return true;
  }

  public void refund(long now) {
    refill(now);
    tokens = Math.min(burst - 1, tokens) + 1;
  }

  public long nanosUntilToken(long now) {
    refill(now);
    return tokens > 0 ? 0 : refillNanos - (now - since);
  }

  private void refill(long now) {
    if (tokens < burst && now - since < refillNanos) {
      return;
    }
    long earned = tokens == burst ? 0 : (now - since) / refillNanos;
    if (earned >= burst - tokens) {
      tokens = burst;
      since = now;
    } else {
      tokens += (int) earned;
      since += earned * refillNanos;
    }
  }
}
