package dev.restmapper.internal.fabric8;

import static com.google.common.base.Strings.nullToEmpty;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * fabric8 counts a watch over plain HTTP as started only once it gets bytes, so a quiet one looks
 * dead. This gives it an empty chunk when the server accepts it.
 */
final class HttpWatchStart implements Interceptor, AsyncBody {
  @Override
  public void after(
      HttpRequest request,
      HttpResponse<?> response,
      AsyncBody.@Nullable Consumer<List<ByteBuffer>> consumer) {
    if (consumer != null
        && response.code() == 200
        && nullToEmpty(request.uri().getRawQuery()).contains("watch=true")) {
      try {
        consumer.consume(List.of(), this);
      } catch (Exception e) {
        throw new IllegalStateException("A watch refused an empty chunk", e);
      }
    }
  }

  /** The empty chunk must not ask the real body for one more. */
  @Override
  public void consume() {}

  @Override
  public CompletableFuture<Void> done() {
    return new CompletableFuture<>();
  }

  @Override
  public void cancel() {}
}
