package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.kind;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.internal.wire.Reply;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Logs;
import dev.restmapper.support.SimulatedServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The races between callers and a running read. Callers arrive while a reply is on its way. */
class SingleFlightTest extends SimulatedTest {
  private final List<CompletableFuture<Optional<RestMapping>>> late = new ArrayList<>();

  private DynamicRestMapper withTwoTokens() {
    return warm(options -> options.reloadLimit(2, Duration.ofHours(1)));
  }

  private void duringNextRead(Runnable action) {
    server.inFlight =
        path -> {
          if (path.equals("/apis")) {
            server.inFlight = other -> {};
            action.run();
          }
        };
  }

  @Test
  void aMissDuringAReadIsNotAnsweredNoByIt() {
    DynamicRestMapper mapper = withTwoTokens();
    duringNextRead(
        () -> {
          server.served.add(WIDGET);
          IntStream.range(0, 50).forEach(i -> late.add(mapper.findAsync(WIDGET.gvk())));
        });
    assertThat(mapper.find(GADGET.gvk())).isEmpty();
    clock.advance(0);
    assertThat(late)
        .hasSize(50)
        .allSatisfy(found -> assertThat(found).isCompletedWithValue(Optional.of(WIDGET)));
    assertThat(server.takeRequests())
        .containsExactly("/apis 304", "/apis/other.example.com/v1", "/apis");
  }

  @Test
  void aQueuedReadIsDroppedAndRefundedIfTheRunningOneAnswersAll() {
    DynamicRestMapper mapper = withTwoTokens();
    server.served.add(WIDGET);
    duringNextRead(() -> late.add(mapper.findAsync(WIDGET.gvk())));
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    clock.advance(0);
    assertThat(late.get(0)).isCompletedWithValue(Optional.of(WIDGET));
    assertThat(server.takeRequests()).containsExactly("/apis");
    IntStream.range(0, 3).forEach(i -> mapper.find(GADGET.gvk()));
    assertThat(server.takeRequests()).as("both tokens are back").hasSize(4);
  }

  @Test
  void coldCallersShareTheLoadAndOnlyAMissReadsAgain() {
    DynamicRestMapper mapper = cold();
    duringNextRead(
        () -> {
          server.served.add(WIDGET);
          late.addAll(List.of(mapper.findAsync(POD.gvk()), mapper.findAsync(WIDGET.gvk())));
        });
    assertThat(mapper.find(DEPLOYMENT.gvk())).contains(DEPLOYMENT);
    clock.advance(0);
    assertThat(late)
        .extracting(found -> found.getNow(null))
        .containsExactly(Optional.of(POD), Optional.of(WIDGET));
    assertThat(server.takeRequests()).containsExactly("/api", "/apis", "/apis");
  }

  @Test
  void aResetDuringAReadIsNotClearedByIt() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    duringNextRead(
        () -> {
          server.served.remove(WIDGET);
          mapper.reset();
          late.add(mapper.findAsync(WIDGET.gvk()));
        });
    assertThat(mapper.refresh().mappings()).contains(WIDGET);
    clock.advance(0);
    assertThat(late.get(0)).isCompletedWithValue(Optional.empty());
  }

  @Test
  void aRefreshDuringAReadWaitsForItsOwn() {
    DynamicRestMapper mapper = warm();
    CompletableFuture<Reply> slow = new CompletableFuture<>();
    server.override = path -> path.equals("/apis") ? slow : null;
    var first = mapper.findAsync(GADGET.gvk());
    clock.advance(10);
    server.failWith(0);
    server.served.add(WIDGET);
    clock.schedule(
        MILLISECONDS.toNanos(10), () -> slow.complete(SimulatedServer.reply(304, "").join()));
    assertThat(mapper.refresh().mappings()).contains(WIDGET);
    assertThat(first).isCompletedWithValue(Optional.empty());
    assertThat(server.takeRequests())
        .containsExactly("/apis", "/apis/other.example.com/v1", "/api 304", "/apis");
  }

  @Test
  void aMissBehindAFailedReadIsNotKnownAndCostsNoRequest() {
    DynamicRestMapper mapper = withTwoTokens();
    server.failWith(500);
    duringNextRead(() -> late.add(mapper.findAsync(WIDGET.gvk())));
    assertUnavailable(() -> mapper.find(WIDGET.gvk()));
    clock.advance(60_000);
    assertThatThrownBy(() -> late.get(0).getNow(null))
        .hasCauseInstanceOf(DiscoveryUnavailableException.class);
    assertThat(server.takeRequests()).hasSize(1);
  }

  @Test
  void anErrorInAReadWedgesNothing() {
    DynamicRestMapper mapper = warm();
    duringNextRead(
        () -> {
          throw new StackOverflowError();
        });
    assertThatThrownBy(() -> mapper.find(WIDGET.gvk()))
        .hasCauseInstanceOf(StackOverflowError.class);
    clock.advance(250);
    server.served.add(WIDGET);
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
  }

  @Test
  void anErrorAtTheEndOfAReadIsLoggedAndStopsNeitherItsCallersNorThePoll() {
    DynamicRestMapper mapper = warm(options -> options.pollInterval(Duration.ofSeconds(30)));
    clock.onWallClock =
        () -> {
          clock.onWallClock = () -> {};
          throw new IllegalStateException("A fault of our own");
        };
    try (Logs logs = new Logs()) {
      server.served.add(WIDGET);
      assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
      assertThat(clock.millis()).isZero();
      clock.advance(0);
      assertThat(logs.warnings()).hasSize(1);
    }
    server.served.add(GADGET);
    clock.advance(30_000);
    assertThat(mapper.current().orElseThrow().mappings()).contains(GADGET);
  }

  @Test
  void aWaitEndsThoughItsGroupIsInvalidatedDuringEveryRead() {
    DynamicRestMapper mapper = warm();
    server.served.add(WIDGET);
    server.inFlight = path -> mapper.invalidate("example.com");
    mapper.invalidate("example.com");
    var wait = mapper.awaitKind(WIDGET.gvk(), Duration.ofSeconds(10));
    clock.advance(0);
    assertThat(wait).isCompletedWithValue(WIDGET);
    assertThat(server.takeRequests()).containsExactly("/apis");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStormOfDistinctMissesCostsTwoRequestsAToken(boolean aggregated) {
    server.aggregated = aggregated;
    DynamicRestMapper mapper = warm();
    for (int i = 0; i < 10_000; i++) {
      String group = i % 7 == 0 ? "" : "g" + i + ".example.com";
      late.add(
          i % 2 == 0
              ? mapper.findAsync(kind(group, "v1", "Absent").gvk())
              : mapper.findAsync(new GroupKind(group, "Absent")));
      if (i % 100 == 99) {
        clock.advance(100);
      }
    }
    assertThat(late).allSatisfy(found -> assertThat(found).isCompletedWithValue(Optional.empty()));
    int tokens = 10 + 50;
    // A legacy read also takes along one group whose miss was refused.
    assertThat(server.takeRequests()).hasSizeBetween(tokens, (aggregated ? 2 : 3) * tokens);
  }
}
