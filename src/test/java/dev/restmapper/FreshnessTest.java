package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.kind;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.SimulatedServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The poll, invalidate, awaitKind and listeners. */
class FreshnessTest extends SimulatedTest {
  private final List<MappingChange> changes = new ArrayList<>();

  @Test
  void thePollSeesADeletionWithinOneInterval() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm(options -> options.pollInterval(Duration.ofSeconds(30)));
    clock.advance(30_000);
    assertThat(server.takeRequests()).containsExactly("/api 304", "/apis 304");
    server.served.remove(WIDGET);
    clock.advance(30_000);
    assertThat(mapper.snapshot().mappings()).doesNotContain(WIDGET);
  }

  @Test
  void aLegacyPollAveragesUnderOneRequestASecond() {
    server.aggregated = false;
    IntStream.range(0, 100).forEach(i -> server.served.add(kind("g" + i, "v1", "Thing")));
    warm(options -> options.pollInterval(Duration.ofSeconds(1)));
    clock.advance(1_000_000);
    assertThat(server.takeRequests()).hasSizeBetween(500, 999);
  }

  @Test
  void closingTheClientEndsBackgroundWork() {
    DynamicRestMapper mapper = warm(options -> options.pollInterval(Duration.ofSeconds(30)));
    server.closed = true;
    clock.advance(1000);
    assertThat(clock.pendingTasks()).isZero();
    assertThat(mapper.mappingFor(POD.gvk())).isEqualTo(POD);
    assertThatThrownBy(() -> mapper.find(WIDGET.gvk()))
        .isInstanceOf(DiscoveryUnavailableException.class)
        .hasMessageContaining("client is closed");
    assertThat(server.takeRequests()).isEmpty();
  }

  @Test
  void invalidateHoldsUpItsOwnGroupOnly() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    RestMapping rescoped = RestMapping.builder(WIDGET.gvk(), "widgets", false).build();
    server.served.set(2, rescoped);
    IntStream.range(0, 1000).forEach(i -> mapper.invalidate("example.com"));
    assertThat(mapper.resolve("pods")).isEqualTo(POD);
    assertThat(mapper.mappingFor(DEPLOYMENT.gvk())).isEqualTo(DEPLOYMENT);
    assertThat(server.takeRequests()).isEmpty();
    assertThat(mapper.mappingFor(WIDGET.gvk())).isEqualTo(rescoped);
    assertThat(mapper.resolve("widgets")).isEqualTo(rescoped);
    assertThat(server.takeRequests())
        .containsExactly("/apis", "/apis/example.com/v1", SimulatedServer.crdPath(WIDGET));
    clock.advance(60_000);
    assertThat(server.takeRequests())
        .as("one window and six re-checks")
        .hasSize(7)
        .containsOnly("/apis 304");
  }

  @Test
  void aHitWaitsForOneReadThoughAnotherKindOfItsGroupIsInDoubt() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    RestMapping shortLived = kind("example.com", "v1", "Mayfly");
    server.served.add(shortLived);
    mapper.refresh();
    server.served.remove(shortLived);
    mapper.invalidate("example.com");
    assertThat(mapper.mappingFor(WIDGET.gvk())).isEqualTo(WIDGET);
    assertThat(clock.millis()).isZero();
    assertThat(mapper.status().reloads())
        .containsEntry("invalidate", 1L)
        .containsEntry("retry", 0L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void recheckingOutlastsDiscoveryThatTrailsByFiveSeconds(boolean aggregated) {
    server.aggregated = aggregated;
    DynamicRestMapper mapper = warm();
    mapper.invalidate("example.com");
    clock.advance(5500);
    server.served.add(WIDGET);
    clock.advance(2000);
    assertThat(mapper.snapshot().mappings()).contains(WIDGET);
  }

  @Test
  void aSteadyStreamOfHintsPostponesNothingAndCostsOneRequestAWindow() {
    DynamicRestMapper mapper = warm();
    mapper.subscribe(changes::add);
    server.served.add(WIDGET);
    for (int i = 0; i < 1000; i++) {
      mapper.invalidate("g" + i % 100 + ".test");
      clock.advance(10);
      assertThat(changes).hasSize(2);
    }
    assertThat(server.takeRequests())
        .as("three short windows, then ten a second")
        .hasSizeBetween(95, 103);
  }

  @ParameterizedTest
  @ValueSource(ints = {60, 70, 90, 110, 160, 180, 250})
  void rechecksBetweenSlowerHintsStayWithinTenReadsASecond(int gapMillis) {
    DynamicRestMapper mapper = warm();
    long began = clock.millis();
    while (clock.millis() - began < 10_000) {
      mapper.invalidate("example.com");
      clock.advance(gapMillis);
    }
    int windows = (int) (clock.millis() - began) / 100;
    assertThat(server.takeRequests()).hasSizeBetween(windows / 2, windows + 3);
  }

  @Test
  void aHintOutlivesAnOutage() {
    DynamicRestMapper mapper = warm();
    server.failWith(500);
    server.served.add(WIDGET);
    mapper.invalidate("example.com");
    clock.advance(120_000);
    server.failWith(0);
    clock.advance(9000);
    assertThat(mapper.snapshot().mappings()).contains(WIDGET);
  }

  @Test
  void aHundredWaitsShareReadsThatBackOff() {
    DynamicRestMapper mapper = warm(options -> options.reloadLimit(1, Duration.ofHours(1)));
    List<RestMapping> kinds =
        IntStream.range(0, 100).mapToObj(i -> kind("g" + i, "v1", "Thing")).toList();
    var waits =
        kinds.stream()
            .map(m -> mapper.awaitKind(m.gvk().groupKind(), Duration.ofHours(1)))
            .toList();
    clock.advance(10_000);
    assertThat(server.takeRequests()).filteredOn("/apis 304"::equals).hasSizeBetween(8, 15);
    clock.advance(50_000);
    assertThat(server.takeRequests())
        .as("a read, and one wait's document, in 5 s")
        .hasSizeBetween(18, 22);
    server.served.addAll(kinds);
    clock.advance(5000);
    assertThat(waits).extracting(wait -> wait.getNow(null)).isEqualTo(kinds);
    assertThat(clock.pendingTasks()).isZero();
  }

  @Test
  void aWaitEndsWithTheLastLookupsError() {
    DynamicRestMapper mapper = cold();
    var absent = mapper.awaitKind(WIDGET.gvk(), Duration.ofSeconds(2));
    clock.advance(2000);
    assertThatThrownBy(() -> absent.getNow(null)).hasCauseInstanceOf(NoKindMatchException.class);
    server.failWith(500);
    var unknown = mapper.awaitKind(WIDGET.gvk(), Duration.ofSeconds(2));
    clock.advance(2000);
    assertThatThrownBy(() -> unknown.getNow(null))
        .hasCauseInstanceOf(DiscoveryUnavailableException.class);
    assertThat(mapper.awaitKind(POD.gvk(), Duration.ZERO)).isCompletedWithValue(POD);
  }

  @Test
  void aWaitIsNotAnsweredFromAnInvalidatedGroup() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    server.served.remove(WIDGET);
    mapper.invalidate("example.com");
    var wait = mapper.awaitKind(WIDGET.gvk(), Duration.ofSeconds(1));
    clock.advance(1000);
    assertThatThrownBy(() -> wait.getNow(null)).hasCauseInstanceOf(NoKindMatchException.class);
  }

  @Test
  void aWaitThatEndsBeforeAnyReadGivesNoStaleHit() {
    DynamicRestMapper mapper = warm();
    assertThat(mapper.awaitKind(WIDGET.gvk(), Duration.ofMillis(10))).isNotDone();
    clock.advance(10);
    mapper.reset();
    var wait = mapper.awaitKind(POD.gvk(), Duration.ofMillis(50));
    clock.advance(50);
    assertThatThrownBy(() -> wait.getNow(null))
        .hasCauseInstanceOf(DiscoveryUnavailableException.class);
  }

  @Test
  void aBadArgumentThatShowsOnlyAfterAReadHarmsNobodyElse() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm(options -> options.pollInterval(Duration.ofSeconds(1)));
    server.served.remove(WIDGET);
    mapper.reset();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mapper.mappingFor(WIDGET.gvk().groupKind(), "v1", "example.com/v2"));
    server.served.add(GADGET);
    clock.advance(1000);
    assertThat(mapper.snapshot().mappings()).contains(GADGET);
  }

  @Test
  void aNewPreferredVersionIsAChange() {
    RestMapping second = SimulatedServer.kind("example.com", "v2", "Widget");
    server.served.addAll(List.of(WIDGET, second));
    DynamicRestMapper mapper = warm();
    mapper.subscribe(changes::add);
    clock.advance(0);
    Collections.swap(server.served, 2, 3);
    mapper.refresh();
    clock.advance(0);
    assertThat(changes.get(1).changed()).containsExactly(second);
  }

  @Test
  void cancellingAWaitStopsItsReads() {
    var wait = warm().awaitKind(WIDGET.gvk(), Duration.ofHours(1));
    clock.advance(1000);
    wait.cancel(false);
    assertThat(clock.pendingTasks()).isZero();
  }

  @Test
  void aListenerIsToldEverythingInOrderEvenAfterABadStart() {
    server.failWith(500);
    DynamicRestMapper mapper = cold();
    mapper.subscribe(
        change -> {
          throw new AssertionError("A listener's own fault");
        });
    Registration registration = mapper.subscribe(changes::add);
    clock.advance(20_000);
    assertThat(changes).isEmpty();
    server.failWith(0);
    clock.advance(8000);
    RestMapping changed =
        RestMapping.builder(DEPLOYMENT.gvk(), "deployments", true)
            .shortNames(List.of("deploy"))
            .build();
    server.served.set(1, changed);
    server.served.add(WIDGET);
    mapper.refresh();
    clock.advance(0);
    server.staleGroups.add("apps");
    mapper.refresh();
    clock.advance(0);
    server.served.remove(WIDGET);
    mapper.refresh();
    clock.advance(0);
    registration.close();
    server.served.add(GADGET);
    mapper.refresh();
    clock.advance(0);

    assertThat(changes)
        .extracting(c -> List.of(c.added(), c.changed(), c.removed()))
        .containsExactly(
            List.of(List.of(POD, DEPLOYMENT), List.of(), List.of()),
            List.of(List.of(WIDGET), List.of(changed), List.of()),
            List.of(List.of(), List.of(), List.of(WIDGET)));
    assertThat(changes.get(2).before()).isSameAs(changes.get(1).after());
  }

  @Test
  void hasGroupWaitsForItsOwnGroupOnly() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    server.served.remove(WIDGET);
    mapper.invalidate("example.com");
    assertThat(mapper.hasGroup("apps", true)).isTrue();
    assertThat(mapper.hasGroup("pps", false)).isTrue();
    assertThat(server.takeRequests()).isEmpty();
    assertThat(mapper.hasGroup("example.com", true)).isFalse();
  }
}
