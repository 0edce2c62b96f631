package dev.restmapper.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.FakeScheduler;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestGateTest {
  private final FakeScheduler clock = new FakeScheduler(1);
  private final RequestGate gate = new RequestGate(clock);
  private int unanswered;
  private int mostUnanswered;

  private CompletableFuture<Boolean> send(String path, long answerMillis) {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    gate.enter(
        path,
        answer,
        () -> {
          mostUnanswered = Math.max(mostUnanswered, ++unanswered);
          clock.schedule(
              MILLISECONDS.toNanos(answerMillis),
              () -> {
                unanswered--;
                answer.complete(true);
              });
        });
    return answer;
  }

  /** It is sent again a second after each timeout. */
  private void hang(String path) {
    Futures.after(send(path, 10_000), () -> clock.schedule(SECONDS.toNanos(1), () -> hang(path)));
  }

  @ParameterizedTest
  @ValueSource(ints = {500, 4000, 9000})
  void requestsDoNotPileUpOnASlowServer(int answerMillis) {
    var answers = IntStream.range(0, 300).mapToObj(i -> send("/" + i, answerMillis)).toList();
    clock.advance(10L * answerMillis);
    assertThat(answers).allMatch(CompletableFuture::isDone);
    assertThat(mostUnanswered).isBetween(32, 36);
  }

  @Test
  void threeHundredKindsThatHangDelayAnotherByASecondAtMost() {
    IntStream.range(0, 300).forEach(i -> hang("/" + i));
    for (int i = 0; i < 200; i++) {
      CompletableFuture<Boolean> healthy = send("/healthy" + i, 5);
      clock.advance(1010);
      assertThat(healthy).as("after %d ms", clock.millis()).isDone();
    }
    assertThat(mostUnanswered).isLessThanOrEqualTo(64);
  }

  @Test
  void aCancelledRequestIsNotSent() {
    gate.enter("/", CompletableFuture.completedFuture(true), () -> mostUnanswered++);
    clock.advance(1000);
    assertThat(mostUnanswered).isZero();
  }
}
