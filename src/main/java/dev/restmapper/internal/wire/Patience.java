package dev.restmapper.internal.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.EvictingQueue;
import java.util.Queue;

/**
 * Says how long a request may take before it counts as held. That grows with the times of replies,
 * so a server that is merely slow, or has a large root, gets no extra requests. Thread-safe.
 */
final class Patience {
  private static final long LEAST_NANOS = MILLISECONDS.toNanos(150);
  private static final String ROOT = "/apis";

  // Each keeps the last two times. Only the shorter is used, because the other reply may have come
  // from the server that holds requests.
  private final Queue<Long> anyReplies = EvictingQueue.create(2);
  private final Queue<Long> wholeRoots = EvictingQueue.create(2);

  synchronized void replyTook(String path, Reply reply, long nanos) {
    anyReplies.add(nanos);
    if (path.equals(ROOT) && reply.code == 200) {
      wholeRoots.add(nanos);
    }
  }

  synchronized long nanosFor(String path) {
    long usual = Math.max(quickest(anyReplies), path.equals(ROOT) ? quickest(wholeRoots) : 0);
    return LEAST_NANOS + 2 * usual;
  }

  private static long quickest(Queue<Long> nanos) {
    return nanos.stream().min(Long::compare).orElse(0L);
  }
}
