package dev.restmapper;

import static dev.restmapper.support.Crds.mapping;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.restmapper.cache.CacheEvent;
import dev.restmapper.cache.CacheState;
import dev.restmapper.cache.CacheUnavailableException;
import dev.restmapper.cache.CachedObject;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.cache.KindView;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Balancer;
import dev.restmapper.support.Clients;
import dev.restmapper.support.ControlPlane;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Events;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.Heap;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Everything at once on three servers, under churn and faults: {@code -Psoak -Dsoak.seconds=600}.
 */
@Tag("soak")
class SoakIT {
  @RegisterExtension static final ControlPlane plane = new ControlPlane();

  private static final int SECONDS_TO_RUN = Math.min(3000, Integer.getInteger("soak.seconds", 60));
  private static final int CACHED = 10;
  private static final GroupKind CONFIG_MAP = new GroupKind("", "ConfigMap");

  private final KubeApiServer server = plane.server(0);
  private final List<CustomResourceDefinition> stable =
      IntStream.range(0, 280).mapToObj(i -> crd(i, i % 2 == 0)).toList();
  private final List<CustomResourceDefinition> churning =
      IntStream.range(280, 300)
          .mapToObj(i -> crd(i, true))
          .collect(Collectors.toCollection(ArrayList::new));
  private final LongAdder discoveryRequests = new LongAdder();
  private final LongAdder answers = new LongAdder();
  private final LongAdder unknowns = new LongAdder();
  private final LongAdder awaitedWrites = new LongAdder();
  private final AtomicInteger crdWrites = new AtomicInteger();
  private final AtomicBoolean running = new AtomicBoolean(true);
  private MappedKubernetesClient client;
  private DynamicResourceCache cache;

  /** Stable and churning kinds share their groups. */
  private static CustomResourceDefinition crd(int i, boolean namespaced) {
    return Crds.of("g" + i % 30 + ".soak.example.com", "Thing" + i, "things" + i, namespaced, "v1");
  }

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void nothingStableIsEverWrongAndEverythingConverges() throws Exception {
    Iterables.concat(stable, churning).forEach(crd -> server.admin().resource(crd).create());
    Crds.install(server.admin(), Crds.widgets("last.example.com"));
    stable
        .subList(0, CACHED)
        .forEach(
            crd ->
                Crds.put(
                    server.admin(), crd, mapping(crd).isNamespaced() ? "default" : null, "only"));
    List<RestMapping> expected = Lists.newArrayList(Lists.transform(stable, Crds::mapping));
    List<GroupKind> unstable =
        churning.stream().map(crd -> mapping(crd).gvk().groupKind()).toList();
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Balancer balancer = new Balancer(plane.servers(), Balancer.Turn.BY_REQUEST, false);
        FaultProxy proxy = new FaultProxy(balancer.port());
        KubernetesClient stock =
            Clients.recording(
                server
                    .config("admin")
                    .withMasterUrl("http://127.0.0.1:" + proxy.port())
                    .withRequestRetryBackoffLimit(0)
                    .build(),
                this::count);
        var mapper =
            DynamicRestMapper.builder(stock)
                .watchCrds()
                .pollInterval(Duration.ofSeconds(5))
                .build();
        var opened =
            DynamicResourceCache.builder(stock, mapper)
                .syncTimeout(Duration.ofSeconds(2))
                .build()) {
      client = MappedKubernetesClient.wrap(stock, mapper);
      cache = opened;
      long start = System.nanoTime();
      Set<GroupVersionResource> removed = ConcurrentHashMap.newKeySet();
      mapper.subscribe(change -> change.removed().forEach(gone -> removed.add(gone.gvr())));
      Events events = new Events();
      cache.subscribe(expected.get(0).gvk().groupKind(), events);
      Set<String> heard = ConcurrentHashMap.newKeySet();
      Queue<CacheEvent> impossible = new ConcurrentLinkedQueue<>();
      cache.subscribeAll(event -> tally(event, heard, impossible));
      proxy.setFaultRate(0.04);
      List<Future<?>> workers =
          new ArrayList<>(List.of(threads.submit(this::churn), threads.submit(this::write)));
      IntStream.range(0, 16)
          .forEach(
              seed ->
                  workers.add(threads.submit(() -> work(new Random(seed), expected, unstable))));

      List<long[]> samples = new ArrayList<>();
      for (int sixth = 1; sixth <= 6; sixth++) {
        NANOSECONDS.sleep(start + SECONDS.toNanos(SECONDS_TO_RUN) * sixth / 6 - System.nanoTime());
        samples.add(
            new long[] {
              Heap.live() >> 20,
              Waits.threads("").stream()
                  .filter(t -> !t.getName().matches("proxy.*|.*-(worker|callback)-.*"))
                  .count()
            });
        if (sixth >= 2 && sixth <= 4) {
          plane.server(sixth - 2).restart();
        }
      }
      running.set(false);
      for (Future<?> worker : workers) {
        worker.get();
      }
      long seconds = NANOSECONDS.toSeconds(System.nanoTime() - start) + 1;
      MapperStatus status = mapper.status();
      long requests = discoveryRequests.sum();
      System.out.printf(
          "%d s, %d CRD writes, %d awaited writes, %d answers, %d unknown, %d discovery requests, reloads %s, [heap MiB, threads] %s%n",
          seconds,
          crdWrites.get(),
          awaitedWrites.sum(),
          answers.sum(),
          unknowns.sum(),
          requests,
          status.reloads(),
          Arrays.deepToString(samples.toArray()));

      assertThat(answers.sum()).isGreaterThan(unknowns.sum());
      assertThat(status.failedReloads().values().stream().mapToLong(Long::longValue).sum())
          .as("faults were met")
          .isPositive();
      assertThat(removed)
          .isNotEmpty()
          .doesNotContainAnyElementsOf(Lists.transform(expected, RestMapping::gvr));
      assertThat(status.reloads().get("miss"))
          .as("the bucket, and the reloads that found something")
          .isLessThanOrEqualTo(10 + 5 * seconds + crdWrites.get());
      assertThat(status.reloads().get("watch"))
          .as("one a window")
          .isLessThanOrEqualTo(10 * seconds);
      assertThat(requests)
          .as("two a token, the watch, the poll, and a few for each removal and each fault")
          .isLessThanOrEqualTo(20 + 25 * seconds + 3L * crdWrites.get());
      assertThat(samples.get(5)[0]).as("heap in MiB").isLessThanOrEqualTo(samples.get(1)[0] + 10);
      assertThat(samples.get(5)[1]).as("threads").isLessThanOrEqualTo(samples.get(1)[1] + 4);

      proxy.setFaultRate(0);
      try (var fresh = DynamicRestMapper.create(server.admin())) {
        Waits.untilPasses(() -> assertThat(mapper.snapshot()).isEqualTo(fresh.refresh()));
      }
      Waits.untilPasses(
          () ->
              assertThat(cache.warmUp(unstable.toArray(GroupKind[]::new)).values())
                  .allMatch(s -> s.state() == CacheState.SYNCED || s.state() == CacheState.ABSENT));
      Crds.put(server.admin(), stable.get(0), "default", "second");
      events.expect("add default/only v1", "add default/second v1");
      assertThat(awaitedWrites.sum()).isPositive();
      Waits.untilPasses(
          () -> {
            List<String> served =
                server.admin().configMaps().inAnyNamespace().list().getItems().stream()
                    .map(
                        map ->
                            map.getMetadata().getUid()
                                + "@"
                                + map.getMetadata().getResourceVersion())
                    .toList();
            assertThat(cache.view(CONFIG_MAP).list().stream().map(SoakIT::state))
                .containsExactlyInAnyOrderElementsOf(served);
            assertThat(heard).hasSize(served.size() + CACHED + 1).containsAll(served);
          });
      assertThat(impossible).isEmpty();
      Waits.until(
          () ->
              mapper.status().watchState() == WatchState.ACTIVE
                  && Waits.threads("restmapper").size() == 2);
    } finally {
      running.set(false);
      threads.shutdownNow();
    }
  }

  private static String state(CachedObject object) {
    return object.uid() + "@" + object.resourceVersion();
  }

  /** Adds the events up, and notes any that does not follow, or that touches a stable object. */
  private static void tally(CacheEvent event, Set<String> heard, Queue<CacheEvent> impossible) {
    CachedObject object = event.object();
    boolean follows =
        switch (event.type()) {
          case ADDED -> heard.add(state(object));
          case UPDATED ->
              heard.remove(state(event.previous().orElseThrow())) && heard.add(state(object));
          case DELETED -> heard.removeIf(state -> state.startsWith(object.uid()));
        };
    if (!follows || (event.type() != CacheEvent.Type.ADDED && object.name().equals("only"))) {
      impossible.add(event);
    }
  }

  /**
   * Writes and deletes ConfigMaps on one server, and reads each write back through the balancer.
   */
  private void write() {
    Random random = new Random(1);
    KindView view = cache.view(CONFIG_MAP);
    for (int step = 0; running.get(); step++) {
      String name = "soak" + random.nextInt(50);
      var next = Crds.object("v1", "ConfigMap", "default", name);
      next.getMetadata().setLabels(Map.of("step", "" + step));
      try {
        if (random.nextInt(4) == 0) {
          server.admin().resource(next).delete();
        } else {
          cache.awaitWrite(server.admin().resource(next).serverSideApply());
          assertThat(
                  view.select(
                      "default",
                      new LabelSelectorBuilder()
                          .withMatchLabels(next.getMetadata().getLabels())
                          .build()))
              .extracting(CachedObject::name)
              .containsExactly(name);
          awaitedWrites.increment();
        }
      } catch (KubernetesClientException restartingOrStalled) {
        unknowns.increment();
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
    }
  }

  private void count(String request) {
    discoveryRequests.add(Clients.isDiscovery(request) ? 1 : 0);
  }

  /** Deletes the churning CRDs in turn, and brings each back with the other scope. */
  private void churn() {
    for (int step = 0; running.get(); step++) {
      int i = step % churning.size();
      try {
        if (server.admin().resource(churning.get(i)).get() == null) {
          churning.set(i, crd(280 + i, !mapping(churning.get(i)).isNamespaced()));
          server.admin().resource(churning.get(i)).create();
        } else {
          server.admin().resource(churning.get(i)).delete();
        }
        crdWrites.incrementAndGet();
      } catch (KubernetesClientException restarting) {
        // The next turn of this CRD looks at what happened.
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(250));
    }
  }

  private void work(Random random, List<RestMapping> expected, List<GroupKind> unstable) {
    while (running.get()) {
      RestMapping any = expected.get(random.nextInt(expected.size()));
      RestMapping filled = expected.get(random.nextInt(CACHED));
      GroupKind moving = unstable.get(random.nextInt(unstable.size()));
      int choice = random.nextInt(100);
      try {
        if (choice < 30) {
          assertThat(client.mapper().find(any.gvk().groupKind())).contains(any);
        } else if (choice < 45) {
          assertThat(client.mapper().resolve(any.gvr().resource())).isEqualTo(any);
        } else if (choice < 60) {
          assertThat(client.supports(any.gvk().apiVersion(), any.gvk().kind())).isTrue();
        } else if (choice < 75) {
          assertThat(
                  client.mapper().find(new GroupKind("g" + random.nextInt() + ".test", "Absent")))
              .isEmpty();
        } else if (choice < 82) {
          assertThat(cache.list(filled.gvk().groupKind())).hasSize(1);
        } else if (choice < 94) {
          KindView view = cache.view(filled.gvk().groupKind());
          assertThat(view.list()).hasSize(1).isEqualTo(view.lastKnown().list());
        } else if (choice < 96) {
          assertThat(
                  client
                      .genericKubernetesResources(filled.gvk().apiVersion(), filled.gvk().kind())
                      .list()
                      .getItems())
              .hasSize(1);
        } else if (choice < 99) {
          assertThat(cache.list(moving)).isEmpty();
        } else {
          assertThat(
                  client
                      .genericKubernetesResources(moving.group() + "/v1", moving.kind())
                      .list()
                      .getItems())
              .isEmpty();
        }
        answers.increment();
      } catch (KubernetesClientException e) {
        boolean saysAbsent =
            e instanceof NoMatchException
                || (e instanceof CacheUnavailableException c && c.state() == CacheState.ABSENT);
        assertThat(saysAbsent && choice < 96)
            .as("a stable kind was called absent: %s", e)
            .isFalse();
        (saysAbsent ? answers : unknowns).increment();
      }
      // Leaves the server some of the machine.
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
    }
  }
}
