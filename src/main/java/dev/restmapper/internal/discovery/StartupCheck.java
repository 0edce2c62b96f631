package dev.restmapper.internal.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.restmapper.internal.discovery.Completeness.State;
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

  private static final long READYZ_TIMEOUT_NANOS = MILLISECONDS.toNanos(400);
  private static final int MAX_READYZ_BYTES = 1 << 16;

  private StartupCheck() {}

  /** The result never fails. It is PROVEN if a server has started. */
  static CompletableFuture<Completeness> run(Documents documents) {
    return documents
        .getBriefly(NEVER_SERVED)
        .thenCompose(
            probe -> {
              if (probe.code >= 500) {
                throw documents.refusal(NEVER_SERVED, probe);
              }
              return readyz(documents).thenApply(readyz -> judge(documents, probe, readyz));
            })
        .exceptionally(Completeness::checkFailed);
  }

  /** A /readyz that is closed, slow or fails for another reason says nothing. */
  private static Completeness judge(Documents documents, Reply probe, String readyz) {
    if (readyz.contains(STILL_LOADING)) {
      return Completeness.starting(State.STARTING, "/readyz says that it is loading its CRDs");
    }
    if (probe.code == 404 || readyz.strip().equals("ok")) {
      return Completeness.PROVEN;
    }
    return new Completeness(
        State.REFUSED,
        new ReadFailure(
            "nothing shows that the API server has finished starting: "
                + documents.refusal(NEVER_SERVED, probe).getMessage()));
  }

  private static CompletableFuture<String> readyz(Documents documents) {
    return documents
        .get("/readyz", "*/*", null, READYZ_TIMEOUT_NANOS)
        .handle((reply, error) -> error == null ? textOf(reply) : "");
  }

  private static String textOf(Reply reply) {
    try {
      return reply.body().slice(0, MAX_READYZ_BYTES).asCharSource(UTF_8).read();
    } catch (IOException brokenGzip) {
      return "";
    }
  }
}
