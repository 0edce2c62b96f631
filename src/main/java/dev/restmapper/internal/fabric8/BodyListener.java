package dev.restmapper.internal.fabric8;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.restmapper.internal.wire.StreamFailure;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BufferUtil;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Delivers the body of a plain HTTP reply, or the reason that a rejection gives in its body. */
final class BodyListener implements AsyncBody.Consumer<List<ByteBuffer>> {
  private static final int MAX_REJECTION_BYTES = 64 << 10;

  /** Clients give a few kilobytes at a time, and waking a worker for each piece slows a list. */
  private static final int LIST_BATCH_BYTES = 128 << 10;

  private final Delivery delivery;
  private final Redactor redactor;
  private final int batchBytes;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private volatile @Nullable HttpResponse<?> rejection;

  BodyListener(Delivery delivery, Redactor redactor, boolean isWatch) {
    this.delivery = delivery;
    this.redactor = redactor;
    batchBytes = isWatch ? 0 : LIST_BATCH_BYTES;
  }

  /** Takes the status of the reply, before any of its body. */
  void answered(HttpResponse<AsyncBody> response) {
    redactor.saw(response);
    if (response.isSuccessful()) {
      if (ResponseHeaders.isGzip(response)) {
        delivery.inflate();
      }
      delivery.opened();
    } else {
      rejection = response;
    }
    var unused = response.body().done().whenComplete((nothing, error) -> done(error));
  }

  @Override
  public void consume(List<ByteBuffer> buffers, AsyncBody body) {
    for (ByteBuffer buffer : buffers) {
      pending.writeBytes(BufferUtil.toArray(buffer));
    }
    if (pending.size() < (rejection == null ? batchBytes : MAX_REJECTION_BYTES)) {
      body.consume();
    } else if (rejection == null) {
      delivery.received(takePending(), body::consume);
    } else {
      done(null);
    }
  }

  private byte[] takePending() {
    byte[] bytes = pending.toByteArray();
    pending.reset();
    return bytes;
  }

  private void done(@Nullable Throwable error) {
    HttpResponse<?> rejected = rejection;
    if (rejected != null) {
      delivery.failed(
          StreamFailure.ofReply(
              rejected.code(),
              ResponseHeaders.isGzip(rejected) ? "" : pending.toString(UTF_8),
              ResponseHeaders.retryAfter(rejected),
              redactor::redact));
    } else if (error != null) {
      delivery.failed(StreamFailure.ofClientError(error));
    } else {
      delivery.ended(takePending());
    }
  }
}
