package dev.restmapper.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.MappingChange;
import dev.restmapper.WatchState;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;

/**
 * Mappers and a cache that work as operators do while a test upsets the control plane, and that
 * note every absence of something that exists. All but the watch and the cache run with no rights.
 */
public final class Operators implements AutoCloseable {
  /** Whether this is the soak profile's long form of a fault test. */
  public static final boolean LONG_FORM = Boolean.getBoolean("faults.long");

  private static final Duration POLL = Duration.ofSeconds(2);

  /** How soon after a fault a mapper has to be right, not counting its poll. */
  private static final Duration RECOVERY = Duration.ofSeconds(15);

  private final KubernetesClient nobody;
  private final KubernetesClient admin;
  private final DynamicRestMapper busy;
  private final DynamicRestMapper polling;
  private final DynamicRestMapper watching;
  private final DynamicResourceCache cache;
  private final Events cacheEvents = new Events();
  private final Mirror polled;
  private final Mirror watched;
  private final List<RestMapping> lasting = new CopyOnWriteArrayList<>();
  private final Set<String> deletedGroups = ConcurrentHashMap.newKeySet();
  private final Set<String> groupsThatNeedRights = ConcurrentHashMap.newKeySet();
  private final Queue<String> falseAbsences = new ConcurrentLinkedQueue<>();
  private final LongAdder answers = new LongAdder();
  private final LongAdder unknowns = new LongAdder();
  private final List<Long> watchMillis = new ArrayList<>();
  private final List<Long> pollMillis = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> callers = new ArrayList<>();
  private volatile boolean running = true;

  /**
   * Starts the operators.
   *
   * @param crds CRDs that stay. The last has an object named "only" in the default namespace
   */
  public Operators(KubeApiServer server, String url, List<CustomResourceDefinition> crds) {
    nobody = Clients.of(server.config(server.newUser()).withMasterUrl(url));
    admin = Clients.of(server.config("admin").withMasterUrl(url));
    crds.forEach(crd -> lasting.add(Crds.mapping(crd)));
    busy = DynamicRestMapper.create(nobody);
    polling = DynamicRestMapper.builder(nobody).pollInterval(POLL).build();
    watching = DynamicRestMapper.builder(admin).pollInterval(Duration.ZERO).watchCrds().build();
    for (DynamicRestMapper mapper : List.of(busy, polling, watching)) {
      mapper.subscribe(change -> noteRemovals(change, mapper.equals(watching)));
      Waits.untilPasses(() -> assertThat(mapper.refresh().mappings()).containsAll(lasting));
    }
    polled = Mirror.of(polling);
    watched = Mirror.of(watching);
    cache = DynamicResourceCache.builder(admin, busy).build();
    cache.subscribe(Iterables.getLast(lasting).gvk().groupKind(), cacheEvents);
    cacheEvents.expect("add default/only v1");
    awaitWatch();
    List<RestMapping> installed = List.copyOf(lasting);
    Random random = new Random(1);
    keepCalling(20, this::refreshAndLookUpAll);
    keepCalling(20, () -> lookUpAfterInvalidating(lasting.get(random.nextInt(lasting.size()))));
    keepCalling(100, () -> lookUpWithANewMapper(installed.get(random.nextInt(installed.size()))));
  }

  public DynamicRestMapper busyMapper() {
    return busy;
  }

  /** From now on, the busy mapper is asked for this kind too, and may never lack it. */
  public void expectToLast(RestMapping mapping) {
    lasting.add(mapping);
  }

  /** From now on, this group's mappings may be removed. */
  public void expectToGo(String group) {
    deletedGroups.add(group);
    lasting.removeIf(mapping -> mapping.gvk().group().equals(group));
  }

  /** Only a mapper that may read CRDs can keep a group that some server has never heard of. */
  public void mayBeLostWithoutRights(String group) {
    groupsThatNeedRights.add(group);
  }

  private void noteRemovals(MappingChange change, boolean mayReadCrds) {
    change.removed().stream()
        .filter(gone -> !deletedGroups.contains(gone.gvk().group()))
        .filter(gone -> mayReadCrds || !groupsThatNeedRights.contains(gone.gvk().group()))
        .forEach(gone -> falseAbsences.add("removed " + gone));
  }

  private void refreshAndLookUpAll() {
    List<RestMapping> expected = List.copyOf(lasting);
    DiscoverySnapshot snapshot = busy.refresh();
    assertThat(
            expected.stream()
                .filter(m -> snapshot.find(m.gvk()).isEmpty())
                .filter(lasting::contains)
                .limit(1))
        .as("after refresh")
        .isEmpty();
  }

  private void lookUpAfterInvalidating(RestMapping mapping) {
    busy.invalidate(mapping.gvk().group());
    assertThat(busy.find(mapping.gvk()).isPresent() || !lasting.contains(mapping))
        .as("%s", mapping)
        .isTrue();
  }

  private void lookUpWithANewMapper(RestMapping mapping) {
    try (var mapper = DynamicRestMapper.create(nobody)) {
      assertThat(
              answers.sum() % 2 == 0
                  ? mapper.find(mapping.gvk())
                  : mapper.find(mapping.gvk().groupKind()))
          .as("a new mapper's %s", mapping)
          .isPresent();
    }
  }

  private void keepCalling(int pauseMillis, Runnable call) {
    Runnable loop =
        () -> {
          while (running) {
            try {
              call.run();
              answers.increment();
            } catch (DiscoveryUnavailableException unknown) {
              unknowns.increment();
            } catch (AssertionError no) {
              falseAbsences.add(Ascii.truncate(no.getMessage().strip(), 150, "..."));
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(pauseMillis));
          }
        };
    callers.add(threads.submit(loop));
  }

  public void awaitWatch() {
    Waits.until(() -> watching.status().watchState() == WatchState.ACTIVE);
  }

  /** Installs a CRD through one server, and returns when the quiet mappers have both seen it. */
  public CustomResourceDefinition install(KubeApiServer server) {
    CustomResourceDefinition crd = Crds.widgets(Crds.newGroup());
    server.admin().resource(crd).create();
    polled.awaitExactly(crd.getSpec().getGroup(), crd);
    watched.awaitExactly(crd.getSpec().getGroup(), crd);
    return crd;
  }

  /** Deletes a CRD through one server, and checks that the quiet mappers see that. */
  public void seeDeletion(KubeApiServer server, CustomResourceDefinition crd) {
    seeDeletion(server, crd, () -> {});
  }

  /**
   * Deletes a CRD during a fault, which then ends. From then on, the watch has to see the deletion
   * in time with no poll, and so has a poll.
   */
  public void seeDeletion(KubeApiServer server, CustomResourceDefinition crd, Runnable endFault) {
    String group = crd.getSpec().getGroup();
    expectToGo(group);
    server.admin().resource(crd).delete();
    Waits.until(() -> server.admin().getApiResources(group + "/v1") == null);
    endFault.run();
    long ended = System.nanoTime();
    watchMillis.add(millisUntilRemoval(watched, group, ended, RECOVERY));
    pollMillis.add(millisUntilRemoval(polled, group, ended, RECOVERY.plus(POLL)));
  }

  private static long millisUntilRemoval(Mirror mirror, String group, long since, Duration limit) {
    mirror.awaitExactly(group);
    long millis = Math.max(0, NANOSECONDS.toMillis(mirror.lastRemovalOf(group) - since));
    assertThat(millis).as("ms until a deletion was seen").isLessThanOrEqualTo(limit.toMillis());
    return millis;
  }

  /**
   * Stops the callers, prints the figures, and fails if anything was falsely absent.
   *
   * @param maxUnknownPercent how many calls may have ended in "not known", for 100 answers
   */
  public void assertNoFalseAbsence(String scenario, int maxUnknownPercent) throws Exception {
    running = false;
    for (Future<?> caller : callers) {
      caller.get();
    }
    List<String> deletes =
        cacheEvents.takeAll().stream().filter(event -> event.matches("(delete|lost) .*")).toList();
    System.out.printf(
        "%s: %d answers, %d unknown, %d false absences, %d cache deletes; deletions seen after %s ms with the watch, and %s ms with a poll of %d s%n",
        scenario,
        answers.sum(),
        unknowns.sum(),
        falseAbsences.size(),
        deletes.size(),
        watchMillis,
        pollMillis,
        POLL.toSeconds());
    assertThat(falseAbsences.stream().limit(10)).isEmpty();
    assertThat(deletes).isEmpty();
    assertThat(answers.sum()).isGreaterThan(10);
    assertThat(unknowns.sum())
        .as("answers of \"not known\", which must not stand in for being right")
        .isLessThanOrEqualTo(answers.sum() * maxUnknownPercent / 100);
    assertThat(watchMillis).as("true deletions").isNotEmpty();
  }

  @Override
  public void close() {
    running = false;
    threads.shutdownNow();
    cache.close();
    List.of(busy, polling, watching).forEach(DynamicRestMapper::close);
    nobody.close();
    admin.close();
  }
}
