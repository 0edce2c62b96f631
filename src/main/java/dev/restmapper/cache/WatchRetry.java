package dev.restmapper.cache;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.concurrent.Scheduler;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Sends a watch once more after a short 429. From 1.31 the first watch on a new CRD gets one while
 * the server fills its cache, and an informer that fails to start logs a stack trace.
 */
final class WatchRetry implements Interceptor {
  private final Scheduler scheduler;
  private final Predicate<URI> stillWanted;

  WatchRetry(Scheduler scheduler, Predicate<URI> stillWanted) {
    this.scheduler = scheduler;
    this.stillWanted = stillWanted;
  }

  @Override
  public CompletableFuture<Boolean> afterFailure(
      BasicBuilder builder, HttpResponse<?> response, RequestTags tags) {
    URI uri = response.request().uri();
    if (response.code() != 429
        || !nullToEmpty(response.header("Retry-After")).matches("1?")
        || !nullToEmpty(uri.getRawQuery()).contains("watch=true")) {
      return CompletableFuture.completedFuture(false);
    }
    CompletableFuture<Boolean> again = new CompletableFuture<>();

    scheduler.schedule(
        SECONDS.toNanos(1), () -> scheduler.execute(() -> again.complete(stillWanted.test(uri))));
    return again;
  }
}
