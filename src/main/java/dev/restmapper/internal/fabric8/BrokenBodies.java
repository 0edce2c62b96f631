package dev.restmapper.internal.fabric8;

import io.fabric8.kubernetes.client.Version;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * On fabric8 7.3.1, the Vert.x client does not say when a reply's connection breaks, so a watch
 * would look quiet until its deadline. This listens to Vert.x's own reply, which fabric8 keeps
 * private. Vert.x forgets a break that comes before anyone listens, so a reply that breaks right
 * after its headers can still be noticed only at its deadline.
 */
final class BrokenBodies {
  private static final Logger log = LoggerFactory.getLogger(BrokenBodies.class);
  private static final boolean NEEDED = Version.clientVersion().matches("7\\.[34]\\..*");

  private BrokenBodies() {}

  /** Makes the body's {@code done()} fail if the reply breaks off. */
  static void report(HttpResponse<AsyncBody> response) {
    if (NEEDED && response.getClass().getName().contains(".vertx.")) {
      try {
        var unused = endOf(response).exceptionally(response.body().done()::completeExceptionally);
      } catch (ReflectiveOperationException | RuntimeException e) {
        log.debug("A reply that breaks will be noticed only at its deadline", e);
      }
    }
  }

  private static CompletionStage<Boolean> endOf(HttpResponse<?> response)
      throws ReflectiveOperationException {
    Field reply = response.getClass().getDeclaredField("resp");
    reply.setAccessible(true);
    Method end = reply.getType().getMethod("end");
    Object future = end.invoke(reply.get(response));
    Object stage = end.getReturnType().getMethod("toCompletionStage").invoke(future);
    return ((CompletionStage<?>) stage).thenApply(ended -> true);
  }
}
