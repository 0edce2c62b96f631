package dev.restmapper.internal.fabric8;

import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Takes what one request receives from the HTTP client's threads to the receiver's. It stops
 * reading from the connection while the receiver is far behind.
 */
final class Delivery implements StreamTransport.Call {
  private static final long MAX_QUEUED_BYTES = 4L << 20;

  /** fabric8's Jetty client reads on without being asked to. */
  private static final long OVERRUN_BYTES = 48L << 20;

  /** Completes when the server accepts the request, or the request is over. */
  final CompletableFuture<Boolean> answered = new CompletableFuture<>();

  /** Completes when the request has ended, has failed or is cancelled. */
  final CompletableFuture<Boolean> over = new CompletableFuture<>();

  private final Executor inOrder;
  private final StreamTransport.Receiver receiver;
  private final AtomicLong queuedBytes = new AtomicLong();
  private volatile @Nullable GzipPieces gzip;
  private volatile boolean silenced;

  Delivery(Executor inOrder, StreamTransport.Receiver receiver) {
    this.inOrder = inOrder;
    this.receiver = receiver;
  }

  void opened() {
    answered.complete(true);
    tell(receiver::opened);
  }

  /** Says that the bytes to come are gzip. Call it before the first of them. */
  void inflate() {
    gzip = new GzipPieces();
  }

  /** Passes bytes on, and runs {@code readMore} once there is room for more. */
  void received(byte[] bytes, Runnable readMore) {
    long queued = queuedBytes.addAndGet(bytes.length);
    if (queued > OVERRUN_BYTES) {
      failed(StreamFailure.of("the reply comes faster than it can be read"));
      return;
    }
    boolean room = queued < MAX_QUEUED_BYTES;
    inOrder.execute(
        () -> {
          queuedBytes.addAndGet(-bytes.length);
          if (!room) {
            readMore.run();
          }
          pass(bytes, false);
        });
    if (room) {
      readMore.run();
    }
  }

  void ended(byte[] lastBytes) {
    inOrder.execute(() -> pass(lastBytes, true));
    finish(receiver::ended);
  }

  private void pass(byte[] bytes, boolean isLast) {
    try {
      if (gzip == null || silenced) {
        passPlain(bytes);
      } else {
        gzip.add(bytes, isLast, this::passPlain);
      }
    } catch (IOException e) {
      cancel();
      receiver.failed(StreamFailure.of("the reply is broken gzip"));
    }
  }

  /** Returns whether the receiver still listens. */
  private boolean passPlain(byte[] bytes) {
    if (!silenced && bytes.length > 0) {
      receiver.received(bytes);
    }
    return !silenced;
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
