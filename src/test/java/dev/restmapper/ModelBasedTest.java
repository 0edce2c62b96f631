package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.kind;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.SimulatedCluster;
import dev.restmapper.support.SimulatedServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Random CRD changes, outages and calls, on three servers that start slowly, trail etcd and
 * disagree about a built-in group, against a model of what must hold. In half of the runs the
 * mapper may read CRDs, and there one server is also cut off from etcd now and then.
 */
class ModelBasedTest {
  @Test
  void thePromisesHold() {
    int seeds = Integer.getInteger("model.seeds", 240);
    Map<String, Integer> seen = new HashMap<>();
    Map<Integer, String> failures = new TreeMap<>();
    for (int seed = Integer.getInteger("model.first", 0); seed < seeds; seed++) {
      Run run = new Run(seed, seen);
      try {
        run.play();
      } catch (AssertionError | RuntimeException e) {
        failures.put(seed, e.toString());
      }
    }
    assertThat(failures).isEmpty();
    assertThat(seen)
        .containsKeys(
            "hit",
            "no",
            "refused",
            "unknown",
            "removal",
            "wait hit",
            "wait no",
            "proven no",
            "cut");
    assertThat(seen.get("hit") + seen.get("no")).isGreaterThan(seen.get("unknown"));
  }

  private static final class Run extends SimulatedTest {
    private static final int BURST = 3;
    private static final int REFILL_MILLIS = 500;
    private static final int LONGEST_LAG_MILLIS = 1000;
    private static final int LONGEST_REPLY_MILLIS = 20;
    private static final RestMapping JOB = kind("batch", "v1", "Job");
    private static final ImmutableList<String> GROUPS =
        ImmutableList.of("g0.test", "g1.test", "g2.test", GADGET.gvk().group());

    /** What etcd holds for a kind from some time on; null for nothing. */
    private record Write(long time, RestMapping mapping) {}

    private final Random random;
    private final Map<String, Integer> seen;
    private final SimulatedCluster cluster;
    private final DynamicRestMapper mapper;
    private final int[] lagMillis;
    private final Map<GroupVersionKind, List<Write>> writes =
        new TreeMap<>(Comparator.comparing(Object::toString));
    private final Map<GroupVersionResource, RestMapping> fromEvents = new HashMap<>();
    private final Set<GroupVersionKind> reportedDeleted = new HashSet<>();
    private final List<CompletableFuture<?>> calls = new ArrayList<>();

    /** When the last server was cut off from etcd, each time, and until when. */
    private final RangeSet<Long> cuts = TreeRangeSet.create();

    /** Callbacks cannot throw into the test, so what they find wrong is collected. */
    private final List<String> broken = new ArrayList<>();

    Run(int seed, Map<String, Integer> seen) {
      super(seed);
      this.seen = seen;
      random = new Random(seed * 0x9E3779B97F4A7C15L);
      cluster =
          new SimulatedCluster(
              clock, random, List.of(SimulatedCluster.Balancing.values()).get(seed % 3));
      cluster.servers.forEach(each -> each.aggregated = seed % 4 != 0);
      cluster.slowReplyMillis = seed % 5 < 2 ? 3000 : 0;
      lagMillis = new int[] {0, random.nextInt(100), random.nextInt(LONGEST_LAG_MILLIS)};
      // This kind never changes, but a server leaves it out while it starts.
      writes.put(GADGET.gvk(), List.of(new Write(-10_000, GADGET)));
      IntStream.range(0, 3)
          .forEach(i -> cluster.servers.get(i).served.addAll(List.of(JOB, GADGET)));
      if (seed / 60 % 2 == 1) {
        cluster.servers.forEach(each -> each.etcd = () -> storedAt(clock.millis()));
      }
      mapper = newMapper();
    }

    private DynamicRestMapper newMapper() {
      return DynamicRestMapper.builder(UNCONNECTED)
          .reloadLimit(BURST, Duration.ofMillis(REFILL_MILLIS))
          .build(cluster, clock);
    }

    void play() {
      if (random.nextBoolean()) {
        restart();
      }
      mapper.subscribe(this::hear);
      for (int step = 0; step < 150; step++) {
        switch (random.nextInt(26)) {
          case 0, 1, 2, 3 -> changeACrd();
          case 4 -> anyServer().failWith(random.nextInt(4) == 0 ? 500 : 0);
          case 5 -> toggleAnExtensionServer();
          case 6 -> restart();
          case 7 -> turnABuiltInGroupOffOrOn();
          case 8 -> mapper.reset();
          case 9 -> refresh();
          case 10, 11, 12, 13 -> clock.advance(random.nextInt(random.nextBoolean() ? 300 : 6000));
          case 14, 15 -> awaitKind(anyKind());
          case 16, 17, 18 -> findAsync(anyKind());
          case 19 -> findProven(anyKind());
          case 20 -> cutOffFromEtcd();
          default -> lookUp(anyKind());
        }
      }
      converge();
      storm();
    }

    private void converge() {
      cluster.slowReplyMillis = Math.min(cluster.slowReplyMillis, 500);
      for (SimulatedServer each : cluster.servers) {
        each.failWith(0);
        each.staleGroups.clear();
        if (!each.served.contains(JOB)) {
          each.served.add(2, JOB);
        }
      }
      clock.advance(100_000);
      assertThat(broken).isEmpty();
      assertThat(calls).allMatch(CompletableFuture::isDone);
      List<RestMapping> served = cluster.servers.get(0).served;
      assertThat(mapper.snapshot())
          .as("promise 5")
          .isEqualTo(newMapper().snapshot())
          .isEqualTo(DiscoverySnapshot.of(served));
      assertThat(fromEvents.values()).as("promise 8").containsExactlyInAnyOrderElementsOf(served);
    }

    private void storm() {
      long reads = mapper.status().reloads().get("miss");
      long began = clock.millis();
      for (int i = 0; i < 100; i++) {
        assertThat(mapper.find(new GroupVersionKind("absent" + i + ".test", "v1", "K"))).isEmpty();
      }
      assertThat(mapper.status().reloads().get("miss") - reads)
          .as("promise 3")
          .isBetween(1L, BURST + (clock.millis() - began) / REFILL_MILLIS);
    }

    private SimulatedServer anyServer() {
      return cluster.servers.get(random.nextInt(3));
    }

    private GroupVersionKind anyCustomKind() {
      return new GroupVersionKind(
          GROUPS.get(random.nextInt(3)), "v" + (1 + random.nextInt(2)), "K" + random.nextInt(2));
    }

    private GroupVersionKind anyKind() {
      return switch (random.nextInt(6)) {
        case 0 -> GADGET.gvk();
        case 1 -> JOB.gvk();
        default -> anyCustomKind();
      };
    }

    private RestMapping stored(GroupVersionKind gvk, long time) {
      RestMapping last = null;
      for (Write write : writes.getOrDefault(gvk, List.of())) {
        last = write.time() <= time ? write.mapping() : last;
      }
      return last;
    }

    /** Whether etcd has held one and the same mapping for a kind ever since that time. */
    private boolean unchangedSince(GroupVersionKind gvk, long time) {
      return stored(gvk, time) != null
          && writes.get(gvk).stream().noneMatch(write -> write.time() > time);
    }

    private void changeACrd() {
      GroupVersionKind gvk = anyCustomKind();
      RestMapping old = stored(gvk, clock.millis());
      RestMapping next =
          old != null && random.nextBoolean()
              ? null
              : RestMapping.builder(
                      gvk,
                      Ascii.toLowerCase(gvk.kind())
                          + gvk.version()
                          + (random.nextBoolean() ? "s" : "es"),
                      random.nextBoolean())
                  .build();
      writes.computeIfAbsent(gvk, key -> new ArrayList<>()).add(new Write(clock.millis(), next));
      for (int i = 0; i < lagMillis.length; i++) {
        int server = i;
        clock.schedule(MILLISECONDS.toNanos(lagMillis[i]), () -> catchUp(server));
      }
      if (next == null && random.nextBoolean()) {
        mapper.invalidateDeleted(gvk.group(), old.gvr().resource());
        reportedDeleted.add(gvk);
      } else if (reportedDeleted.remove(gvk) || random.nextBoolean()) {
        // Whoever reports deletions reports what follows them too.
        mapper.invalidate(gvk.group());
      }
    }

    private List<RestMapping> storedAt(long time) {
      return writes.keySet().stream()
          .map(gvk -> stored(gvk, time))
          .filter(Objects::nonNull)
          .toList();
    }

    private void catchUp(int server) {
      SimulatedServer behind = cluster.servers.get(server);
      if (!behind.cutOff) {
        behind.served.retainAll(List.of(POD, DEPLOYMENT, JOB));
        behind.served.addAll(storedAt(clock.millis() - lagMillis[server]));
      }
    }

    private void cutOffFromEtcd() {
      SimulatedServer last = cluster.servers.get(2);
      if (last.etcd != null && !last.cutOff) {
        count("cut");
        int millis = 1 + random.nextInt(20_000);
        cuts.add(Range.closed(clock.millis(), clock.millis() + millis));
        last.cutOff = true;
        clock.schedule(
            MILLISECONDS.toNanos(millis),
            () -> {
              last.cutOff = false;
              catchUp(2);
            });
      }
    }

    private void toggleAnExtensionServer() {
      String group = GROUPS.get(0);
      boolean down = random.nextInt(3) == 0;
      cluster.servers.forEach(each -> each.staleGroups.clear());
      cluster.servers.forEach(each -> each.staleGroups.addAll(down ? Set.of(group) : Set.of()));
    }

    /** A start takes up to 30 s, in which the groups come one by one. All three may overlap. */
    private void restart() {
      SimulatedServer starting = anyServer();
      if (!starting.starting && !starting.loading) {
        int millis = 1 + random.nextInt(30_000);
        starting.startWithout(GROUPS.toArray(String[]::new));
        GROUPS.forEach(
            group ->
                clock.schedule(
                    MILLISECONDS.toNanos(random.nextInt(millis)),
                    () -> starting.unlistedGroups.remove(group)));
        clock.schedule(
            MILLISECONDS.toNanos(millis - random.nextInt(Math.min(millis, 1000))),
            starting::stopRefusing);
        clock.schedule(MILLISECONDS.toNanos(millis), starting::startWithout);
      }
    }

    private void turnABuiltInGroupOffOrOn() {
      List<RestMapping> served = cluster.servers.get(1).served;
      if (!served.remove(JOB)) {
        served.add(2, JOB);
      }
    }

    private void count(String what) {
      seen.merge(what, 1, Integer::sum);
    }

    /** Returns what has to be checked if a call that is made now gets a fresh "no". */
    private Runnable checkOfANo(GroupVersionKind gvk) {
      long called = clock.millis();
      boolean known = fromEvents.values().stream().anyMatch(m -> m.gvk().equals(gvk));
      return () -> {
        // Nobody can know of a kind that the servers which were asked have not heard of.
        Range<Long> cut = cuts.rangeContaining(called);
        long heardAt = (cut == null ? called : cut.lowerEndpoint()) - LONGEST_LAG_MILLIS;
        if (gvk.equals(JOB.gvk()) ? known : unchangedSince(gvk, heardAt)) {
          broken.add(
              "promises 2 and 4: no to "
                  + gvk
                  + ", asked at "
                  + called
                  + " after "
                  + writes.get(gvk));
        }
      };
    }

    private void lookUp(GroupVersionKind gvk) {
      Runnable checkNo = checkOfANo(gvk);
      try {
        assertThat(mapper.mappingFor(gvk).gvk()).isEqualTo(gvk);
        count("hit");
      } catch (NoKindMatchException no) {
        count(no.retryAfter().isPresent() ? "refused" : "no");
        if (no.retryAfter().isEmpty() || gvk.equals(GADGET.gvk())) {
          checkNo.run();
        }
      } catch (DiscoveryUnavailableException unknown) {
        count("unknown");
      }
    }

    private void findProven(GroupVersionKind gvk) {
      Runnable checkNo = checkOfANo(gvk);
      int requests = cluster.requests;
      try {
        if (mapper.findProven(gvk).isEmpty()) {
          count("proven no");
          assertThat(cluster.requests).as("promise 2").isGreaterThan(requests);
          checkNo.run();
        }
      } catch (DiscoveryUnavailableException unknown) {
        count("unknown");
      }
    }

    private void refresh() {
      try {
        assertThat(mapper.refresh().mappings()).contains(POD);
      } catch (DiscoveryUnavailableException unknown) {
        count("unknown");
      }
    }

    private void findAsync(GroupVersionKind gvk) {
      long called = clock.millis();
      int requests = cluster.requests;
      Runnable checkNo = checkOfANo(gvk);
      long refusals = mapper.status().throttledMisses();
      var found = mapper.findAsync(gvk);
      boolean refusedAtOnce = mapper.status().throttledMisses() > refusals;
      assertThat(clock.millis()).as("it never blocks").isEqualTo(called);
      assertThat(cluster.requests).isEqualTo(requests);
      calls.add(
          found.whenComplete(
              (mapping, error) -> {
                if (error != null && !(error instanceof DiscoveryUnavailableException)) {
                  broken.add("findAsync failed with " + error);
                } else if (error == null
                    && mapping.isEmpty()
                    && (!refusedAtOnce || gvk.equals(GADGET.gvk()))) {
                  checkNo.run();
                }
              }));
    }

    private void awaitKind(GroupVersionKind gvk) {
      Runnable checkNo = checkOfANo(gvk);
      long deadline = clock.millis() + 500 + random.nextInt(8000);
      calls.add(
          mapper
              .awaitKind(gvk, Duration.ofMillis(deadline - clock.millis()))
              .whenComplete(
                  (mapping, error) -> {
                    count(
                        error == null
                            ? "wait hit"
                            : error instanceof NoKindMatchException ? "wait no" : "wait unknown");
                    if (error == null ? clock.millis() > deadline : clock.millis() != deadline) {
                      broken.add("a wait until " + deadline + " ended at " + clock.millis());
                    } else if (error instanceof NoKindMatchException) {
                      checkNo.run();
                    }
                  }));
    }

    private void hear(MappingChange change) {
      if (!Set.copyOf(change.before().mappings()).equals(Set.copyOf(fromEvents.values()))) {
        broken.add("promise 8: an event was lost before " + change);
      }
      for (RestMapping gone : change.removed()) {
        count("removal");
        fromEvents.remove(gone.gvr());
        GroupVersionKind gvk = gone.gvk();
        if (gone.equals(JOB)
            || (gone.equals(stored(gvk, clock.millis())) && !wasReplacedLately(gone))) {
          broken.add(
              "promise 4: "
                  + gone
                  + " was removed at "
                  + clock.millis()
                  + " after "
                  + writes.get(gvk));
        }
      }
      Iterables.concat(change.added(), change.changed())
          .forEach(mapping -> fromEvents.put(mapping.gvr(), mapping));
    }

    /** A kind that was deleted and has come back may still be reported as removed, rightly. */
    private boolean wasReplacedLately(RestMapping mapping) {
      List<Write> history = writes.get(mapping.gvk());
      long since =
          clock.millis()
              - LONGEST_LAG_MILLIS
              - 10 * LONGEST_REPLY_MILLIS
              - 2L * cluster.slowReplyMillis;
      boolean existedBefore = false;
      boolean interrupted = false;
      for (Write write : history) {
        if (mapping.equals(write.mapping())) {
          if (interrupted && write.time() >= since) {
            return true;
          }
          existedBefore = true;
          interrupted = false;
        } else {
          interrupted = existedBefore;
        }
      }
      return false;
    }
  }
}
