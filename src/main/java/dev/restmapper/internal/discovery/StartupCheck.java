package dev.restmapper.internal.discovery;

import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Asks whether a server has finished loading its CRDs, in ways that need no rights. */
final class StartupCheck {
  /** No server has this group. One that is starting answers 503 for it, and then 404. */
  private static final String NEVER_SERVED = "/apis/restmapper.invalid/v1";

  /** How {@code /readyz} names the step that fills discovery, which can outlast those 503s. */
  private static final String STILL_LOADING = "[-]poststarthook/start-apiextensions-controllers";

  private static final long READYZ_PATIENCE_NANOS = MILLISECONDS.toNanos(400);
  private static final int LONGEST_READYZ = 1 << 16;

  private StartupCheck() {}

  /** The result fails with a {@link ReadFailure} if a server may still be starting. */
  static CompletableFuture<Void> run(Documents documents, Scheduler scheduler) {
    return documents
        .get(NEVER_SERVED)
        .thenCompose(
            reply -> {
              if (reply.code == 404) {
                return isStillLoading(documents, scheduler);
              }
              ReadFailure refusal = documents.refusal(NEVER_SERVED, reply);
              throw reply.code == 429 ? refusal : starting(nullToEmpty(refusal.getMessage()));
            })
        .thenAccept(
            loading -> {
              if (loading) {
                throw starting("/readyz says that it is loading its CRDs");
              }
            });
  }

  /** Only that one line counts. A /readyz that is closed, slow or fails otherwise says nothing. */
  private static CompletableFuture<Boolean> isStillLoading(
      Documents documents, Scheduler scheduler) {
    CompletableFuture<Boolean> loading = new CompletableFuture<>();
    Scheduler.Timer patience =
        scheduler.schedule(
            READYZ_PATIENCE_NANOS, () -> documents.execute(() -> loading.complete(false)));
    Futures.then(
        documents
            .get("/readyz", "*/*", null)
            .handle((reply, error) -> error == null && namesLoadingStep(reply)),
        answer -> {
          patience.cancel();
          loading.complete(answer);
        });
    return loading;
  }

  private static boolean namesLoadingStep(Reply reply) {
    try {
      return reply
          .body()
          .slice(0, LONGEST_READYZ)
          .asCharSource(UTF_8)
          .read()
          .contains(STILL_LOADING);
    } catch (IOException brokenGzip) {
      return false;
    }
  }

  /** It has no {@code Retry-After}, since the next request may reach a server that is ready. */
  private static ReadFailure starting(String sign) {
    return new ReadFailure(
        "the API server may still be starting, so its discovery may be incomplete: " + sign);
  }
}
