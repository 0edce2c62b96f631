package dev.restmapper.internal.watch;

import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport.Request;
import java.util.HashSet;
import java.util.Set;

/**
 * Where a list stands, and which page to ask for when one has failed.
 *
 * <p>A page that fails is repeated, because behind a rate limit a list that starts over would never
 * end. For the same reason a list whose token has expired is sent without pages, as in client-go.
 *
 * @param limit 0 for the whole list
 * @param token empty for the first page
 * @param attempt 1 for the first try of this page
 */
record PageCursor(long limit, String token, int attempt, Set<String> usedTokens) {
  private static final long PAGE_SIZE = 500;

  /** A token can be bad for good with no 410, as one is from before a restore. */
  private static final int MAX_ATTEMPTS = 10;

  static PageCursor first() {
    return new PageCursor(PAGE_SIZE, "", 1, new HashSet<>());
  }

  boolean isFirst() {
    return token.isEmpty();
  }

  Request request(Selection selection) {
    return selection.list(limit, token);
  }

  PageCursor next(String continueToken) {
    if (!usedTokens.add(continueToken)) {
      throw new ReadFailure("the server repeats a continue token, so the list would never end");
    }
    return new PageCursor(limit, continueToken, 1, usedTokens);
  }

  PageCursor after(StreamFailure failure) {
    if (failure.code() == 410 && !isFirst()) {
      return new PageCursor(0, "", 1, new HashSet<>());
    }
    return (failure.isOutage() || failure.code() == 429) && attempt < MAX_ATTEMPTS
        ? new PageCursor(limit, token, attempt + 1, usedTokens)
        : first();
  }
}
