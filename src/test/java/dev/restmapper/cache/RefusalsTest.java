package dev.restmapper.cache;

import static dev.restmapper.support.SimulatedResource.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.SimulatedResource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rights that change, in simulated time. */
class RefusalsTest {
  private final SimulatedKind kind = new SimulatedKind(1, "a");
  private final SimulatedResource server = kind.server;

  private void allowOnly(String... namespaces) {
    server.rejection =
        request ->
            Stream.of(namespaces).anyMatch(name -> request.path().contains("/" + name + "/"))
                ? null
                : status(403, 0);
    server.endWatches();
  }

  private List<SimulatedResource.Seen> requestsIn(String namespace) {
    return server.requests.stream()
        .filter(seen -> seen.request().path().contains("/" + namespace + "/"))
        .toList();
  }

  @Test
  void aNewHandlerHearsOnlyOfWhatIsCoveredAndOfTheRestAfterAGrant() {
    List.of("a/kept", "b/gone", "b/kept")
        .forEach(key -> server.put(key.substring(0, 1), key.substring(2), ""));
    SimulatedKind.Tally early = kind.subscribe();
    kind.start();
    allowOnly("a");
    kind.clock.advance(5000);
    server.delete("b", "gone");
    SimulatedKind.Tally late = kind.subscribe();
    kind.clock.advance(1000);
    assertThat(kind.state()).isEqualTo(CacheState.PARTIAL);
    assertThat(late.heard()).containsExactly("ADDED a/kept");
    assertThat(early.heard()).hasSize(3);

    server.rejection = request -> null;
    kind.clock.advance(60_000);
    assertThat(late.heard()).containsExactly("ADDED a/kept", "ADDED b/kept");
    assertThat(early.heard()).hasSize(4).endsWith("DELETED b/gone");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNamespaceThatWasAskedForAndIsThenRefusedIsGivenUp(boolean hasHandler) {
    if (hasHandler) {
      kind.subscribe();
    }
    allowOnly("a", "b");
    kind.start();
    kind.cache.readLastKnown("b", objects -> objects);
    kind.clock.advance(1000);
    assertThat(kind.cache.status().namespaces()).containsExactly("a", "b");
    server.requests.clear();
    allowOnly("a");
    kind.clock.advance(3_600_000);
    assertThat(requestsIn("b")).hasSize(hasHandler ? 8 : 3);

    allowOnly("a", "b");
    kind.cache.readLastKnown("b", objects -> objects);
    kind.clock.advance(1000);
    assertThat(kind.cache.status().namespaces()).containsExactly("a", "b");
  }

  @Test
  void aNewNamespaceThatFailsDoesNotTurnLastSyncedBack() {
    kind.clock.advance(3_600_000);
    allowOnly("a");
    kind.start();
    Instant synced = kind.cache.status().lastSynced().orElseThrow();
    server.rejection = request -> status(500, 0);
    kind.cache.readLastKnown("b", objects -> objects);
    kind.clock.advance(1000);
    assertThat(kind.cache.status().lastSynced()).contains(synced);
  }

  @Test
  void aFallbackNamespaceIsAskedAboutOnceAMinute() {
    allowOnly();
    kind.start();
    kind.clock.advance(600_000);
    assertThat(kind.state()).isEqualTo(CacheState.DENIED);
    assertThat(requestsIn("a")).hasSize(11);
  }

  @Test
  void aRetryAsksAtOnceAndTakesThePlaceOfTheNextOne() {
    allowOnly();
    kind.start();
    kind.clock.advance(30_000);
    server.requests.clear();
    kind.cache.retry();
    kind.cache.retry();
    kind.clock.advance(59_000);
    assertThat(requestsIn("a")).hasSize(1);

    allowOnly("a");
    kind.cache.retry();
    kind.clock.advance(500);
    assertThat(kind.cache.status().namespaces()).containsExactly("a");

    server.requests.clear();
    kind.cache.retry();
    kind.clock.advance(5000);
    assertThat(requestsIn("a")).isEmpty();
  }

  @Test
  void theRefusalOfAServerThatIsStartingIsNotBelieved() {
    kind.start();
    int before = server.requests.size();
    server.rejection = request -> server.requests.size() <= before + 2 ? status(403, 0) : null;
    server.dropConnections();
    assertThat(kind.statesDuring(5000)).containsOnly(CacheState.STALLED, CacheState.SYNCED);
    assertThat(kind.cache.status().isClusterWide()).isTrue();
  }

  @Test
  void aWatchThatIsRefusedRunsNoIndexForTheObjectsOfOthers() {
    List<String> indexed = new ArrayList<>();
    KindOptions options =
        new KindOptions()
            .index(
                "failing",
                object -> {
                  indexed.add(object.getMetadata().getNamespace());
                  throw new IllegalStateException("An index's own fault");
                });
    SimulatedKind own = new SimulatedKind(1, options, "a");
    own.server.put("a", "one", "");
    own.server.put("b", "one", "");
    own.start();
    own.server.rejection =
        request -> request.path().contains("/namespaces/a/") ? null : status(403, 0);
    own.server.endWatches();
    own.clock.advance(10_000);
    assertThat(own.state()).isEqualTo(CacheState.PARTIAL);
    indexed.clear();
    own.clock.advance(120_000);
    assertThat(indexed).isNotEmpty().containsOnly("a");
  }
}
