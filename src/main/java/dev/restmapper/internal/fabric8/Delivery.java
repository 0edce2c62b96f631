package dev.restmapper.internal.fabric8;

import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Takes what one request receives from the HTTP client's threads to the receiver's. It stops
 * reading from the connection while the receiver is far behind.
 */
final class Delivery implements StreamTransport.Call {
  private static final long MAX_QUEUED_BYTES = 4L << 20;

  /** Completes when the server accepts the request, or the request is over. */
  final CompletableFuture<Boolean> answered = new CompletableFuture<>();

  /** Completes when the request has ended, has failed or is cancelled. */
  final CompletableFuture<Boolean> over = new CompletableFuture<>();

  private final Executor inOrder;
  private final StreamTransport.Receiver receiver;
  private final AtomicLong queuedBytes = new AtomicLong();
  private volatile boolean silenced;

  Delivery(Executor inOrder, StreamTransport.Receiver receiver) {
    this.inOrder = inOrder;
    this.receiver = receiver;
  }

  void opened() {
    answered.complete(true);
    tell(receiver::opened);
  }

  /** Passes bytes on, and runs {@code readMore} once there is room for more. */
  void received(byte[] bytes, Runnable readMore) {
    boolean room = queuedBytes.addAndGet(bytes.length) < MAX_QUEUED_BYTES;
    inOrder.execute(
        () -> {
          queuedBytes.addAndGet(-bytes.length);
          if (!room) {
            readMore.run();
          }
          if (!silenced) {
            receiver.received(bytes);
          }
        });
    if (room) {
      readMore.run();
    }
  }

  void ended() {
    finish(receiver::ended);
  }

  void failed(StreamFailure failure) {
    finish(() -> receiver.failed(failure));
  }

  @Override
  public void cancel() {
    silenced = true;
    release();
  }

  private void finish(Runnable lastEvent) {
    answered.complete(true);
    tell(
        () -> {
          silenced = true;
          lastEvent.run();
        });
    release();
  }

  private void release() {
    answered.complete(true);
    over.complete(true);
  }

  private void tell(Runnable event) {
    inOrder.execute(
        () -> {
          if (!silenced) {
            event.run();
          }
        });
  }
}
