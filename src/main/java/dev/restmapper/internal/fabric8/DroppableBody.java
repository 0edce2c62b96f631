package dev.restmapper.internal.fabric8;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.concurrent.Futures;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.Utils;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Passes the body of a reply to its reader until the request is over, and throws away the rest.
 *
 * <p>It drains the rest, and cancels only a body that does not end. Vert.x 4 puts a connection back
 * in the pool when a reply has arrived, even if it is unread. A cancel would close that connection
 * under the user's next request.
 */
final class DroppableBody implements AsyncBody.Consumer<List<ByteBuffer>> {
  private static final long DRAIN_SECONDS = 1;

  private final AsyncBody.Consumer<List<ByteBuffer>> reader;
  private final CompletableFuture<?> over;

  DroppableBody(AsyncBody.Consumer<List<ByteBuffer>> reader, CompletableFuture<?> over) {
    this.reader = reader;
    this.over = over;
  }

  /** Starts to read the body. The client sends none of it before that. */
  void read(HttpResponse<AsyncBody> response) {
    BrokenBodies.report(response);
    AsyncBody body = response.body();
    body.consume();
    Futures.after(over, () -> drain(body));
  }

  @Override
  public void consume(List<ByteBuffer> buffers, AsyncBody body) throws Exception {
    if (over.isDone()) {
      body.consume();
    } else {
      reader.consume(buffers, body);
    }
  }

  private static void drain(AsyncBody body) {
    if (!body.done().isDone()) {
      // This is fabric8's timer, because ours ends with the mapper or the cache.
      var timeout = Utils.schedule(Runnable::run, body::cancel, DRAIN_SECONDS, SECONDS);
      Futures.after(body.done(), () -> timeout.cancel(false));
      body.consume();
    }
  }
}
