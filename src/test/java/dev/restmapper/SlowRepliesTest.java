package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.kind;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies that a read leaves behind, and that a later read collects. */
class SlowRepliesTest extends SimulatedTest {
  private static final RestMapping WIDGET_V2 = kind("example.com", "v2", "Widget");
  private static final String GROUP = "/apis/example.com";
  private static final String V1 = GROUP + "/v1";
  private static final String V2 = GROUP + "/v2";

  @ParameterizedTest
  @CsvSource({"1500, 1600", "5000, 5020", "1500, 4000"})
  void twoSlowVersionsOfALegacyGroupAreEachAskedForOnce(int first, int second) {
    server.aggregated = false;
    server.served.addAll(List.of(WIDGET, WIDGET_V2));
    delay(Map.of(V1, first, V2, second));
    DynamicRestMapper mapper = cold();
    assertThat(mapper.find(WIDGET_V2.gvk())).contains(WIDGET_V2);
    clock.advance(600_000);
    assertThat(server.takeRequests()).containsOnlyOnce(V1, V2);
    clock.restartStopwatch();
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    assertThat(clock.millis()).isZero();
  }

  @Test
  void versionsThatAreSlowInTurnDoNotKeepAGroupStale() {
    server.aggregated = false;
    server.served.addAll(List.of(WIDGET, WIDGET_V2));
    delay(Map.of(V1, 3000));
    DynamicRestMapper mapper = warm();
    delay(Map.of(V1, 3000, V2, 3000));
    clock.advance(600_000);
    assertThat(server.takeRequests()).containsExactly("/apis");
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
  }

  @Test
  void missesInTwoSlowVersionsAreBothAnswered() {
    server.served.addAll(List.of(WIDGET, WIDGET_V2));
    DynamicRestMapper mapper = warm();
    delay(Map.of(V1, 1500, V2, 1600));
    var other = mapper.findAsync(new GroupVersionKind("example.com", "v2", "Absent"));
    assertThat(mapper.find(new GroupVersionKind("example.com", "v1", "Absent"))).isEmpty();
    clock.advance(0);
    assertThat(other).isCompletedWithValue(Optional.empty());
    assertThat(server.takeRequests()).containsOnlyOnce(V1, V2);
  }

  @Test
  void aProofOfSeveralSlowDocumentsEnds() {
    server.served.add(WIDGET);
    server.unlistedGroups.add("example.com");
    DynamicRestMapper mapper = warm();
    delay(Map.of(GROUP, 1500, V1, 1500));
    assertThat(mapper.find(new GroupKind("example.com", "Absent"))).isEmpty();
    assertThat(server.takeRequests()).containsOnlyOnce(GROUP, V1);
  }

  @Test
  void aReplyThatWasAskedForBeforeAKindCameDoesNotRemoveIt() {
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    delay(Map.of(V1, 6000));
    RestMapping added = kind("example.com", "v1", "Added");
    var miss = mapper.findAsync(added.gvk());
    clock.advance(1100);
    server.served.add(added);
    assertThat(mapper.refresh().mappings()).contains(added);
    clock.advance(2000);
    server.startWithout("example.com");
    mapper.invalidate("example.com");
    clock.advance(3000);
    assertThat(mapper.current().orElseThrow().mappings()).contains(added);
    assertThat(miss).isCompletedWithValue(Optional.of(added));
  }

  @ParameterizedTest
  @ValueSource(ints = {500, 1500})
  void aReplyThatWasAskedForBeforeTheCallDoesNotSayNo(int millisAfterTheRequest) {
    server.aggregated = false;
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    delay(Map.of(V1, 3000));
    RestMapping added = kind("example.com", "v1", "Added");
    var early = mapper.findAsync(added.gvk());
    clock.advance(millisAfterTheRequest);
    server.served.add(added);
    assertThat(mapper.find(added.gvk())).contains(added);
    assertThat(early).isCompletedWithValue(Optional.empty());
    assertThat(server.takeRequests()).filteredOn(V1::equals).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"500, 0", "1500, 0", "1500, 2000"})
  void aReplyThatWasAskedForBeforeAnInvalidationGivesNoHit(int before, int after) {
    server.aggregated = false;
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    delay(Map.of(V1, 3000));
    var miss = mapper.findAsync(new GroupKind("example.com", "Absent"));
    clock.advance(before);
    RestMapping rescoped = RestMapping.builder(WIDGET.gvk(), "widgets", false).build();
    server.served.set(2, rescoped);
    mapper.invalidate("example.com");
    clock.advance(after);
    assertThat(mapper.find(WIDGET.gvk())).contains(rescoped);
    assertThat(miss).isCompletedWithValue(Optional.empty());
  }
}
