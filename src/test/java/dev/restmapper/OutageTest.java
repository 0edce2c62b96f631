package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.reply;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.internal.wire.Reply;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Logs;
import dev.restmapper.support.SimulatedServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An outage is never an absence. */
class OutageTest extends SimulatedTest {
  @Test
  void aFailedReadKeepsHitsAndMakesMissesUnknown() {
    DynamicRestMapper mapper = warm(options -> options.reloadLimit(1, Duration.ofHours(1)));
    server.failWith(500);
    assertUnavailable(() -> mapper.find(WIDGET.gvk()));
    clock.advance(60_000);
    assertUnavailable(() -> mapper.find(GADGET.gvk()));
    assertUnavailable(() -> mapper.category("toys"));
    assertThat(server.takeRequests()).as("the last one is in back-off").hasSize(2);
    assertThat(mapper.mappingFor(POD.gvk())).isEqualTo(POD);
    assertThat(mapper.status().lastError().orElseThrow()).hasMessageContaining("HTTP 500");
  }

  @Test
  void failuresBackOffAndAreLoggedOnce() {
    try (Logs logs = new Logs()) {
      DynamicRestMapper mapper = warm();
      server.failWith(503);
      for (int i = 0; i < 6000; i++) {
        assertUnavailable(() -> mapper.find(WIDGET.gvk()));
        clock.advance(10);
      }
      assertThat(server.takeRequests()).hasSizeBetween(12, 20);
      server.failWith(0);
      mapper.refresh();
      assertThat(mapper.status().lastError()).isEmpty();
      assertThat(logs.warnings()).singleElement().asString().contains("HTTP 503");
      assertThat(logs.infos()).hasSize(1);
    }
  }

  @Test
  void retryAfterBindsEveryRead() {
    DynamicRestMapper mapper =
        warm(
            options -> options.timeout(Duration.ofSeconds(10)).pollInterval(Duration.ofSeconds(1)));
    server.override =
        path ->
            path.equals("/api")
                ? reply(500, "")
                : reply(429, null, Duration.ofSeconds(15), "Too many requests");
    assertUnavailable(mapper::refresh);
    server.failWith(0);
    server.takeRequests();
    assertUnavailable(() -> mapper.find(WIDGET.gvk()));
    assertThatThrownBy(mapper::refresh).hasMessageContainingAll("timed out", "429");
    assertThat(clock.millis()).isEqualTo(10_000);
    assertThat(server.takeRequests()).isEmpty();
    assertThat(mapper.refresh().mappings()).contains(POD);
    assertThat(clock.millis()).isEqualTo(15_000);
  }

  @Test
  void hitsSurviveAFailedReadAfterAReset() {
    DynamicRestMapper mapper = warm();
    server.failWith(500);
    mapper.reset();
    assertThat(mapper.mappingFor(POD.gvk())).isEqualTo(POD);
    assertThat(mapper.snapshot().mappings()).contains(POD);
    assertThat(server.takeRequests()).hasSize(2);
  }

  @Test
  void aFirstLoadThatFailsIsTriedAgainWithoutTokens() {
    DynamicRestMapper mapper = cold(options -> options.reloadLimit(1, Duration.ofHours(1)));
    server.failWith(401);
    for (int i = 0; i < 3; i++) {
      assertUnavailable(mapper::snapshot);
      clock.advance(8000);
    }
    server.failWith(0);
    assertThat(mapper.mappingFor(POD.gvk())).isEqualTo(POD);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailingGroupKeepsItsMappingsAndHarmsNoOther(boolean aggregated) {
    server.aggregated = aggregated;
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    server.staleGroups.add("example.com");
    assertThat(mapper.refresh().unavailableGroupVersions()).containsExactly("example.com/v1");
    assertThat(mapper.mappingFor(WIDGET.gvk())).isEqualTo(WIDGET);
    assertUnavailable(() -> mapper.find(new GroupKind("example.com", "Other")));
    assertThat(mapper.find(GADGET.gvk())).isEmpty();
    assertThatThrownBy(() -> mapper.resolve("others"))
        .isInstanceOf(NoMatchException.class)
        .hasMessageContaining("example.com/v1");
    server.staleGroups.clear();
    assertThat(mapper.find(new GroupKind("example.com", "Other"))).isEmpty();
  }

  @Test
  void aHungLegacyGroupTimesOutAndIsThenLeftAloneForAWhile() {
    server.aggregated = false;
    server.served.addAll(List.of(WIDGET, GADGET));
    server.override = path -> path.contains("/example.com/") ? new CompletableFuture<>() : null;
    DynamicRestMapper mapper = cold();
    assertThat(mapper.mappingFor(GADGET.gvk())).isEqualTo(GADGET);
    assertThat(clock.millis()).isEqualTo(4000);
    server.takeRequests();
    assertUnavailable(() -> mapper.find(WIDGET.gvk()));
    assertThat(server.takeRequests()).doesNotContain("/apis/example.com/v1");
    assertThat(clock.millis()).isEqualTo(4000);
    server.failWith(0);
    clock.advance(5000);
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    assertThat(mapper.snapshot()).isEqualTo(DiscoverySnapshot.of(server.served));
  }

  @Test
  void aReplyThatWasAskedForBeforeTheCallDoesNotSayNo() {
    server.aggregated = false;
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    delay(Map.of("/apis/example.com/v1", 3000));
    RestMapping added = SimulatedServer.kind("example.com", "v1", "Added");
    var early = mapper.findAsync(added.gvk());
    clock.advance(1500);
    server.served.add(added);
    assertThat(mapper.find(added.gvk())).contains(added);
    assertThat(early).isCompletedWithValue(Optional.empty());
  }

  @Test
  void aLookupInASlowLegacyGroupWaitsForIt() {
    server.aggregated = false;
    server.served.add(WIDGET);
    CompletableFuture<Reply> slow = new CompletableFuture<>();
    CompletableFuture<Reply> real = server.get("/apis/example.com/v1", "", null);
    server.override = path -> path.contains("/example.com/") ? slow : null;
    clock.schedule(SECONDS.toNanos(3), () -> slow.complete(real.join()));
    assertThat(cold().mappingFor(WIDGET.gvk())).isEqualTo(WIDGET);
  }

  @Test
  void aSlowLegacyGroupGivesNoStaleHitAfterAReset() {
    server.aggregated = false;
    server.served.add(WIDGET);
    DynamicRestMapper mapper = warm();
    RestMapping rescoped = RestMapping.builder(WIDGET.gvk(), "widgets", false).build();
    server.served.set(2, rescoped);
    CompletableFuture<Reply> slow = new CompletableFuture<>();
    CompletableFuture<Reply> real = server.get("/apis/example.com/v1", "", null);
    server.override = path -> path.contains("/example.com/") ? slow : null;
    clock.schedule(SECONDS.toNanos(3), () -> slow.complete(real.join()));
    mapper.reset();
    assertThat(mapper.mappingFor(WIDGET.gvk())).isEqualTo(rescoped);
    server.takeRequests();
    assertThat(mapper.mappingFor(WIDGET.gvk())).isEqualTo(rescoped);
    assertThat(server.takeRequests()).isEmpty();
  }

  @Test
  void aRealServerIsNeverTakenForTheMock() {
    DynamicRestMapper mapper = warm();
    server.override = path -> reply(404, "");
    assertUnavailable(mapper::refresh);
    server.override = path -> reply(200, "{\"kind\":\"List\",\"items\":[]}");
    assertUnavailable(mapper::refresh);
    server.override = path -> reply(404, "<html>No such route</html>");
    assertUnavailable(() -> cold().find(POD.gvk()));
  }

  @Test
  void afterARetryAfterAnInvalidatedHitDoesNotWait() {
    DynamicRestMapper mapper = warm();
    server.override = path -> reply(429, null, Duration.ofSeconds(30), "Too many requests");
    assertUnavailable(mapper::refresh);
    server.takeRequests();
    mapper.invalidate("apps");
    assertThat(mapper.mappingFor(DEPLOYMENT.gvk())).isEqualTo(DEPLOYMENT);
    mapper.reset();
    assertThat(mapper.resolve("pods")).isEqualTo(POD);
    assertThat(mapper.snapshot().mappings()).contains(POD);
    assertThat(mapper.hasGroup("apps", true)).isTrue();
    assertThat(mapper.findAsync(POD.gvk())).isCompletedWithValue(Optional.of(POD));
    assertThat(mapper.awaitKind(POD.gvk(), Duration.ofSeconds(10))).isCompletedWithValue(POD);
    assertUnavailable(() -> mapper.find(WIDGET.gvk()));
    assertThat(clock.millis()).isZero();
    assertThat(server.takeRequests()).isEmpty();
  }

  @Test
  void anExtensionServers429BindsItsOwnDocumentOnly() {
    server.aggregated = false;
    server.served.add(WIDGET);
    server.override =
        path ->
            path.contains("/example.com/")
                ? reply(429, null, Duration.ofSeconds(30), "Too many requests")
                : null;
    DynamicRestMapper mapper = cold();
    assertThat(mapper.mappingFor(POD.gvk())).isEqualTo(POD);
    assertThat(mapper.find(GADGET.gvk())).isEmpty();
    server.failWith(0);
    server.takeRequests();
    clock.advance(29_000);
    assertThatThrownBy(() -> mapper.find(WIDGET.gvk()))
        .isInstanceOf(DiscoveryUnavailableException.class)
        .hasMessageContaining("429");
    assertThat(server.takeRequests()).containsExactly("/apis");
    clock.advance(1000);
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
  }

  @Test
  void theApiServersOwn429sEndALegacyRead() {
    server.aggregated = false;
    IntStream.range(0, 100)
        .forEach(i -> server.served.add(SimulatedServer.kind("g" + i + ".test", "v1", "Thing")));
    DynamicRestMapper mapper = warm();
    server.override =
        path ->
            path.contains(".test/")
                ? reply(429, null, Duration.ofSeconds(30), "Too many requests")
                : null;
    assertUnavailable(mapper::refresh);
    assertUnavailable(() -> mapper.find(GADGET.gvk()));
    assertThat(server.takeRequests()).hasSizeLessThan(20);
  }
}
