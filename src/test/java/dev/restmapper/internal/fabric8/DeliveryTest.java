package dev.restmapper.internal.fabric8;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.internal.wire.StreamTransport;
import dev.restmapper.support.FakeScheduler;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class DeliveryTest implements StreamTransport.Receiver {
  private final FakeScheduler worker = new FakeScheduler(1);
  private final Delivery delivery = new Delivery(worker, this);
  private final List<String> heard = new ArrayList<>();

  @Test
  void itStopsReadingWhileTheReceiverIsFarBehind() {
    AtomicInteger reads = new AtomicInteger();
    for (int i = 0; i < 4; i++) {
      delivery.received(new byte[1 << 20], reads::incrementAndGet);
    }
    assertThat(reads).hasValue(3);
    worker.advance(0);
    assertThat(reads).hasValue(4);
  }

  @Test
  void aClientThatReadsOnRegardlessFailsTheRequest() {
    byte[] mebibyte = new byte[1 << 20];
    for (int i = 0; i < 100; i++) {
      delivery.received(mebibyte, () -> {});
    }
    worker.advance(0);
    assertThat(heard).hasSize(49).endsWith("received", "failed");
  }

  @Test
  void nothingFollowsTheEnd() {
    delivery.opened();
    delivery.ended(new byte[0]);
    delivery.failed(StreamFailure.of("late"));
    delivery.received(new byte[1], () -> {});
    worker.advance(0);
    assertThat(heard).containsExactly("opened", "ended");
  }

  @Test
  void aCancelDropsWhatIsQueued() {
    delivery.opened();
    delivery.cancel();
    worker.advance(0);
    assertThat(heard).isEmpty();
  }

  @Test
  void aClientsErrorIsNamedOnOneLineEvenWithNoMessage() {
    assertThat(describe(new IOException("Connection\nreset"))).isEqualTo("Connection reset");
    assertThat(describe(new ClosedChannelException())).isEqualTo("ClosedChannelException");
  }

  private static String describe(Throwable cause) {
    return StreamFailure.ofClientError(new KubernetesClientException("Failed", cause)).describe();
  }

  @Override
  public void opened() {
    heard.add("opened");
  }

  @Override
  public void received(byte[] bytes) {
    heard.add("received");
  }

  @Override
  public void ended() {
    heard.add("ended");
  }

  @Override
  public void failed(StreamFailure failure) {
    heard.add("failed");
  }
}
