package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.kind;
import static dev.restmapper.support.SimulatedServer.reply;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.internal.kinds.BuiltInGroups;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Logs;
import dev.restmapper.support.SimulatedServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What it takes for a removal or a "no". */
class AbsenceTest extends SimulatedTest {
  private static final String[] CRD_GROUPS = {"example.com", "other.example.com"};

  private DynamicRestMapper polling() {
    return warm(options -> options.pollInterval(Duration.ofSeconds(30)));
  }

  /** Returns the list that the mapper's removals go into. */
  private List<RestMapping> removalsOf(DynamicRestMapper mapper) {
    List<RestMapping> removed = new ArrayList<>();
    mapper.subscribe(change -> removed.addAll(change.removed()));
    clock.advance(0);
    return removed;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aServerThatStartsForAnHourRemovesNothing(boolean aggregated) {
    server.aggregated = aggregated;
    server.served.addAll(List.of(WIDGET, GADGET));
    DynamicRestMapper mapper = polling();
    DiscoverySnapshot before = mapper.snapshot();
    List<RestMapping> removed = removalsOf(mapper);
    server.startWithout(CRD_GROUPS);
    assertUnavailable(mapper::refresh);
    clock.advance(3_600_000);
    assertThat(mapper.snapshot().mappings()).isEqualTo(before.mappings());
    assertThat(mapper.snapshot().unavailableGroupVersions()).hasSize(aggregated ? 0 : 2);
    assertUnavailable(() -> mapper.find(new GroupKind("example.com", "Other")));
    assertUnavailable(() -> mapper.resolve("others"));

    server.served.remove(WIDGET);
    server.startWithout();
    clock.advance(8000);
    assertThat(removed).as("a true deletion").containsExactly(WIDGET);
    assertThat(mapper.status().lastError()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void a404FromAServerThatIsStillLoadingItsCrdsProvesNothing(boolean aggregated) {
    server.aggregated = aggregated;
    server.served.addAll(List.of(WIDGET, GADGET));
    DynamicRestMapper mapper = warm();
    List<RestMapping> removed = removalsOf(mapper);
    server.startWithout(CRD_GROUPS);
    server.stopRefusing();
    assertUnavailable(() -> cold().find(WIDGET.gvk()));
    assertUnavailable(() -> cold().resolve("widgets"));
    mapper.invalidate("example.com");
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    clock.advance(30_000);
    server.startWithout();
    clock.advance(120_000);
    assertThat(removed).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 5000, 30_000})
  void aFirstLookupNeedsNoReadyzToTellThatAServerIsStillLoading(int loadMillis) {
    server.served.add(WIDGET);
    server.override = path -> path.equals("/readyz") ? reply(403, "forbidden") : null;
    server.startWithout(CRD_GROUPS);
    server.stopRefusing();
    for (int millis = 100; millis < loadMillis; millis += 1000) {
      RestMapping loaded = kind("g" + millis + ".test", "v1", "A");
      clock.schedule(MILLISECONDS.toNanos(millis), () -> server.served.add(loaded));
    }
    clock.schedule(MILLISECONDS.toNanos(loadMillis), server::startWithout);
    var lookups =
        List.of(cold().findAsync(WIDGET.gvk()), cold().findAsync(WIDGET.gvk().groupKind()));
    clock.advance(10_000);
    for (var lookup : lookups) {
      if (loadMillis < 10_000) {
        assertThat(lookup).isCompletedWithValue(Optional.of(WIDGET));
      } else {
        assertThatThrownBy(() -> lookup.getNow(null))
            .hasCauseInstanceOf(DiscoveryUnavailableException.class);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aVersionThatOnlyOneOfSeveralLegacyRootsNamesIsRead(boolean refused) {
    server.aggregated = false;
    server.served.add(WIDGET);
    server.unlistedGroups.add("example.com");
    SimulatedServer ready = new SimulatedServer();
    ready.aggregated = false;
    ready.served.add(WIDGET);
    AtomicInteger roots = new AtomicInteger();
    server.override =
        path ->
            path.equals("/apis") && roots.incrementAndGet() == 2
                ? ready.get(path, "", null)
                : refused && path.contains("example.com") ? reply(503, "starting") : null;
    DiscoverySnapshot first = cold().refresh();
    assertThat(first.mappings().contains(WIDGET)).isEqualTo(!refused);
    assertThat(first.unavailableGroupVersions()).hasSize(refused ? 1 : 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCrdThatIsNotYetEstablishedIsAbsentAndNotUnavailable(boolean aggregated) {
    server.aggregated = aggregated;
    server.served.add(WIDGET);
    server.override = path -> path.equals("/readyz") ? reply(200, "ok") : null;
    server.startWithout(CRD_GROUPS);
    server.stopRefusing();
    DynamicRestMapper mapper = cold();
    assertThat(mapper.find(WIDGET.gvk())).isEmpty();
    assertThat(clock.millis()).isBetween(2500L, 2600L);
    clock.restartStopwatch();
    assertThat(mapper.find(WIDGET.gvk().groupKind())).isEmpty();
    assertThat(clock.millis()).isZero();
    assertThat(mapper.snapshot().unavailableGroupVersions()).isEmpty();
    server.startWithout();
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKindWhoseCrdComesBackAndIsNeverEstablishedGoesInTheEnd(boolean aggregated) {
    server.aggregated = aggregated;
    server.served.add(WIDGET);
    DynamicRestMapper mapper = polling();
    server.override = path -> path.equals("/readyz") ? reply(200, "ok") : null;
    server.startWithout(CRD_GROUPS);
    server.stopRefusing();
    mapper.invalidate("example.com");
    clock.advance(89_000);
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    assertUnavailable(() -> mapper.find(new GroupKind("example.com", "Other")));
    assertThat(mapper.find(GADGET.gvk())).isEmpty();
    clock.advance(3000);
    assertThat(mapper.find(WIDGET.gvk())).isEmpty();
    assertThat(mapper.snapshot().unavailableGroupVersions()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aVersionThatStaysInDoubtHoldsUpNoHitAndNoRefresh(boolean thenRefused) {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    server.startWithout(CRD_GROUPS);
    server.stopRefusing();
    server.override = path -> path.equals("/readyz") ? reply(200, "ok") : null;
    mapper.invalidate("example.com");
    clock.advance(100);
    if (thenRefused) {
      server.override = path -> path.contains("example.com") ? reply(503, "starting") : null;
    }
    clock.advance(21_000);
    clock.restartStopwatch();
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    assertThat(clock.millis()).isZero();
    server.override = path -> path.equals("/readyz") ? reply(200, "ok") : null;
    assertThat(mapper.refresh().mappings()).contains(WIDGET);
    assertThat(clock.millis()).isLessThanOrEqualTo(3000);
  }

  @Test
  void aLegacyVersionThatWasRefusedIsUnavailableWhenTheRootNamesItAgain() {
    server.aggregated = false;
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    server.startWithout(CRD_GROUPS);
    server.inFlight =
        path -> {
          if (path.equals("/apis/example.com/v1")) {
            server.startWithout();
          }
        };
    assertThat(mapper.refresh().unavailableGroupVersions()).containsExactly("example.com/v1");
    assertThat(mapper.refresh().unavailableGroupVersions()).isEmpty();
  }

  @Test
  void aGroupsDocumentThatCannotBeHadProvesNothing() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    server.served.remove(WIDGET);
    server.override = path -> path.equals("/apis/example.com") ? reply(503, "starting") : null;
    mapper.invalidate("example.com");
    clock.advance(3_600_000);
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    mapper.invalidateDeleted("example.com", "widgets");
    assertThat(mapper.current().orElseThrow().mappings()).contains(WIDGET);
    clock.advance(10);
    assertThat(mapper.current().orElseThrow().mappings()).doesNotContain(WIDGET);
  }

  @Test
  void timeBetweenTwoStartsDoesNotCountAsProof() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    List<RestMapping> removed = removalsOf(mapper);
    for (int start = 0; start < 2; start++) {
      server.startWithout(CRD_GROUPS);
      mapper.invalidate("example.com");
      clock.advance(600_000);
      server.stopRefusing();
      mapper.invalidate("example.com");
      clock.advance(200);
    }
    assertThat(removed).isEmpty();
  }

  @Test
  void aDeletionWaitsForTheGroupsDocumentToFollowButNotForEver() {
    server.served.addAll(List.of(WIDGET, GADGET));
    DynamicRestMapper mapper = warm();
    SimulatedServer before = new SimulatedServer();
    before.served.addAll(List.of(WIDGET, GADGET));
    server.override = path -> path.endsWith("example.com") ? before.get(path, "", null) : null;
    server.served.remove(WIDGET);
    clock.schedule(MILLISECONDS.toNanos(30), () -> before.served.remove(WIDGET));
    assertThat(mapper.refresh().mappings()).doesNotContain(WIDGET);
    assertThat(clock.millis()).isBetween(50L, 100L);

    server.served.remove(GADGET);
    mapper.invalidate(GADGET.gvk().group());
    clock.advance(89_000);
    assertThat(mapper.current().orElseThrow().mappings()).contains(GADGET);
    clock.advance(2_000);
    assertThat(mapper.current().orElseThrow().mappings()).doesNotContain(GADGET);
  }

  @Test
  void aReadyzThatHangsDelaysTheFirstNoByLessThanASecond() {
    server.override = path -> path.equals("/readyz") ? new CompletableFuture<>() : null;
    assertThat(cold().find(WIDGET.gvk())).isEmpty();
    assertThat(clock.millis()).isEqualTo(400);
  }

  @Test
  void aStartingServerSaysNoToNoFirstLookup() {
    server.served.add(WIDGET);
    server.startWithout(CRD_GROUPS);
    List<Consumer<DynamicRestMapper>> calls =
        List.of(
            m -> m.find(WIDGET.gvk()),
            m -> m.find(WIDGET.gvk().groupKind()),
            m -> m.findProven(WIDGET.gvk()),
            m -> m.resolve("widgets"),
            m -> m.category("toys"),
            m -> m.hasGroup("example.com", true),
            m -> m.hasGroup("com", false),
            DynamicRestMapper::refresh);
    for (Consumer<DynamicRestMapper> call : calls) {
      assertUnavailable(() -> call.accept(cold()));
      DynamicRestMapper afterAHit = cold();
      assertThat(afterAHit.mappingFor(POD.gvk())).isEqualTo(POD);
      assertUnavailable(() -> call.accept(afterAHit));
    }
    DynamicRestMapper mapper = cold();
    assertUnavailable(mapper::snapshot);
    var wait = mapper.awaitKind(WIDGET.gvk(), Duration.ofSeconds(20));
    clock.advance(20_000);
    assertThatThrownBy(() -> wait.getNow(null))
        .hasCauseInstanceOf(DiscoveryUnavailableException.class);
    assertUnavailable(mapper::snapshot);
    assertThat(mapper.current().orElseThrow().mappings()).containsExactly(POD, DEPLOYMENT);
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 406})
  void behindAFrontThatRefusesTheCheckItLoadsAndSaysNoOnlyToAMissThatNamesItsGroup(int code) {
    server.override =
        path -> path.contains(".invalid") || path.equals("/readyz") ? reply(code, "no") : null;
    DynamicRestMapper mapper = cold(DynamicRestMapper.Builder::loadOnStart);
    clock.advance(60_000);
    assertThat(mapper.status().lastRead()).isPresent();
    assertThat(mapper.status().lastError()).isEmpty();
    assertThat(server.takeRequests()).hasSize(4);
    assertThat(mapper.current()).containsSame(mapper.refresh());
    assertThat(mapper.findProven(WIDGET.gvk())).isEmpty();
    assertThatThrownBy(() -> mapper.resolve("widgets"))
        .isInstanceOf(DiscoveryUnavailableException.class)
        .hasMessageContaining("HTTP " + code);

    server.takeRequests();
    for (int i = 0; i < 1000; i++) {
      assertUnavailable(() -> mapper.resolve("widgets"));
    }
    assertThat(server.takeRequests()).as("the limit still holds").hasSizeLessThanOrEqualTo(4 * 10);

    server.override =
        path ->
            path.contains(".invalid")
                ? reply(code, "no")
                : path.equals("/readyz") ? reply(200, "ok") : null;
    clock.advance(1000);
    assertThatThrownBy(() -> mapper.resolve("widgets")).isInstanceOf(NoMatchException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 503})
  void aCheckThatFailsDoesNotFailAGoodRead(int code) {
    server.override = path -> path.contains(".invalid") ? reply(code, "busy") : null;
    DynamicRestMapper mapper = cold(DynamicRestMapper.Builder::loadOnStart);
    clock.advance(0);
    assertThat(mapper.current().orElseThrow().mappings()).containsExactly(POD, DEPLOYMENT);
    assertThat(mapper.status().lastError()).isEmpty();
    assertUnavailable(() -> mapper.find(WIDGET.gvk()));
    server.failWith(0);
    clock.advance(5000);
    assertThat(clock.pendingTasks()).isZero();
    assertThat(mapper.find(WIDGET.gvk())).isEmpty();
  }

  @Test
  void noHitAnswersFromAReadThatCurrentDoesNotShow() {
    server.override = path -> path.equals("/apis") ? reply(503, "") : null;
    DynamicRestMapper mapper = cold();
    assertUnavailable(() -> mapper.find(POD.gvk()));
    assertThat(mapper.current()).isEmpty();
    server.failWith(0);
    clock.advance(250);
    assertThat(mapper.find(POD.gvk())).contains(POD);
    assertThat(mapper.current().orElseThrow().mappings()).containsExactly(POD, DEPLOYMENT);
  }

  @Test
  void aReadyServerDoesNotVouchForAStartingOnesRoot() {
    server.served.add(WIDGET);
    SimulatedServer starting = new SimulatedServer();
    starting.served.add(WIDGET);
    starting.startWithout(CRD_GROUPS);
    for (int servers = 2; servers <= 3; servers++) {
      for (int first = 0; first < servers; first++) {
        int count = servers;
        AtomicInteger turn = new AtomicInteger(first);
        server.override =
            path -> turn.incrementAndGet() % count == 0 ? starting.get(path, "", null) : null;
        assertThat(cold().resolve("widgets")).isEqualTo(WIDGET);
      }
    }
  }

  @Test
  void aPartialRootCostsFewRequestsAndKeepsTheOrder() {
    RestMapping preferred = kind("example.com", "v2", "Widget");
    server.served.addAll(List.of(preferred, WIDGET));
    IntStream.range(0, 300)
        .forEach(i -> server.served.add(kind("g" + i + ".test", "v1", "Widget")));
    DynamicRestMapper mapper = warm();
    DiscoverySnapshot before = mapper.snapshot();
    List<RestMapping> all = List.copyOf(server.served);
    server.served.retainAll(List.of(POD, DEPLOYMENT, WIDGET, all.get(200)));
    server.starting = true;
    mapper.invalidate("example.com");
    assertThat(mapper.resolve("widgets")).isEqualTo(preferred);
    assertThat(server.takeRequests()).as("two roots, six versions").hasSize(8);
    clock.advance(60_000);
    assertThat(server.takeRequests()).hasSizeLessThan(4 * 60);
    assertThat(mapper.snapshot()).isSameAs(before);
  }

  /** Whatever /readyz answers, unless it names the step that loads CRDs. */
  @Test
  void aFirstNoNeedsNoWaitWhateverTheSeed() {
    for (long seed = 0; seed < 500; seed++) {
      int status = List.of(200, 403, 404, 429, 500).get((int) seed % 5);
      SimulatedTest run = new SimulatedTest(seed) {};
      run.server.override =
          path ->
              path.startsWith("/api")
                  ? null
                  : reply(status, null, Duration.ofSeconds(30), "[-]etcd failed");
      assertThat(run.cold().find(WIDGET.gvk())).isEmpty();
      assertThat(run.clock.millis()).isZero();
      assertThat(run.server.takeRequests()).hasSize(9);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOrdinaryDeletionTakesOneRead(boolean aggregated) {
    server.aggregated = aggregated;
    // Its name is like a built-in group's, and it is not one.
    RestMapping gateway = kind("gateway.networking.k8s.io", "v1", "Gateway");
    server.served.addAll(List.of(WIDGET, gateway));
    IntStream.range(0, 20).forEach(i -> server.served.add(kind("g" + i + ".test", "v1", "Thing")));
    DynamicRestMapper mapper = warm();
    server.served.retainAll(List.of(POD, DEPLOYMENT));
    assertThat(mapper.refresh().mappings()).containsExactly(POD, DEPLOYMENT);
    assertThat(clock.millis()).isZero();
    assertThat(server.takeRequests())
        .as("each version and its group, and the CRDs that were asked for before the first 403")
        .hasSizeBetween((aggregated ? 2 : 4) + 2 * 22 + 1, (aggregated ? 2 : 4) + 2 * 22 + 8)
        .doesNotHaveDuplicates();
    assertThat(clock.pendingTasks()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aVersionThatIsServedButNotListedIsFoundAndKept(boolean aggregated) {
    server.aggregated = aggregated;
    server.served.addAll(List.of(WIDGET, GADGET));
    server.unlistedGroups.addAll(List.of(CRD_GROUPS));
    DynamicRestMapper mapper = polling();
    List<RestMapping> removed = removalsOf(mapper);
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    assertThat(mapper.find(GADGET.gvk().groupKind())).contains(GADGET);
    assertThat(cold().resolve("widgets.example.com")).isEqualTo(WIDGET);
    assertThat(cold().hasGroup("example.com", true)).isTrue();
    var wait = cold().awaitKind(WIDGET.gvk(), Duration.ofSeconds(1));
    clock.advance(300_000);
    assertThat(wait).isCompletedWithValue(WIDGET);
    assertThat(removed).isEmpty();
    server.served.remove(WIDGET);
    clock.advance(30_000);
    assertThat(removed).containsExactly(WIDGET);
  }

  @Test
  void aGatewaysOwn404ProvesNothingUnlessTheServerIsBehindIt() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    server.served.remove(WIDGET);
    server.override = path -> path.equals("/apis") ? null : reply(404, "");
    mapper.invalidate("example.com");
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    assertUnavailable(() -> mapper.find(GADGET.gvk()));
    server.override =
        path -> path.startsWith("/apis/") ? reply(404, "<html>Not found</html>") : null;
    assertThat(mapper.refresh().mappings()).doesNotContain(WIDGET);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aServerThatTrailsRemovesNoNewKind(boolean aggregated) {
    server.aggregated = aggregated;
    DynamicRestMapper mapper = warm();
    List<RestMapping> removed = removalsOf(mapper);
    server.served.add(WIDGET);
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    server.served.remove(WIDGET);
    clock.schedule(MILLISECONDS.toNanos(700), () -> server.served.add(WIDGET));
    assertThat(mapper.refresh().mappings()).contains(WIDGET);
    clock.advance(10_000);
    assertThat(removed).isEmpty();
  }

  @Test
  void aServerThatTrailsDoesNotBringBackAReplacedCrd() {
    for (RestMapping successor :
        List.of(
            RestMapping.builder(WIDGET.gvk(), "widgets", false).build(),
            RestMapping.builder(WIDGET.gvk(), "widgetry", true).build())) {
      server.served.retainAll(List.of(POD, DEPLOYMENT));
      server.served.add(WIDGET);
      DynamicRestMapper mapper = warm();
      server.served.set(2, successor);
      DiscoverySnapshot replaced = mapper.refresh();
      assertThat(replaced.mappings()).containsExactly(POD, DEPLOYMENT, successor);
      server.served.set(2, WIDGET);
      mapper.invalidate("example.com");
      clock.advance(700);
      assertThat(mapper.current()).containsSame(replaced);
      server.served.set(2, successor);
      assertThat(mapper.refresh()).isSameAs(replaced);
    }
  }

  @Test
  void aNewKindThatIsDeletedGoesAfterASecondLookAndNoCallerIsToldOtherwise() {
    List<Function<DynamicRestMapper, Optional<RestMapping>>> calls =
        List.of(
            m -> m.refresh().find(WIDGET.gvk()),
            m -> {
              m.invalidate("example.com");
              return m.find(WIDGET.gvk());
            });
    for (var call : calls) {
      DynamicRestMapper mapper = warm();
      server.served.add(WIDGET);
      mapper.refresh();
      server.served.remove(WIDGET);
      assertThat(call.apply(mapper)).isEmpty();
      assertThat(clock.millis()).isEqualTo(1500);
    }
  }

  @Test
  void aReportedDeletionNeedsNoSecondLookButStillNeedsTheServersWord() {
    DynamicRestMapper mapper = warm();
    server.served.add(WIDGET);
    mapper.refresh();
    mapper.invalidateDeleted("example.com", "widgets");
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    server.served.remove(WIDGET);
    assertThat(mapper.refresh().mappings()).doesNotContain(WIDGET);
    assertThat(clock.millis()).isZero();

    // What is created next is new again.
    mapper.invalidate("example.com");
    server.served.add(WIDGET);
    mapper.refresh();
    server.served.remove(WIDGET);
    clock.advance(1000);
    assertThat(mapper.current().orElseThrow().mappings()).contains(WIDGET);
  }

  @Test
  void aReportedDeletionIsSeenAtTheRecheckAfterAServerThatTrailsShowsIt() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    mapper.invalidateDeleted("example.com", "widgets");
    clock.advance(880);
    server.served.remove(WIDGET);
    clock.advance(1600);
    assertThat(mapper.current().orElseThrow().mappings()).doesNotContain(WIDGET);
  }

  @ParameterizedTest
  @CsvSource({"true, apps", "false, apps", "true, lifecycle.k8s.io"})
  void aBuiltInGroupGoesOnlyAfterFourMinutesOfAgreement(boolean aggregated, String group) {
    server.aggregated = aggregated;
    server.etcd = List::of;
    RestMapping builtIn = kind(group, "v1", "Eviction");
    server.served.add(builtIn);
    DynamicRestMapper mapper = polling();
    server.served.remove(builtIn);
    while (clock.millis() < 239_000) {
      assertThat(mapper.refresh().mappings()).contains(builtIn);
      clock.advance(500);
    }
    clock.advance(2000);
    assertThat(mapper.snapshot().mappings()).doesNotContain(builtIn);
  }

  @Test
  void everyGroupOfARecordedReleaseIsBuiltIn() {
    assertThat(
            Stream.of("1.25", "1.29", "1.34")
                .flatMap(v -> Snapshots.builtIn(v).mappings().stream()))
        .allMatch(mapping -> BuiltInGroups.contains(mapping.gvk().group()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a witness", "a failed root", "a failed document"})
  void theFourMinutesStartAgainAfter(String interruption) {
    DynamicRestMapper mapper = polling();
    List<RestMapping> removed = removalsOf(mapper);
    for (int i = 0; i < 5; i++) {
      server.served.remove(DEPLOYMENT);
      clock.advance(230_000);
      switch (interruption) {
        case "a witness" -> server.served.add(DEPLOYMENT);
        case "a failed root" -> server.failWith(500);
        default -> server.override = path -> path.contains("apps") ? reply(503, "") : null;
      }
      clock.advance(6000);
      server.failWith(0);
    }
    server.served.remove(DEPLOYMENT);
    clock.advance(239_000);
    assertThat(removed).isEmpty();
    clock.advance(32_000);
    assertThat(removed).containsExactly(DEPLOYMENT);
  }

  @Test
  void debugLinesSayWhyEachReadHappenedAndWhatItDecided() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    server.served.retainAll(List.of(POD));
    try (Logs logs = Logs.withDebug()) {
      mapper.refresh();
      mapper.invalidate("two\nlines");
      clock.advance(15);
      assertThat(String.join("\n", logs.debugs()))
          .contains(
              "Read 2 of discovery begins for [REFRESH], and covers every group",
              "/apis/example.com/v1 lacks widgets, which is removed: DOCUMENT_ALONE",
              "/apis/apps/v1 lacks deployments, which stays: BUILT_IN",
              "Read 2 of discovery worked. It leaves 2 mappings where there were 3",
              "until their absence is proven: [apps]",
              "Read 3 of discovery begins for [INVALIDATE], and covers [two lines]");
    }
  }
}
