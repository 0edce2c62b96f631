package dev.restmapper.internal.discovery;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.mapping.DiscoverySnapshot;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads discovery, and does not believe a server that is still starting.
 *
 * <p>Such a server answers 200 with most groups left out. What a read lists is always true, so a
 * hit needs no proof. Before a removal or a first "no", {@code /readyz} has to pass <i>and then</i>
 * discovery has to be read; in the other order the server could have become ready in between.
 */
public final class GuardedDiscovery implements DiscoverySource {

  private static final long READYZ_WAIT_NANOS = SECONDS.toNanos(2);

  private enum Readiness {
    NOT_ASKED,
    READY,
    NOT_READY,
    NOT_TOLD
  }

  private final Transport transport;
  private final Documents documents;
  private final DiscoveryReader reader;
  private final SecondOpinion secondOpinion;
  private Reading last = Reading.NONE;
  private boolean everProven;

  public GuardedDiscovery(
      Transport transport, KubernetesSerialization serialization, Ticker ticker) {
    this.transport = transport;
    secondOpinion = new SecondOpinion(ticker);
    documents = new Documents(transport, serialization, ticker);
    reader = new DiscoveryReader(documents, ticker);
  }

  @Override
  public Reading read(ReadScope scope, @Nullable Predicate<DiscoverySnapshot> suffices) {
    try {
      last = attempt(scope, suffices);
      everProven |= last.trust() == Reading.Trust.PROVEN;
    } catch (ReadFailure failure) {
      last = last.failed(failure, failure.retryAfter);
    }
    if (!last.trust().isInDoubt()) {
      secondOpinion.clear();
    }
    return last;
  }

  private Reading attempt(ReadScope asked, @Nullable Predicate<DiscoverySnapshot> suffices) {
    long start = documents.workClock();
    boolean proven = last.trust() == Reading.Trust.PROVEN;
    // An unproven read may have left out any group.
    ReadScope scope = proven ? asked : asked.plus(ReadScope.UNKNOWN_VERSIONS);
    Map<String, CompletableFuture<?>> late = new HashMap<>();
    Catalog before = last.catalog();

    Readiness readiness =
        !proven && asksFirst(suffices == null) ? askReadyz() : Readiness.NOT_ASKED;
    Catalog next = before.next(reader.read(scope, late));
    if (reader.isPlainMock()) {
      readiness = Readiness.READY;
    }
    if (readiness == Readiness.NOT_ASKED
        && (!before.missingFrom(next).isEmpty()
            || (!proven && (suffices == null || !suffices.test(next.snapshot()))))) {
      readiness = askReadyz();
      if (readiness == Readiness.READY) {
        next = before.next(reader.read(scope.plus(ReadScope.UNKNOWN_VERSIONS), late));
      }
    }

    Reading.Trust trust = judge(readiness, before, next);
    ReadFailure doubt = null;
    if (trust.isInDoubt()) {
      reader.forgetEtags();
      next = before.withAdditionsOf(next, secondOpinion.confirmedRemovals());
      doubt =
          new ReadFailure(
              "the API server does not pass /readyz, so its discovery may be incomplete");
    }
    return new Reading(
        next,
        trust,
        doubt,
        Duration.ZERO,
        late,
        documents.workClock() - start,
        reader.legacyRequests(),
        reader.isScripted());
  }

  /** Asking first saves a second read, but is wasted on a first hit or on a server that is down. */
  private boolean asksFirst(boolean needsProof) {
    if (last.equals(Reading.NONE)) {
      return needsProof;
    }
    return last.error() == null || last.trust().isInDoubt();
  }

  private Reading.Trust judge(Readiness readiness, Catalog before, Catalog next) {
    if (readiness == Readiness.NOT_ASKED) {
      return last.trust();
    }
    if (readiness == Readiness.READY
        || secondOpinion.confirms(next.snapshot(), before.missingFrom(next), everProven)) {
      return Reading.Trust.PROVEN;
    }
    return readiness == Readiness.NOT_TOLD && !everProven
        ? Reading.Trust.AWAITING_SECOND_READ
        : Reading.Trust.DOUBTED;
  }

  private Readiness askReadyz() {
    CompletableFuture<Reply> pending = documents.send("/readyz", "*/*", null);
    if (!documents.waitFor(pending, READYZ_WAIT_NANOS) || pending.isCompletedExceptionally()) {
      pending.cancel(false);
      return Readiness.NOT_TOLD;
    }
    Reply reply = pending.join();
    if (reply.code == 429 && !reply.retryAfter.isZero()) {
      throw new ReadFailure("GET /readyz gave HTTP 429", reply);
    }
    if (reply.code == 200 || reply.code == 404) {
      return Readiness.READY;
    }
    return reply.code >= 500 ? Readiness.NOT_READY : Readiness.NOT_TOLD;
  }

  @Override
  public boolean isClosed() {
    return transport.isClosed();
  }

  @Override
  public void cancel() {
    documents.cancelAll();
  }
}
