package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.support.Recordings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class EventQueueTest {
  private static final GroupVersionKind WIDGET = GroupVersionKind.of("example.com/v1", "Widget");

  private static CachedObject widget(String name, int version) {
    byte[] json = (version + " ".repeat(100_000)).getBytes(UTF_8);
    var metadata =
        new CachedObject.Metadata(WIDGET, "a", name, "", "" + version, Map.of(), List.of());
    return new CachedObject(metadata, json, json, Recordings.JSON);
  }

  @Property(seed = "21", tries = 20, shrinking = ShrinkingMode.OFF)
  void mergedEventsAddUpAndTheQueueStaysShort(@ForAll long seed) {
    Random random = new Random(seed);
    EventQueue queue = new EventQueue();
    SimulatedKind.Tally tally = new SimulatedKind.Tally();
    Map<String, CachedObject> stored = new HashMap<>();
    for (int version = 0; version < 1000; version++) {
      CachedObject next = widget("w" + random.nextInt(5), version);
      CachedObject old = stored.put(SimulatedKind.key(next), next);
      if (old == null) {
        queue.add(CacheEvent.added(next, false));
      } else if (random.nextInt(4) == 0) {
        queue.add(CacheEvent.deleted(stored.remove(SimulatedKind.key(next)), false));
      } else {
        queue.add(CacheEvent.updated(old, next));
      }
      if (random.nextInt(5) == 0) {
        Optional.ofNullable(queue.poll()).ifPresent(tally);
      }
      assertThat(queue.size()).isLessThan(100);
    }
    Stream.generate(queue::poll).takeWhile(Objects::nonNull).forEach(tally);
    assertThat(tally.faults).isEmpty();
    assertThat(tally.objects.equals(Maps.transformValues(stored, CachedObject::json))).isTrue();
  }
}
