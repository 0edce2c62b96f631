package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.restmapper.Registration;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.micrometer.CacheMetrics;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Events;
import dev.restmapper.support.SkippingScheduler;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockExtension;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A listener that is stuck, and a kind that is busy, on the mock. */
@ExtendWith(DiscoveryMockExtension.class)
class SlowSubscribersTest {
  private static final GroupKind CONFIG_MAP = new GroupKind("", "ConfigMap");
  private static final GroupKind SECRET = new GroupKind("", "Secret");

  private final SkippingScheduler clock = new SkippingScheduler();
  private final CountDownLatch stuck = new CountDownLatch(1);
  private final CountDownLatch released = new CountDownLatch(1);
  private final SimulatedKind.Tally tally = new SimulatedKind.Tally();
  private MappedKubernetesClient client;
  private DynamicResourceCache cache;

  @BeforeEach
  void open() {
    cache = DynamicResourceCache.builder(client, client.mapper()).build(clock);
    cache.warmUp(CONFIG_MAP, SECRET);
  }

  @AfterEach
  void close() {
    released.countDown();
    cache.close();
  }

  private void getStuck() {
    stuck.countDown();
    Uninterruptibles.awaitUninterruptibly(released);
  }

  private HasMetadata put(String name, String text) {
    GenericKubernetesResource object = Crds.object("v1", "ConfigMap", "a", name);
    object.setAdditionalProperty("data", Map.of("text", text));
    return client.resource(object).serverSideApply();
  }

  private Registration changeALargeObjectBehindAStuckListener(CountDownLatch heardLast)
      throws InterruptedException {
    Registration registration =
        cache.subscribeAll(
            event -> {
              getStuck();
              tally.accept(event);
              if (event.object().name().equals("last")) {
                heardLast.countDown();
              }
            });
    put("large", "");
    stuck.await();
    for (int i = 0; i < 100; i++) {
      put("large", i + "x".repeat(200_000));
    }
    cache.awaitWrite(put("last", ""));
    return registration;
  }

  @Test
  void anObjectsEventsMergeAndStillAddUp() throws InterruptedException {
    CountDownLatch heardLast = new CountDownLatch(1);
    changeALargeObjectBehindAStuckListener(heardLast);
    released.countDown();
    heardLast.await();
    assertThat(tally.heard()).hasSizeBetween(40, 45);
    assertThat(tally.objects.get("a/large")).contains("\"99x");
  }

  @Test
  void aHandlerThatIsFarBehindHearsOfTheDeleteOfAnObjectThatTurnedBad()
      throws InterruptedException {
    cache.close();
    cache =
        DynamicResourceCache.builder(client, client.mapper())
            .transform(object -> "bad".equals(object.get("data", "text")) ? null : object)
            .build();
    cache.awaitWrite(put("one", ""));
    Events events = new Events();
    cache.subscribe(
        CONFIG_MAP,
        new ResourceEventHandler<GenericKubernetesResource>() {
          @Override
          public void onAdd(GenericKubernetesResource object) {
            getStuck();
            events.onAdd(object);
          }

          @Override
          public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {}

          @Override
          public void onDelete(GenericKubernetesResource object, boolean finalStateUnknown) {
            events.onDelete(object, finalStateUnknown);
          }
        });
    stuck.await();
    for (int i = 0; i < 50; i++) {
      put("large", i + "x".repeat(200_000));
    }
    client.resource(put("one", "bad")).delete();
    cache.awaitWrite(put("last", ""));
    released.countDown();
    events.expect("add a/one v1", "add a/large v1", "lost a/one v1", "add a/last v1");
  }

  @Test
  void aMeterShowsTheBacklogAndClosingTheRegistrationFreesIt() throws InterruptedException {
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    new CacheMetrics(cache).bindTo(registry);
    var backlog = registry.get("restmapper.cache.backlog").gauge();
    Registration registration = changeALargeObjectBehindAStuckListener(new CountDownLatch(1));
    assertThat(backlog.value()).isBetween(40.0, 45.0);
    var queued = new WeakReference<>(cache.view(CONFIG_MAP).get("a", "last").orElseThrow());
    cache.awaitWrite(put("last", "changed"));
    registration.close();
    assertThat(backlog.value()).isZero();
    Waits.until(
        () -> {
          System.gc();
          return queued.get() == null;
        });
  }

  @Test
  void aKindWhoseLockIsHeldDelaysNoRead() throws InterruptedException {
    cache.subscribe(CONFIG_MAP, new Events());
    clock.beforeCallBack = this::getStuck;
    HasMetadata written = put("one", "");
    stuck.await();
    var sweep = CompletableFuture.runAsync(() -> clock.skip(Duration.ofSeconds(2)));
    assertThat(sweep).succeedsWithin(Duration.ofSeconds(20));
    assertThat(cache.view(SECRET).list()).isEmpty();
    assertThat(cache.view(SECRET).lastKnown().list("a")).isEmpty();
    assertThat(cache.view(CONFIG_MAP).get("a", "one")).isPresent();
    assertThat(cache.ownedBy(written.getMetadata().getUid())).isEmpty();
    assertThat(cache.statuses()).hasSize(2);
    assertThat(cache.list(new GroupKind("", "Pod"))).isEmpty();
  }
}
