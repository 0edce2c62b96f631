package dev.restmapper.cache;

import static dev.restmapper.support.SimulatedResource.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.SimulatedResource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class StorePropertyTest {
  /** Whatever could confuse a reader of JSON that comes in pieces. */
  private static final ImmutableList<String> TEXTS =
      ImmutableList.of("plain", "}]\"{[", "\\", "\\\"}", "größe ✓ 日本語 🙂", "\n\t", "\"items\":[");

  @Property(seed = "10", tries = 300, shrinking = ShrinkingMode.OFF)
  void theStoreEqualsTheServersAndEveryHandlersEventsAddUpToIt(@ForAll long seed) {
    Random random = new Random(seed);
    SimulatedKind kind = new SimulatedKind(seed, "a");
    SimulatedResource server = kind.server;
    server.givesVersions = random.nextInt(4) > 0;
    server.pageSize = 1 + random.nextInt(8);
    List<SimulatedKind.Tally> handlers = new ArrayList<>(List.of(kind.subscribe()));
    kind.start();
    for (int step = 0; step < 120; step++) {
      String namespace = random.nextBoolean() ? "a" : "b";
      String name = "w" + random.nextInt(6);
      switch (random.nextInt(24)) {
        case 0 -> server.dropConnections();
        case 1 -> server.endWatches();
        case 2 -> server.compact();
        case 3 -> server.bookmark();
        case 4 -> server.silenceConnections();
        case 5 -> server.rejection = request -> status(random.nextBoolean() ? 429 : 503, 1);
        case 6 ->
            server.rejection =
                request -> request.path().contains("/namespaces/") ? null : status(403, 0);
        case 7, 8, 9 -> server.rejection = request -> null;
        case 10 -> handlers.add(kind.subscribe());
        case 11 -> kind.clock.advance(random.nextInt(90_000));
        case 12, 13, 14, 15 -> server.delete(namespace, name);
        default -> server.put(namespace, name, TEXTS.get(random.nextInt(TEXTS.size())));
      }
      kind.clock.advance(random.nextBoolean() ? random.nextInt(3) : random.nextInt(1500));
    }
    server.rejection = request -> null;
    kind.clock.advance(240_000);

    assertThat(kind.cache.status().isClusterWide()).isTrue();
    assertThat(kind.stored()).isEqualTo(server.objects);
    for (SimulatedKind.Tally handler : handlers) {
      assertThat(handler.faults).isEmpty();
      assertThat(handler.objects).isEqualTo(server.objects);
    }
    for (String text : TEXTS) {
      String spelled = Recordings.JSON.asJson(Map.of("text", text));
      List<CachedObject> indexed =
          kind.cache.readLastKnown(null, objects -> objects.withKey(IndexKey.label("text", text)));
      assertThat(indexed.stream().map(SimulatedKind::key))
          .containsExactlyInAnyOrderElementsOf(
              Maps.filterValues(server.objects, json -> json.contains(spelled)).keySet());
    }
    kind.cache.stop();
    assertThat(server.openRequests()).isZero();
  }
}
