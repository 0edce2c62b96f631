package dev.restmapper.cache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.restmapper.internal.concurrent.Scheduler;
import java.util.concurrent.atomic.AtomicInteger;

/** A kind, and whether it is in use. It takes no lock, and a use seldom writes to it. */
final class KindUse {
  /** Releases that come afterwards leave it negative. */
  private static final int ENDED = Integer.MIN_VALUE / 2;

  /** Threads that all wrote the time of each read would slow each other down. */
  private static final long PRECISION_NANOS = MILLISECONDS.toNanos(10);

  final KindCache cache;

  /** Whether eager mode has started it. */
  volatile boolean eager;

  /** The handlers, and the calls that wait for the kind. */
  private final AtomicInteger holders = new AtomicInteger();

  private final Scheduler clock;
  private volatile long lastUsed;

  KindUse(KindCache cache, Scheduler clock) {
    this.cache = cache;
    this.clock = clock;
    lastUsed = clock.nanoTime();
  }

  void touch() {
    long now = clock.nanoTime();
    if (now - lastUsed > PRECISION_NANOS) {
      lastUsed = now;
    }
  }

  /** Keeps the kind from counting as idle until a release. It returns false if it has ended. */
  boolean hold() {
    return holders.incrementAndGet() > 0;
  }

  void release() {
    touch();
    holders.decrementAndGet();
  }

  long idleNanos() {
    return clock.nanoTime() - lastUsed;
  }

  boolean endUnlessHeld() {
    return holders.compareAndSet(0, ENDED);
  }

  void end() {
    holders.set(ENDED);
  }
}
