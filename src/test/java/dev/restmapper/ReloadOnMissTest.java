package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.kind;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.NoResourceMatchException;
import dev.restmapper.mapping.RestMapper;
import dev.restmapper.mapping.RestMapping;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReloadOnMissTest extends SimulatedTest {
  @Test
  void loadsOnFirstUseWithTwoRequestsAndThenHitsForFree() {
    DynamicRestMapper mapper = cold(options -> options.pollInterval(Duration.ofSeconds(30)));
    clock.advance(100_000);
    assertThat(mapper.status().lastRead()).isEmpty();
    assertThat(server.takeRequests()).isEmpty();
    assertThat(mapper.mappingFor("apps/v1", "Deployment")).isEqualTo(DEPLOYMENT);
    assertThat(mapper.resolve("pods")).isEqualTo(POD);
    assertThat(mapper.singularOf("Pods")).isEqualTo("pod");
    assertThat(server.takeRequests()).containsExactly("/api", "/apis");
    assertThat(mapper.status().lastRead()).contains(clock.wallClock());
  }

  @Test
  void everyKindOfLookupReloadsOnAMiss() {
    var partial = new GroupVersionResource("", "", "widget");
    List<Function<RestMapper, Object>> lookups =
        List.of(
            m -> m.mappingFor(WIDGET.gvk()),
            m -> m.mappingFor("example.com/v1", "Widget"),
            m -> m.mappingFor(WIDGET.gvr()),
            m -> m.mappingFor(WIDGET.gvk().groupKind()),
            m -> m.mappingsFor(WIDGET.gvk().groupKind(), "v1"),
            m -> m.find(WIDGET.gvk()),
            m -> m.find(WIDGET.gvk().groupKind()),
            m -> m.kindFor(partial),
            m -> m.kindsFor(partial),
            m -> m.resourceFor(partial),
            m -> m.resourcesFor(new GroupVersionResource("example", "", "widget")),
            m -> m.singularOf("widgets"),
            m -> m.resolve("widgets.v1.example.com"),
            m -> m.resolveAll("widget.example"),
            m -> m.category("toys"));
    RestMapping toy =
        RestMapping.builder(WIDGET.gvk(), "widgets", true).categories(List.of("toys")).build();
    for (boolean aggregated : List.of(true, false)) {
      server.aggregated = aggregated;
      for (var lookup : lookups) {
        server.served.remove(toy);
        DynamicRestMapper mapper = warm();
        server.served.add(toy);
        assertThat(lookup.apply(mapper))
            .isEqualTo(lookup.apply(DiscoverySnapshot.of(server.served)));
      }
    }
  }

  @Test
  void badArgumentsSendNothing() {
    DynamicRestMapper mapper = cold();
    assertThatIllegalArgumentException().isThrownBy(() -> mapper.mappingFor("a/b/c", "X"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mapper.find(new GroupVersionKind("../x", "v1", "X")));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mapper.awaitKind(new GroupKind("a b", "X"), Duration.ZERO).join());
    assertThatIllegalArgumentException().isThrownBy(() -> mapper.resolve(""));
    assertThatNullPointerException().isThrownBy(() -> mapper.find((GroupKind) null));
    clock.advance(1000);
    assertThat(server.takeRequests()).isEmpty();
  }

  @Test
  void badOptionsAreRefused() {
    var builder = DynamicRestMapper.builder(UNCONNECTED);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.reloadLimit(0, Duration.ofSeconds(1)))
        .withMessageContaining("burst");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.reloadLimit(1, Duration.ZERO))
        .withMessageContaining("token");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.timeout(Duration.ZERO))
        .withMessageContaining("timeout");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.pollInterval(Duration.ofSeconds(-1)))
        .withMessageContaining("poll");
    Duration forever = Duration.ofSeconds(Long.MAX_VALUE);
    assertThat(
            warm(options ->
                    options
                        .timeout(forever)
                        .pollInterval(forever)
                        .reloadLimit(Integer.MAX_VALUE, forever))
                .find(WIDGET.gvk()))
        .isEmpty();
  }

  @Test
  void aRefusedMissSaysWhenToTryAgain() {
    DynamicRestMapper mapper = warm(options -> options.reloadLimit(2, Duration.ofSeconds(1)));
    Supplier<Optional<Duration>> miss =
        () ->
            catchThrowableOfType(NoKindMatchException.class, () -> mapper.mappingFor(WIDGET.gvk()))
                .retryAfter();
    assertThat(miss.get()).isEmpty();
    assertThat(miss.get()).isEmpty();
    clock.advance(300);
    assertThat(miss.get()).contains(Duration.ofMillis(700));
    assertThat(server.takeRequests())
        .containsExactly("/apis 304", "/apis/example.com/v1", "/apis 304", "/apis/example.com/v1");
    clock.advance(700);
    assertThat(miss.get()).isEmpty();
    assertThat(mapper.status().misses()).isEqualTo(4);
    assertThat(mapper.status().throttledMisses()).isEqualTo(1);
    assertThat(mapper.status().reloads()).containsEntry("miss", 3L).containsEntry("load", 1L);
    IntStream.range(0, 2).forEach(i -> mapper.find(new GroupKind("g" + i + ".test", "Absent")));
    assertThat(
            catchThrowableOfType(NoResourceMatchException.class, () -> mapper.resolve("widgets"))
                .retryAfter())
        .isPresent();
  }

  @Test
  void fruitfulReloadsAreFree() {
    DynamicRestMapper mapper = warm(options -> options.reloadLimit(1, Duration.ofHours(1)));
    for (int i = 0; i < 20; i++) {
      RestMapping added = kind("example.com", "v1", "Kind" + i);
      server.served.add(added);
      assertThat(mapper.mappingFor(added.gvk())).isEqualTo(added);
    }
    assertThat(server.takeRequests()).hasSize(20);
  }

  @Test
  void refreshResetAndInvalidateNeedNoToken() {
    DynamicRestMapper mapper = warm(options -> options.reloadLimit(1, Duration.ofHours(1)));
    assertThat(mapper.find(WIDGET.gvk())).isEmpty();
    for (Runnable catchUp :
        List.<Runnable>of(mapper::refresh, mapper::reset, () -> mapper.invalidate("example.com"))) {
      server.served.add(WIDGET);
      assertThat(mapper.find(WIDGET.gvk())).isEmpty();
      catchUp.run();
      assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
      server.served.remove(WIDGET);
      catchUp.run();
      assertThat(mapper.find(WIDGET.gvk())).isEmpty();
    }
  }

  @Test
  void aLegacyMissReadsTheGroupListAndItsOwnGroup() {
    server.aggregated = false;
    DynamicRestMapper mapper = warm();
    server.served.add(WIDGET);
    assertThat(mapper.mappingFor(WIDGET.gvk().groupKind())).isEqualTo(WIDGET);
    assertThat(server.takeRequests()).containsExactly("/apis", "/apis/example.com/v1");
    assertThat(mapper.find(GroupVersionKind.of("v1", "Absent"))).isEmpty();
    assertThat(server.takeRequests()).containsExactly("/apis", "/api/v1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void repeatsOfOneMissLeaveTheTokensOfFirstQuestions(boolean aggregated) {
    server.aggregated = aggregated;
    DynamicRestMapper mapper = warm();
    for (int tick = 1; tick <= 1200; tick++) {
      clock.advance(50);
      assertThat(mapper.find(WIDGET.gvk())).isEmpty();
      if (tick % 99 == 0) {
        RestMapping installed = kind("apps", "v1", "Newcomer" + tick);
        server.served.add(installed);
        assertThat(mapper.find(installed.gvk())).contains(installed);
      }
    }
    assertThat(mapper.status().reloads().get("miss")).isBetween(300L, 10 + 300 + 12L);
  }

  @Test
  void repeatsAndFirstQuestionsTogetherStayWithinTheRate() {
    DynamicRestMapper mapper = warm();
    for (int i = 0; i < 6000; i++) {
      mapper.find(WIDGET.gvk());
      mapper.find(new GroupKind("g" + i + ".test", "Absent"));
      clock.advance(10);
    }
    assertThat(mapper.status().reloads().get("miss")).isBetween(300L, 2 * 10 + 300L);
  }

  @Test
  void missesThatAreCancelledStillPayForTheirReads() {
    DynamicRestMapper mapper = warm();
    for (int i = 0; i < 1000; i++) {
      mapper.findAsync(WIDGET.gvk()).cancel(false);
      clock.advance(1);
    }
    assertThat(server.takeRequests()).hasSizeBetween(10, 15);
  }

  @Test
  void findProvenWaitsItsTurnWhereFindAnswersFromTheSnapshot() {
    DynamicRestMapper mapper = warm(options -> options.reloadLimit(1, Duration.ofSeconds(2)));
    assertThat(mapper.findProven(GADGET.gvk())).isEmpty();
    server.served.add(WIDGET);
    assertThat(mapper.find(WIDGET.gvk())).isEmpty();
    server.takeRequests();
    assertThat(mapper.findProven(WIDGET.gvk().groupKind())).contains(WIDGET);
    assertThat(clock.millis()).isEqualTo(2000);
    assertThat(mapper.findProven(WIDGET.gvk())).contains(WIDGET);
    assertThat(server.takeRequests()).containsExactly("/apis");
  }

  @Test
  void aStormOfMissesDoesNotTakeTheTurnOfFindProven() {
    DynamicRestMapper mapper = warm(options -> options.reloadLimit(1, Duration.ofSeconds(1)));
    for (int i = 0; i < 3000; i++) {
      GroupKind absent = new GroupKind("g" + i + ".test", "Absent");
      clock.schedule(
          MILLISECONDS.toNanos(i), () -> Futures.after(mapper.findAsync(absent), () -> {}));
    }
    clock.advance(10);
    assertThat(mapper.findProven(WIDGET.gvk())).isEmpty();
    assertThat(clock.millis()).isEqualTo(1000);
    assertThat(server.takeRequests()).containsOnlyOnce("/apis/example.com/v1");
  }

  @Test
  void findProvenSaysAtOnceIfItsTurnWouldComeTooLate() {
    DynamicRestMapper mapper = warm(options -> options.reloadLimit(1, Duration.ofHours(1)));
    assertThat(mapper.findProven(WIDGET.gvk())).isEmpty();
    assertThatThrownBy(() -> mapper.findProven(WIDGET.gvk()))
        .isInstanceOf(DiscoveryUnavailableException.class)
        .hasMessageContaining("reload limit");
    assertThat(clock.millis()).isZero();
  }

  /**
   * The reloader puts each waiting lookup to each snapshot under its lock, and reads no message.
   */
  @Test
  void suggestionsAreWorkedOutOnlyWhenAMessageIsRead() {
    IntStream.range(0, 10_000).forEach(i -> server.served.add(kind("apps", "v1", "Thing" + i)));
    DiscoverySnapshot snapshot = DiscoverySnapshot.of(server.served);
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    Supplier<NoMatchException> miss =
        () -> assertThrows(NoMatchException.class, () -> snapshot.mappingFor("apps/v1", "Thnig7"));
    assertThat(miss.get()).hasMessageContaining("Thing7");
    long start = threads.getCurrentThreadAllocatedBytes();
    NoMatchException unread = miss.get();
    long thrown = threads.getCurrentThreadAllocatedBytes();
    String message = unread.getMessage();
    assertThat(threads.getCurrentThreadAllocatedBytes() - thrown).isGreaterThan(thrown - start);
    assertThat(message).contains("Thing7");
  }

  @Test
  void aClosedMapperThrows() {
    DynamicRestMapper mapper = warm(options -> options.pollInterval(Duration.ofSeconds(1)));
    var pending = mapper.awaitKind(WIDGET.gvk(), Duration.ofHours(1));
    mapper.close();
    mapper.close();
    assertThatThrownBy(() -> pending.getNow(null)).hasCauseInstanceOf(IllegalStateException.class);
    assertThatIllegalStateException().isThrownBy(() -> mapper.mappingFor(POD.gvk()));
    assertThatIllegalStateException().isThrownBy(mapper::snapshot);
    assertThatIllegalStateException().isThrownBy(mapper::refresh);
    assertThatIllegalStateException().isThrownBy(() -> mapper.subscribe(change -> {}));
    assertThat(clock.pendingTasks()).isZero();
  }
}
