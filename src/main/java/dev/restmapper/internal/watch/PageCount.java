package dev.restmapper.internal.watch;

import com.google.common.util.concurrent.MoreExecutors;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Asks for one page of a list in the background, and keeps none of its items. */
public final class PageCount implements StreamTransport.Receiver {
  private final PageReader reader = new PageReader(object -> {});
  private final Consumer<PageReader.Page> counted;
  private final Consumer<StreamFailure> notCounted;
  private final Alarm deadline;
  private StreamTransport.Call call = StreamTransport.Call.NONE;

  PageCount(Alarm deadline, Consumer<PageReader.Page> counted, Consumer<StreamFailure> notCounted) {
    this.deadline = deadline;
    this.counted = counted;
    this.notCounted = notCounted;
  }

  /** Calls one of the two consumers, once and on a worker, unless the transport is closed first. */
  public static void send(
      StreamTransport transport,
      Scheduler scheduler,
      StreamTransport.Request request,
      Consumer<PageReader.Page> counted,
      Consumer<StreamFailure> notCounted) {
    Executor inOrder = MoreExecutors.newSequentialExecutor(scheduler);
    PageCount count = new PageCount(new Alarm(scheduler, inOrder), counted, notCounted);
    inOrder.execute(() -> count.start(transport, request, inOrder));
  }

  /** Call this on {@code inOrder}. */
  StreamTransport.Call start(
      StreamTransport transport, StreamTransport.Request request, Executor inOrder) {
    call = transport.send(request, inOrder, this);
    return call;
  }

  @Override
  public void opened() {
    deadline.set(
        StreamTransport.PAGE_TIME.toNanos(), () -> failed(StreamFailure.of("the reply broke off")));
  }

  @Override
  public void received(byte[] bytes) {
    read(() -> reader.feed(bytes));
  }

  @Override
  public void ended() {
    deadline.clear();
    read(() -> counted.accept(reader.finish()));
  }

  private void read(Runnable step) {
    try {
      step.run();
    } catch (ReadFailure e) {
      failed(StreamFailure.ofClientError(e));
    }
  }

  @Override
  public void failed(StreamFailure failure) {
    call.cancel();
    deadline.clear();
    notCounted.accept(failure);
  }
}
