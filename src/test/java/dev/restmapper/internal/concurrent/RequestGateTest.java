package dev.restmapper.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.FakeScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RequestGateTest {
  @Test
  void aTurnEndsWithItsAnswerOrAfterAMomentAndACancelledRequestIsNotSent() {
    FakeScheduler clock = new FakeScheduler(1);
    RequestGate gate = new RequestGate(clock);
    List<CompletableFuture<Boolean>> sent = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      CompletableFuture<Boolean> answer = new CompletableFuture<>();
      gate.enter(answer, () -> sent.add(answer));
    }
    gate.enter(CompletableFuture.completedFuture(true), () -> sent.add(null));
    clock.advance(0);
    assertThat(sent).hasSize(16);
    sent.get(0).complete(true);
    clock.advance(199);
    assertThat(sent).hasSize(17);
    clock.advance(1);
    assertThat(sent).hasSize(33);
    clock.advance(2000);
    assertThat(sent).hasSize(100);
  }
}
