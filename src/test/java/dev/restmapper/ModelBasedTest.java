package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random CRD changes, lag, outages, restarts and lookups, against a model of what must hold. */
class ModelBasedTest {
  @Property(seed = "20261225", tries = 150)
  void thePromisesHold(@ForAll long seed, @ForAll boolean aggregated) {
    new Run(seed, aggregated).play();
  }

  private static final class Run extends SimulatedTest {
    private static final int BURST = 3;
    private static final int REFILL_MILLIS = 500;

    private final Random random;
    private final DynamicRestMapper mapper;

    /** What a ready server's discovery lists now. */
    private final Map<GroupVersionKind, RestMapping> listed =
        new TreeMap<>(Comparator.comparing(Object::toString));

    private final Map<GroupVersionResource, RestMapping> fromEvents = new HashMap<>();
    private long startingUntil = -1;
    private long fruitless;

    Run(long seed, boolean aggregated) {
      random = new Random(seed);
      server.aggregated = aggregated;
      // The kind in the last group never changes, but is left out while the server starts.
      listed.put(GADGET.gvk(), GADGET);
      show();
      mapper =
          cold(
              options ->
                  options
                      .reloadLimit(BURST, Duration.ofMillis(REFILL_MILLIS))
                      .pollInterval(Duration.ofSeconds(30)));
    }

    void play() {
      if (random.nextBoolean()) {
        restart();
      }
      mapper.subscribe(this::apply);
      for (int step = 0; step < 120; step++) {
        switch (random.nextInt(20)) {
          case 0, 1, 2, 3 -> changeACrd();
          case 4 -> server.failWith(random.nextInt(3) == 0 ? 500 : 0);
          case 5 -> toggleAGroup();
          case 6 -> restart();
          case 7 -> mapper.reset();
          case 8, 9, 10 -> clock.advance(random.nextInt(random.nextBoolean() ? 200 : 9000));
          case 11 -> lookUp(GADGET.gvk());
          default -> lookUp(anyKind());
        }
      }
      assertThat(fruitless)
          .as("promise 3")
          .isLessThanOrEqualTo(BURST + 1 + clock.millis() / REFILL_MILLIS);
      server.failWith(0);
      server.staleGroups.clear();
      clock.advance(70_000);
      DiscoverySnapshot fresh = cold().snapshot();
      assertThat(mapper.snapshot().mappings())
          .as("promise 5")
          .isEqualTo(fresh.mappings())
          .containsAll(listed.values());
      assertThat(mapper.snapshot().unavailableGroupVersions()).isEmpty();
      assertThat(fromEvents.values())
          .as("promise 8")
          .containsExactlyInAnyOrderElementsOf(fresh.mappings());
    }

    private GroupVersionKind anyKind() {
      return new GroupVersionKind(
          "g" + random.nextInt(3), "v" + (1 + random.nextInt(2)), "K" + random.nextInt(2));
    }

    private void show() {
      boolean starting = clock.millis() < startingUntil;
      server.readyz = starting ? 500 : 200;
      server.served.retainAll(List.of(POD, DEPLOYMENT));
      if (!starting) {
        server.served.addAll(listed.values());
      }
    }

    private void changeACrd() {
      GroupVersionKind gvk = anyKind();
      RestMapping next =
          random.nextInt(3) == 0
              ? null
              : RestMapping.builder(
                      gvk,
                      Ascii.toLowerCase(gvk.kind()) + (random.nextBoolean() ? "s" : "es"),
                      random.nextBoolean())
                  .build();
      clock.schedule(
          MILLISECONDS.toNanos(random.nextInt(random.nextInt(10) == 0 ? 5000 : 150)),
          () -> {
            listed.compute(gvk, (key, old) -> next);
            show();
          });
      if (random.nextBoolean()) {
        mapper.invalidate(gvk.group());
      }
    }

    private void toggleAGroup() {
      String group = anyKind().group();
      if (!server.staleGroups.remove(group)) {
        server.staleGroups.add(group);
      }
    }

    /** A start takes under 3 s. Starts are far enough apart that two reads cannot both hit one. */
    private void restart() {
      if (startingUntil < 0 || clock.millis() > startingUntil + 30_000) {
        int millis = 1 + random.nextInt(3000);
        startingUntil = clock.millis() + millis;
        show();
        clock.schedule(MILLISECONDS.toNanos(millis), this::show);
      }
    }

    private void lookUp(GroupVersionKind gvk) {
      long missReads = mapper.status().reloads().get("miss");
      long began = clock.millis();
      server.takeRequests();
      try {
        assertThat(mapper.mappingFor(gvk).gvk()).isEqualTo(gvk);
      } catch (NoKindMatchException no) {
        assertThat(gvk).as("promise 4").isNotEqualTo(GADGET.gvk());
        assertThat(mapper.status().lastError()).as("promise 4").isEmpty();
        if (no.retryAfter().isPresent()) {
          assertThat(server.takeRequests()).as("promise 3").isEmpty();
          assertThat(clock.millis()).isEqualTo(began);
        } else {
          assertThat(server.takeRequests()).as("promise 2").isNotEmpty();
          assertThat(listed).as("promise 2").doesNotContainKey(gvk);
          fruitless += mapper.status().reloads().get("miss") - missReads;
        }
      } catch (DiscoveryUnavailableException unknown) {
        MapperStatus status = mapper.status();
        assertThat(
                status.lastError().isPresent()
                    || status.unavailableGroupVersions().contains(gvk.apiVersion()))
            .as("%s", unknown)
            .isTrue();
      }
    }

    private void apply(MappingChange change) {
      // A listener's exceptions are swallowed, so a broken event poisons the sum instead.
      boolean sound =
          Set.copyOf(change.before().mappings()).equals(Set.copyOf(fromEvents.values()))
              && change.after().mappings().contains(GADGET);
      change.removed().forEach(mapping -> fromEvents.remove(mapping.gvr()));
      Iterables.concat(change.added(), change.changed())
          .forEach(mapping -> fromEvents.put(mapping.gvr(), mapping));
      if (!sound) {
        fromEvents.put(WIDGET.gvr(), WIDGET);
      }
    }
  }
}
