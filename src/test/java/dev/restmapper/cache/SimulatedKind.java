package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Crds;
import dev.restmapper.support.FakeScheduler;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.SimulatedResource;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One kind's cache on a simulated server, in simulated time. */
final class SimulatedKind {
  /** Adds its events up, and notes each one that does not follow from those before it. */
  static final class Tally implements Consumer<CacheEvent> {
    final Map<String, String> objects = new TreeMap<>();
    final List<CacheEvent> events = new ArrayList<>();
    final List<String> faults = new ArrayList<>();

    @Override
    public void accept(CacheEvent event) {
      events.add(event);
      String key = key(event.object());
      String json = event.object().json();
      boolean follows =
          switch (event.type()) {
            case ADDED -> objects.put(key, json) == null;
            case UPDATED ->
                event.previous().orElseThrow().json().equals(objects.put(key, json))
                    && !event.previous().orElseThrow().json().equals(json);
            case DELETED -> objects.remove(key) != null;
          };
      if (!follows) {
        faults.add(event.toString());
      }
    }

    List<String> heard() {
      assertThat(faults).isEmpty();
      return events.stream().map(event -> event.type() + " " + key(event.object())).toList();
    }
  }

  final FakeScheduler clock;
  final SimulatedResource server;
  final CacheContext context;
  final KindCache cache;

  SimulatedKind(long seed, String... fallbackNamespaces) {
    this(seed, new KindOptions(), fallbackNamespaces);
  }

  SimulatedKind(long seed, KindOptions options, String... fallbackNamespaces) {
    clock = new FakeScheduler(seed);
    server = new SimulatedResource(clock, seed);
    context =
        new CacheContext(
            server,
            null,
            clock,
            new ObjectFreezer(Recordings.JSON, false, null),
            Set.of(fallbackNamespaces),
            false,
            options.toSpec(),
            Map.of(),
            new StatusListeners(clock),
            new UnreadableObjects(clock),
            new AtomicLong());
    cache = new KindCache(new GroupKind("example.com", "Widget"), context);
  }

  /** Starts the kind, and gives it half a second. */
  void start() {
    cache.follow(new Presence.Served(Crds.mapping(Crds.widgets("example.com"))));
    clock.advance(500);
  }

  Tally subscribe() {
    Tally tally = new Tally();
    cache.addHandler(new Subscriber(tally, context));
    return tally;
  }

  CacheState state() {
    return cache.status().state();
  }

  /** Moves the clock on, and returns each state that the kind was in, sampled every 10 ms. */
  Set<CacheState> statesDuring(long millis) {
    Set<CacheState> states = EnumSet.noneOf(CacheState.class);
    for (long i = 0; i < millis; i += 10) {
      clock.advance(10);
      states.add(state());
    }
    return states;
  }

  Map<String, String> stored() {
    Map<String, String> stored = new TreeMap<>();
    cache
        .readLastKnown(null, objects -> objects.list(null))
        .forEach(object -> stored.put(key(object), object.json()));
    return stored;
  }

  static String key(CachedObject object) {
    return object.namespace() + "/" + object.name();
  }
}
