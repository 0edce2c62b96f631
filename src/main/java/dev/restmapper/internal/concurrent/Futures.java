package dev.restmapper.internal.concurrent;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Callbacks whose own result nobody reads, and whose failure would otherwise be lost. */
public final class Futures {
  private static final Logger log = LoggerFactory.getLogger(Futures.class);

  private Futures() {}

  public static CompletableFuture<Void> done() {
    return CompletableFuture.completedFuture(null);
  }

  /** The error behind the wrapper that a dependent future puts around it. */
  public static Throwable causeOf(Throwable error) {
    return error instanceof CompletionException
        ? requireNonNullElse(error.getCause(), error)
        : error;
  }

  /** Runs {@code action} when the future ends, in either way. */
  public static void after(CompletableFuture<?> future, Runnable action) {
    then(future.handle((value, error) -> true), ended -> action.run());
  }

  /** Hands over the value of a future that cannot fail. */
  public static <T> void then(CompletableFuture<T> future, Consumer<T> action) {
    var unused =
        future
            .thenAccept(action)
            .exceptionally(
                error -> {
                  log.error("A background callback failed", error);
                  return null;
                });
  }
}
