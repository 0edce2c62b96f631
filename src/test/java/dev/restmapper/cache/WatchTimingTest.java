package dev.restmapper.cache;

import static dev.restmapper.support.SimulatedResource.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.restmapper.internal.wire.StreamFailure;
import dev.restmapper.support.SimulatedResource;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When the list-and-watch sends what, and what a kind's state says meanwhile. */
class WatchTimingTest {
  private final SimulatedKind kind = new SimulatedKind(1);
  private final SimulatedResource server = kind.server;
  private final SimulatedKind.Tally handler = kind.subscribe();

  @BeforeEach
  void fill() {
    server.put("a", "one", "first");
  }

  @Test
  void aQuietKindCostsAtMostOneRequestAMinuteAndStaysSynced() {
    kind.start();
    assertThat(kind.statesDuring(3_600_000)).containsOnly(CacheState.SYNCED);
    assertThat(server.lists()).hasSize(1);
    assertThat(server.watches()).hasSizeBetween(45, 60);
    assertThat(handler.heard()).containsExactly("ADDED a/one");
  }

  @Test
  void aRenewalStartsFromTheLastBookmark() {
    kind.start();
    server.compact();
    server.bookmark();
    server.endWatches();
    assertThat(kind.statesDuring(1000)).containsOnly(CacheState.SYNCED);
    assertThat(server.lists()).hasSize(1);
    assertThat(Iterables.getLast(server.watches()).parameter("resourceVersion"))
        .isEqualTo("" + server.version());
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void aSilentConnectionIsNoticedWithinNinetySeconds(long seed) {
    SimulatedKind own = new SimulatedKind(seed * 7919);
    own.start();
    Instant silentFrom = own.clock.wallClock();
    own.server.silenceConnections();
    own.server.rejection = request -> StreamFailure.of("no route to host");
    own.clock.advance(90_000);
    assertThat(own.state()).isEqualTo(CacheState.STALLED);
    assertThat(own.cache.status().lastSynced().orElseThrow()).isBeforeOrEqualTo(silentFrom);
    assertThat(own.server.openRequests()).isZero();
  }

  @Test
  void aListThatFallsSilentIsSentAgain() {
    server.rejection =
        request -> {
          if (server.requests.size() == 1) {
            kind.clock.schedule(1, server::silenceConnections);
          }
          return null;
        };
    kind.start();
    assertThat(kind.state()).isEqualTo(CacheState.SYNCING);
    kind.clock.advance(90_000);
    assertThat(kind.state()).isEqualTo(CacheState.SYNCED);
    assertThat(server.lists()).hasSize(2);
  }

  @Test
  void afterAnOutageItIsNotSyncedUntilItHasCaughtUp() {
    kind.start();
    server.rejection = request -> status(503, 0);
    server.dropConnections();
    kind.clock.advance(5000);
    server.delete("a", "one");
    // So that the list takes a while.
    for (int i = 0; i < 100; i++) {
      server.put("a", "w" + i, "");
    }
    server.compact();
    server.rejection = request -> null;
    while (kind.state() != CacheState.SYNCED && kind.clock.millis() < 60_000) {
      kind.clock.advance(1);
    }
    assertThat(kind.stored()).isEqualTo(server.objects);
    assertThat(server.lists()).hasSize(2);
  }

  @Test
  void anExpiryThatComesLateAfterAnOutageIsReportedAtOnce() {
    kind.start();
    server.rejection = request -> status(503, 0);
    server.dropConnections();
    kind.clock.advance(100);
    server.rejection =
        request -> {
          if (request.query().contains("limit=500")) {
            kind.clock.schedule(1, server::silenceConnections);
          }
          return null;
        };
    kind.clock.advance(1000);
    assertThat(kind.state()).isEqualTo(CacheState.SYNCED);
    server.sendToWatches("{\"type\":\"ERROR\",\"object\":{\"code\":410}}");
    kind.clock.advance(10);
    assertThat(kind.state()).isEqualTo(CacheState.STALLED);
  }

  @Test
  void aClusterThatWasRestoredInAShortOutageIsListedAgain() {
    kind.start();
    server.rejection = request -> StreamFailure.of("Connection refused");
    server.dropConnections();
    kind.clock.advance(10_000);
    server.restoreAnEmptyBackup();
    server.put("a", "other", "");
    server.rejection = request -> null;
    while (kind.state() != CacheState.SYNCED && kind.clock.millis() < 60_000) {
      kind.clock.advance(1);
    }
    assertThat(handler.heard()).containsExactly("ADDED a/one", "ADDED a/other", "DELETED a/one");
  }

  @Test
  void aRestoreIsNoticedThoughItsOutageShowsOnlyAs429() {
    kind.start();
    server.rejection = request -> status(429, 1);
    server.endWatches();
    kind.clock.advance(10_000);
    server.restoreAnEmptyBackup();
    server.rejection = request -> null;
    kind.clock.advance(20_000);
    assertThat(handler.heard()).containsExactly("ADDED a/one", "DELETED a/one");
  }

  @Test
  void aShortOutageCostsOneSmallList() {
    kind.start();
    server.rejection = request -> StreamFailure.of("Connection refused");
    server.dropConnections();
    kind.clock.advance(5000);
    server.requests.clear();
    server.rejection = request -> null;
    kind.clock.advance(15_000);
    assertThat(kind.statesDuring(300_000)).containsOnly(CacheState.SYNCED);
    assertThat(server.checks()).hasSize(1);
    assertThat(server.lists()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 15, 45})
  void watchesThatKeepEndingEarlyWithNoEventLeadToAList(int seconds) {
    server.rejection =
        request -> {
          if (request.isWatch()) {
            kind.clock.schedule(seconds * 1_000_000_000L, server::endWatches);
          }
          return null;
        };
    kind.start();
    server.objects.clear();
    kind.clock.advance(seconds * 4_000L + 1000);
    assertThat(kind.stored()).isEmpty();
    assertThat(server.lists()).hasSize(2);
  }

  private void fillPages(int pages) {
    server.pageSize = 1;
    for (int i = 1; i < pages; i++) {
      server.put("a", "w" + i, "");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 429, 500, 503})
  void aPageThatFailsIsRepeated(int code) {
    fillPages(20);
    server.rejection = request -> server.requests.size() % 3 == 0 ? status(code, 0) : null;
    kind.start();
    kind.clock.advance(3000);
    assertThat(kind.state()).isEqualTo(CacheState.SYNCED);
    assertThat(kind.stored()).isEqualTo(server.objects);
    assertThat(server.lists()).filteredOn(seen -> seen.parameter("continue") == null).hasSize(1);
  }

  @Test
  void aListWhoseTokensExpireIsSentWithoutPages() {
    fillPages(5);
    server.rejection = request -> request.query().contains("continue") ? status(410, 0) : null;
    kind.start();
    kind.clock.advance(1000);
    assertThat(kind.state()).isEqualTo(CacheState.SYNCED);
    assertThat(kind.stored()).isEqualTo(server.objects);
    assertThat(server.lists())
        .extracting(seen -> seen.parameter("limit"))
        .containsExactly("500", "500", null);
  }

  @Test
  void aPageThatNeverWorksIsGivenUpWithNoStampede() {
    fillPages(5);
    server.rejection = request -> request.query().contains("continue=0-") ? status(500, 0) : null;
    kind.start();
    kind.clock.advance(120_000);
    assertThat(kind.state()).isEqualTo(CacheState.SYNCED);
    assertThat(server.lists()).hasSize(1 + 10 + 5);
  }

  @Test
  void aConnectionThatAlwaysBreaksBeforeItsNextEventLeadsToAList() {
    kind.start();
    server.rejection =
        request -> {
          if (request.isWatch()) {
            kind.clock.schedule(1, server::silenceConnections);
            kind.clock.schedule(2_000_000_000L, server::dropConnections);
          }
          return null;
        };
    server.dropConnections();
    server.put("a", "large", "");
    kind.clock.advance(10_000);
    assertThat(kind.stored()).containsKey("a/large");
  }

  @Test
  void onceAListIsAcceptedAnOldRejectionNoLongerEndsReads() {
    server.rejection = request -> status(401, 0);
    kind.start();
    assertThat(kind.cache.stateLocked().isPending()).isFalse();
    server.rejection =
        request -> {
          kind.clock.schedule(1, server::silenceConnections);
          return null;
        };
    kind.clock.advance(5000);
    assertThat(kind.cache.stateLocked().isPending()).isTrue();
  }

  @Test
  void afterALongOutageItDoesNotTrustItsVersion() {
    kind.start();
    server.rejection = request -> status(503, 0);
    server.dropConnections();
    kind.clock.advance(600_000);
    server.requests.clear();
    server.rejection = request -> null;
    kind.clock.advance(20_000);
    assertThat(server.lists()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void retryAfterIsHonoured(boolean onTheWatch) {
    server.rejection = request -> request.isWatch() == onTheWatch ? status(429, 40) : null;
    kind.start();
    kind.clock.advance(100_000);
    assertThat(onTheWatch ? server.watches() : server.lists())
        .extracting(seen -> seen.millis() / 1000)
        .containsExactly(0L, 40L, 80L);
  }

  @Test
  void anErrorEventGivesItsReasonAndItsRetryAfter() {
    kind.start();
    server.sendToWatches(
        """
        {"type":"ERROR","object":{"code":429,"message":"too busy","details":{"retryAfterSeconds":30}}}\
        """);
    kind.clock.advance(29_000);
    assertThat(kind.cache.status().reason()).endsWith("too busy (HTTP 429)");
    assertThat(server.requests).hasSize(2);
    kind.clock.advance(2000);
    assertThat(kind.state()).isEqualTo(CacheState.SYNCED);
    assertThat(server.lists()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<html>",
        "{\"type\":\"ODD\"}",
        "{\"type\":\"ADDED\",\"object\":{}}",
        "{\"type\":\"ADDED\",\"object\":[1]}",
        "{\"type\":\"ERROR\",\"object\":{\"code\":500}}"
      })
  void anEventThatCannotBeUsedLeadsToANewListAndLosesNothing(String event) {
    kind.start();
    server.sendToWatches(event);
    server.put("a", "two", "second");
    assertThat(kind.statesDuring(2000)).contains(CacheState.STALLED);
    assertThat(server.lists()).hasSize(2);
    assertThat(handler.heard()).containsExactly("ADDED a/one", "ADDED a/two");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void watchesThatEndOrExpireAtOnceAreNoStampede(boolean expire) {
    server.rejection =
        request -> {
          if (request.isWatch() && expire) {
            server.compact();
          } else if (request.isWatch()) {
            kind.clock.schedule(1, server::endWatches);
          }
          return null;
        };
    kind.start();
    kind.clock.advance(600_000);
    assertThat(server.lists()).hasSizeBetween(30, expire ? 130 : 70);
    assertThat(server.watches()).hasSizeBetween(30, 400);
  }

  @Test
  void stoppingDuringAListEndsItsPaging() {
    for (int i = 0; i < 5000; i++) {
      server.put("a", "w" + i, "");
    }
    server.pageSize = 1;
    kind.start();
    kind.cache.stop();
    assertThat(server.lists()).hasSizeBetween(2, 4999);
    server.requests.clear();
    kind.clock.advance(600_000);
    assertThat(server.requests).isEmpty();
    assertThat(kind.clock.pendingTasks()).isZero();
  }
}
