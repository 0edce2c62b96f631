package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.crdPath;
import static dev.restmapper.support.SimulatedServer.kind;
import static dev.restmapper.support.SimulatedServer.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Removals by a mapper that may read CRDs. */
class CrdProofTest extends SimulatedTest {
  private static final RestMapping RESCOPED =
      RestMapping.builder(WIDGET.gvk(), "widgets", false).build();

  private final List<RestMapping> etcd = new ArrayList<>(List.of(WIDGET, GADGET));

  @BeforeEach
  void install() {
    server.served.addAll(etcd);
    server.etcd = () -> etcd;
  }

  private DynamicRestMapper polling() {
    return warm(options -> options.pollInterval(Duration.ofSeconds(30)));
  }

  private static List<RestMapping> mappingsOf(DynamicRestMapper mapper) {
    return mapper.current().orElseThrow().mappings();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKindStaysForAsLongAsItsCrdServesIt(boolean aggregated) {
    server.aggregated = aggregated;
    DynamicRestMapper mapper = polling();
    server.served.remove(WIDGET);
    clock.advance(3_600_000);
    assertThat(mappingsOf(mapper)).contains(WIDGET);
    assertThat(server.takeRequests())
        .filteredOn(crdPath(WIDGET)::equals)
        .as("one for each poll")
        .hasSizeBetween(120, 135);
    assertUnavailable(() -> mapper.find(kind("example.com", "v1", "Other").gvk()));
    etcd.remove(WIDGET);
    clock.advance(30_000);
    assertThat(mappingsOf(mapper)).doesNotContain(WIDGET);
  }

  @Test
  void aServerThatIsBehindCannotReplaceAKindWithItsPredecessor() {
    DynamicRestMapper mapper = polling();
    server.served.set(2, RESCOPED);
    clock.advance(600_000);
    assertThat(mappingsOf(mapper)).contains(WIDGET).doesNotContain(RESCOPED);
    etcd.set(0, RESCOPED);
    clock.advance(5000);
    assertThat(mappingsOf(mapper)).contains(RESCOPED).doesNotContain(WIDGET);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 401, 429, 500, 503})
  void aCrdThatCannotBeReadKeepsItsKindUntilTheFaultEnds(int code) {
    DynamicRestMapper mapper = warm();
    server.served.remove(WIDGET);
    etcd.remove(WIDGET);
    server.cutOff = code == 0;
    server.override = path -> code != 0 && path.equals(crdPath(WIDGET)) ? reply(code, "") : null;
    mapper.invalidate("example.com");
    clock.advance(600_000);
    assertThat(mappingsOf(mapper)).contains(WIDGET);
    assertThat(server.takeRequests()).hasSizeLessThan(600);
    server.cutOff = false;
    server.failWith(0);
    clock.advance(15_000);
    assertThat(mappingsOf(mapper)).doesNotContain(WIDGET);
  }

  @Test
  void aReportedDeletionNeedsNoCrd() {
    DynamicRestMapper mapper = warm();
    server.served.remove(WIDGET);
    server.cutOff = true;
    mapper.invalidateDeleted("example.com", "widgets");
    assertThat(mapper.find(WIDGET.gvk())).isEmpty();
    assertThat(server.takeRequests()).containsExactly("/apis", "/apis/example.com/v1");
  }

  static Stream<List<RestMapping>> crdsThatAgree() {
    return Stream.of(
        List.of(),
        List.of(RESCOPED),
        List.of(kind("example.com", "v2", "Widget")),
        List.of(
            RestMapping.builder(GroupVersionKind.of("example.com/v1", "Other"), "widgets", true)
                .build()));
  }

  @ParameterizedTest
  @MethodSource("crdsThatAgree")
  void aKindGoesOnceItsCrdAgreesAndItIsOldEnough(List<RestMapping> stored) {
    DynamicRestMapper mapper = cold();
    mapper.snapshot();
    server.etcd = () -> stored;
    // The group's document goes on naming the version, which would hold it without the CRD.
    server.startWithout("example.com");
    server.stopRefusing();
    mapper.invalidate("example.com");
    clock.advance(1499);
    assertThat(mappingsOf(mapper)).contains(WIDGET);
    clock.advance(1);
    assertThat(mappingsOf(mapper)).doesNotContain(WIDGET);
  }

  @Test
  void aRemovalIsConfirmedByAReportOrByItsCrdButNotAgainstALiveWatch() {
    DynamicRestMapper mapper = warm();
    MapperInternals internals = MapperInternals.of(mapper);
    server.served.removeAll(etcd);
    etcd.clear();
    mapper.invalidateDeleted(GADGET.gvk().group(), "gadgets");
    mapper.refresh();
    clock.advance(60_000);
    assertThat(internals.isDeletionConfirmed(GADGET, true)).isTrue();
    assertThat(internals.isDeletionConfirmed(WIDGET, false)).isTrue();
    assertThat(internals.isDeletionConfirmed(WIDGET, true))
        .as("it may be an APIService's")
        .isFalse();

    server.etcd = null;
    server.served.add(WIDGET);
    mapper.refresh();
    server.served.remove(WIDGET);
    assertThat(mapper.refresh().mappings()).doesNotContain(WIDGET);
    assertThat(internals.isDeletionConfirmed(WIDGET, false)).isFalse();
  }

  @Test
  void a404ThatIsNotAStatusDoesNotComeFromEtcd() {
    DynamicRestMapper mapper = warm();
    server.startWithout("example.com");
    server.stopRefusing();
    server.override =
        path -> path.equals(crdPath(WIDGET)) ? reply(404, "<html>Blocked</html>") : null;
    mapper.invalidate("example.com");
    clock.advance(60_000);
    assertThat(mappingsOf(mapper)).contains(WIDGET);
  }

  @Test
  void a403IsRememberedForAMinute() {
    RestMapping last = kind("last.example.com", "v1", "Thing");
    server.served.add(last);
    server.etcd = null;
    DynamicRestMapper mapper = warm();
    for (RestMapping deleted : List.of(WIDGET, GADGET, last)) {
      server.served.remove(deleted);
      assertThat(mapper.refresh().mappings()).doesNotContain(deleted);
      clock.advance(40_000);
    }
    assertThat(server.takeRequests())
        .filteredOn(path -> path.contains("customresourcedefinitions"))
        .containsExactly(crdPath(WIDGET), crdPath(last));
  }
}
