package dev.restmapper.internal.refresh;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.internal.discovery.GuardedDiscovery;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.FakeScheduler;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.SimulatedServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The races between callers and a running read. Callers arrive while a reply is on its way. */
class SingleFlightTest {
  private final FakeScheduler clock = new FakeScheduler();
  private final SimulatedServer server = new SimulatedServer();
  private final Reloader reloader =
      new Reloader(
          new GuardedDiscovery(server, Recordings.JSON, clock),
          clock,
          new TokenBucket(2, SECONDS.toNanos(3600)));
  private final List<CompletableFuture<Verdict>> late = new ArrayList<>();

  private CompletableFuture<Verdict> miss(RestMapping wanted) {
    return reloader.ask(
        new Query(ReadScope.group(wanted.gvk().group()), s -> s.find(wanted.gvk()).isPresent()),
        null);
  }

  private void warm() {
    late.add(reloader.requestWhole(Cause.LOAD));
    clock.advance(0);
    late.clear();
    server.takeRequests();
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

  private static List<RestMapping> seenBy(CompletableFuture<Verdict> waiter) {
    assertThat(waiter).isDone();
    assertThat(waiter.join().error()).isNull();
    return waiter.join().catalog().snapshot().mappings();
  }

  @Test
  void aMissDuringAReadIsNotAnsweredNoByIt() {
    warm();
    duringNextRead(
        () -> {
          server.served.add(WIDGET);
          IntStream.range(0, 50).forEach(i -> late.add(miss(WIDGET)));
        });
    var first = miss(WIDGET);
    clock.advance(0);
    assertThat(seenBy(first)).doesNotContain(WIDGET);
    assertThat(late).hasSize(50).allSatisfy(waiter -> assertThat(seenBy(waiter)).contains(WIDGET));
    assertThat(server.takeRequests()).containsExactly("/apis 304", "/apis");
  }

  @Test
  void aQueuedReadIsDroppedAndRefundedIfTheRunningOneAnswersAll() {
    warm();
    server.served.add(WIDGET);
    duringNextRead(() -> late.add(miss(WIDGET)));
    var first = miss(WIDGET);
    clock.advance(0);
    assertThat(seenBy(first)).isEqualTo(seenBy(late.get(0))).contains(WIDGET);
    assertThat(server.takeRequests()).containsExactly("/apis");
    for (int i = 0; i < 3; i++) {
      late.add(miss(GADGET));
      clock.advance(0);
    }
    assertThat(server.takeRequests()).as("both tokens are back").hasSize(2);
  }

  @Test
  void coldCallersShareTheLoadAndOnlyAMissReadsAgain() {
    duringNextRead(
        () -> {
          server.served.add(WIDGET);
          late.addAll(List.of(miss(POD), miss(WIDGET)));
        });
    var first = miss(DEPLOYMENT);
    clock.advance(0);
    assertThat(seenBy(first)).isEqualTo(seenBy(late.get(0))).doesNotContain(WIDGET);
    assertThat(seenBy(late.get(1))).contains(WIDGET);
    assertThat(server.takeRequests()).containsExactly("/api", "/apis", "/readyz", "/apis");
  }

  @Test
  void aResetDuringAReadIsNotClearedByIt() {
    server.served.add(WIDGET);
    warm();
    duringNextRead(
        () -> {
          server.served.remove(WIDGET);
          reloader.markStale(Staleness.ALL);
          late.add(miss(WIDGET));
        });
    var refresh = reloader.requestWhole(Cause.REFRESH);
    clock.advance(0);
    assertThat(seenBy(refresh)).contains(WIDGET);
    assertThat(seenBy(late.get(0))).doesNotContain(WIDGET);
  }

  @Test
  void aRefreshDuringAReadWaitsForItsOwn() {
    warm();
    duringNextRead(
        () -> {
          server.served.add(WIDGET);
          late.addAll(
              List.of(reloader.requestWhole(Cause.REFRESH), reloader.requestWhole(Cause.REFRESH)));
        });
    var first = reloader.requestWhole(Cause.REFRESH);
    clock.advance(0);
    assertThat(seenBy(first)).doesNotContain(WIDGET);
    assertThat(late).allSatisfy(waiter -> assertThat(seenBy(waiter)).contains(WIDGET));
    assertThat(server.takeRequests()).hasSize(4);
  }

  @Test
  void aQueuedMissOutlivesAFailedReadAndWaitsOutTheBackoff() {
    warm();
    server.failWith(500);
    duringNextRead(() -> late.add(miss(WIDGET)));
    var first = miss(WIDGET);
    clock.advance(100);
    assertThat(first.join().error()).hasMessageContaining("500");
    assertThat(server.takeRequests()).hasSize(1);
    server.failWith(0);
    server.served.add(WIDGET);
    clock.advance(150);
    assertThat(seenBy(late.get(0))).contains(WIDGET);
  }

  @Test
  void anErrorInAReadWedgesNothing() {
    warm();
    duringNextRead(
        () -> {
          throw new StackOverflowError();
        });
    var first = miss(WIDGET);
    clock.advance(250);
    assertThat(first.join().error()).isInstanceOf(StackOverflowError.class);
    server.served.add(WIDGET);
    var second = miss(WIDGET);
    clock.advance(0);
    assertThat(seenBy(second)).contains(WIDGET);
  }

  @Test
  void endlessDistinctMissesLeaveBoundedState() {
    ReadScope owed = ReadScope.NONE;
    for (int i = 0; i < 10_000; i++) {
      owed = owed.plusKnown(ReadScope.group("g" + i, "v" + i), Set.of("g7", "apps"));
    }
    assertThat(owed).isEqualTo(ReadScope.UNKNOWN_VERSIONS.plus(ReadScope.group("g7")));
  }
}
