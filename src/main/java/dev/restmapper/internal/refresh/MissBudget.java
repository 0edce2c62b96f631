package dev.restmapper.internal.refresh;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.concurrent.BoundedMap;
import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.internal.wire.GroupVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The reload limit. A token pays for a read and for one document that proves a miss, which makes
 * two requests, and all the misses in that document share it. It is reserved when a miss asks for a
 * read, and comes back unless that document is asked for in vain.
 *
 * <p>A question that has just been answered is a repeat, and must not keep a first question from
 * its read. So there are two buckets of the same size. Every token comes out of one, and a repeat
 * needs that one to have it. A first question needs only the other, which repeats never touch, and
 * may leave the former in debt. The long-term rate is thus that of one bucket.
 */
final class MissBudget {
  private static final long REPEAT_NANOS = SECONDS.toNanos(10);

  /** A token that can be used from some time on. */
  private record Token(long due, List<TokenBucket> takenFrom) {}

  private final TokenBucket forAll;
  private final TokenBucket forFirstQuestions;
  private final Map<Object, Long> answeredAt = new BoundedMap<>(1024);
  private final Map<GroupVersion, Token> reserved = new HashMap<>();

  // Of the running read.
  private final Map<GroupVersion, Token> spent = new HashMap<>();
  private boolean hasFreeProof;

  MissBudget(int burst, long refillNanos) {
    forAll = new TokenBucket(burst, refillNanos);
    forFirstQuestions = new TokenBucket(burst, refillNanos);
  }

  /** Returns the time from which a miss may have a read, or NEVER if that is after {@code by}. */
  long reserve(PendingLookup miss, long now, long by) {
    Token held = reserved.get(miss.scope.proof());
    if (held != null && held.due() <= by) {
      return held.due();
    }
    long wait = nanosUntilToken(miss, now);
    if (wait > by - now) {
      return ReadSchedule.NEVER;
    }
    Token token =
        new Token(
            now + wait, isRepeat(miss, now) ? List.of(forAll) : List.of(forAll, forFirstQuestions));
    token.takenFrom().forEach(bucket -> bucket.take(now));
    refund(reserved.put(miss.scope.proof(), token), now);
    return token.due();
  }

  long nanosUntilToken(PendingLookup miss, long now) {
    return (isRepeat(miss, now) ? forAll : forFirstQuestions).nanosUntilToken(now);
  }

  private boolean isRepeat(PendingLookup miss, long now) {
    Long answered = answeredAt.get(miss.question);
    return answered != null && now - answered < REPEAT_NANOS;
  }

  /** Notes that a read has looked for a miss, and not found it. */
  void answered(PendingLookup miss, long now) {
    answeredAt.put(miss.question, now);
  }

  /** Notes that a read begins. One that follows a reset or an invalidation has one proof free. */
  void readBegan(boolean forStaleGroups) {
    hasFreeProof = forStaleGroups;
  }

  /** Returns whether the running read may ask for a miss's document. */
  boolean payForProof(PendingLookup miss, long now) {
    GroupVersion document = miss.scope.proof();
    if (spent.containsKey(document)) {
      return true;
    }
    if (hasFreeProof) {
      hasFreeProof = false;
      spent.put(document, new Token(now, List.of()));
    } else if (reserve(miss, now, now) != ReadSchedule.NEVER) {
      spent.put(document, requireNonNull(reserved.remove(document)));
    }
    return spent.containsKey(document);
  }

  /** The document that was to prove a miss has had the kind after all, so its token comes back. */
  void proofFoundIt(PendingLookup lookup, long now) {
    refund(spent.remove(lookup.scope.proof()), now);
  }

  /**
   * Settles the tokens that were reserved and not spent. That of a caller who has given up is lost,
   * or such callers could cause reads without limit.
   *
   * @param unneeded the documents whose tokens come back
   * @param queued the documents whose misses go on waiting for their turns
   */
  void readEnded(Set<GroupVersion> unneeded, Set<GroupVersion> queued, long now) {
    for (GroupVersion document : unneeded) {
      refund(queued.contains(document) ? null : reserved.get(document), now);
    }
    reserved.keySet().retainAll(queued);
    spent.clear();
  }

  private static void refund(@Nullable Token token, long now) {
    if (token != null) {
      token.takenFrom().forEach(bucket -> bucket.refund(now));
    }
  }
}
