package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.Registration;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.micrometer.CacheMetrics;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Events;
import dev.restmapper.support.SkippingScheduler;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockExtension;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Views, indexes and listeners to all kinds, on the mock. */
@Tag("fabric8")
@ExtendWith(DiscoveryMockExtension.class)
class ViewTest {
  private static final GroupKind WIDGET = new GroupKind("example.com", "Widget");
  private static final GroupKind CONFIG_MAP = new GroupKind("", "ConfigMap");

  private final SkippingScheduler clock = new SkippingScheduler();
  private DiscoveryMockServer server;
  private MappedKubernetesClient client;
  private DynamicResourceCache cache;

  @BeforeEach
  void install() {
    client.resource(Crds.widgets("example.com")).create();
  }

  @AfterEach
  void close() {
    cache.close();
  }

  private KindView open(UnaryOperator<DynamicResourceCache.Builder> options) {
    cache = options.apply(DynamicResourceCache.builder(client, client.mapper())).build(clock);
    return cache.view(WIDGET);
  }

  /** The tier is a label, the uid of an owner, and a field. */
  private static GenericKubernetesResource fill(GenericKubernetesResource object, String tier) {
    object.getMetadata().setLabels(Map.of("tier", tier, "app", "shop"));
    object
        .getMetadata()
        .setOwnerReferences(
            List.of(
                new OwnerReferenceBuilder()
                    .withApiVersion("v1")
                    .withKind("Pod")
                    .withName(tier)
                    .withUid(tier)
                    .build()));
    object.setAdditionalProperty("data", Map.of("tier", tier));
    return object;
  }

  private GenericKubernetesResource create(String namespace, String name, String tier) {
    return client
        .resource(fill(Crds.object("example.com/v1", "Widget", namespace, name), tier))
        .create();
  }

  private static List<String> names(List<CachedObject> objects) {
    return objects.stream().map(CachedObject::name).sorted().toList();
  }

  private static LabelSelector shop(String operator, String... tiers) {
    return new LabelSelectorBuilder()
        .addToMatchLabels("app", "shop")
        .addToMatchExpressions(new LabelSelectorRequirement("tier", operator, List.of(tiers)))
        .build();
  }

  @Test
  void everyIndexFollowsAddsUpdatesAndDeletes() {
    GenericKubernetesResource one = create("a", "one", "web");
    create("b", "two", "web");
    KindView view =
        open(
            options ->
                options.everyKind(
                    kind ->
                        kind.index(
                            "tier",
                            object ->
                                Arrays.asList(
                                    object.get("data", "tier"),
                                    object.get("missing"),
                                    "any",
                                    "any"))));
    cache.awaitWrite(create("a", "three", "db"));
    assertThat(names(view.list("a"))).containsExactly("one", "three");
    assertThat(names(view.select(null, shop("In", "web", "db", "web")))).hasSize(3);
    assertThat(names(view.select("b", shop("In", "web")))).containsExactly("two");
    assertThat(names(view.select(null, shop("NotIn", "web")))).containsExactly("three");
    assertThat(names(view.byIndex("tier", "any"))).hasSize(3);

    List<CachedObject> before = view.byIndex("tier", "web");
    cache.awaitWrite(client.resource(fill(one, "db")).update());
    assertThat(names(before)).containsExactly("one", "two");
    for (String tier : List.of("web", "db")) {
      assertThat(names(view.byIndex("tier", tier)))
          .isEqualTo(tier.equals("web") ? List.of("two") : List.of("one", "three"))
          .isEqualTo(names(view.select(null, shop("In", tier))))
          .isEqualTo(names(cache.ownedBy(tier)));
    }
    client.resource(one).delete();
    Waits.until(() -> view.get("a", "one").isEmpty());
    assertThat(names(view.byIndex("tier", "db"))).containsExactly("three");
    assertThat(names(cache.ownedBy("db"))).containsExactly("three");
  }

  @Test
  void nothingThatAViewReturnsCanCorruptTheStore() {
    client.resource(fill(Crds.object("v1", "ConfigMap", "a", "one"), "web")).create();
    open(options -> options);
    KindView view = cache.view(CONFIG_MAP);
    CachedObject stored = view.get("a", "one").orElseThrow();
    List<Runnable> changes =
        List.of(view.list()::clear, stored.labels()::clear, stored.ownerUids()::clear);
    changes.forEach(
        change ->
            assertThatThrownBy(change::run).isInstanceOf(UnsupportedOperationException.class));
    stored.as(ConfigMap.class).getData().clear();
    assertThat(view.list().get(0)).isSameAs(stored);
    assertThat(stored.as(ConfigMap.class).getData()).isEqualTo(Map.of("tier", "web"));
  }

  @Test
  void badArgumentsNameTheirCause() {
    KindView view = open(options -> options.kind(WIDGET, kind -> kind.index("tier", o -> null)));
    Map<String, Runnable> calls =
        Map.of(
            "no index named \"teir\"; the builder gave it [tier]",
            () -> view.lastKnown().byIndex("teir", "web"),
            "must be In, NotIn",
            () -> view.select(null, shop("Like")),
            "null value",
            () ->
                view.select(
                    null,
                    new LabelSelectorBuilder()
                        .addToMatchExpressions(
                            new LabelSelectorRequirement("a", "In", Arrays.asList("b", null)))
                        .build()),
            "needs a namespace",
            () -> view.get(null, "one"),
            "pass the one that the write returned",
            () -> cache.awaitWrite(Crds.object("example.com/v1", "Widget", "a", "unsaved")),
            "with no group",
            () ->
                DynamicResourceCache.builder(client, client.mapper())
                    .everyKind(kind -> kind.version("example.com/v1"))
                    .build());
    calls.forEach(
        (cause, call) ->
            assertThatIllegalArgumentException()
                .isThrownBy(call::run)
                .withMessageContaining(cause));
  }

  @Test
  void aTransformThatVariesCausesNoUpdateOfAnUnchangedObject() {
    // The list claims an early version, so the watch repeats its object.
    create("a", "one", "web");
    String list = client.raw("/apis/example.com/v1/widgets");
    server
        .expect()
        .get()
        .withPath("/apis/example.com/v1/widgets?limit=500")
        .andReturn(200, list.replaceFirst("(\"resourceVersion\":\")\\d+", "$11"))
        .once();
    AtomicInteger calls = new AtomicInteger();
    open(
        options ->
            options.transform(
                object -> {
                  object.setAdditionalProperty("call", calls.incrementAndGet());
                  return object;
                }));
    Events events = new Events();
    cache.subscribe(WIDGET, events);
    Waits.until(() -> calls.get() == 2);
    create("a", "two", "web");
    events.expect("add a/one v1", "add a/two v1");
  }

  @Test
  void aWriteThatIsNotSeenInTimeIsUnavailableEvenWithASelector() {
    open(
        options ->
            options.syncTimeout(Duration.ZERO).everyKind(kind -> kind.labelSelector("tier=db")));
    Waits.until(() -> cache.status(WIDGET).isClusterWide());
    assertThatThrownBy(() -> cache.awaitWrite(create("a", "one", "web")))
        .isInstanceOf(CacheUnavailableException.class);
  }

  @Test
  void aNamespacedOwnerHasChildrenOnlyInItsNamespace() {
    create("a", "own", "web");
    create("b", "foreign", "web");
    assertThat(open(options -> options).list()).hasSize(2);
    GenericKubernetesResource owner = Crds.object("example.com/v1", "Shop", "a", "owner");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cache.ownedBy(owner))
        .withMessageContaining("no uid");
    owner.getMetadata().setUid("web");
    assertThat(names(cache.ownedBy(owner))).containsExactly("own");
    owner.getMetadata().setNamespace(null);
    assertThat(names(cache.ownedBy(owner))).containsExactly("foreign", "own");
  }

  @Test
  void aViewOutlivesItsKindAndLastKnownNeverThrows() {
    create("a", "one", "web");
    KindView view = open(options -> options);
    assertThat(view.list()).hasSize(1);
    cache.stop(WIDGET);
    Waits.until(() -> view.lastKnown().list().size() == 1);
    assertThat(view.lastKnown().list("Not a namespace")).isEmpty();
    assertThat(view.lastKnown().get(null, "")).isEmpty();
    server.setUnsupported("example.com");
    client.mapper().refresh();
    assertThatThrownBy(view::list).isInstanceOf(NoKindMatchException.class);
    assertThat(view.lastKnown().list()).isEmpty();
    cache.close();
    assertThatIllegalStateException().isThrownBy(view::list);
    assertThat(view.lastKnown().list()).isEmpty();
  }

  @Test
  void takingAViewForEachReadCausesNoBackgroundWork() {
    assertThat(open(options -> options).list()).isEmpty();
    long before = clock.tasks.get();
    for (int i = 0; i < 1000; i++) {
      assertThat(cache.view(WIDGET).list()).isEmpty();
    }
    assertThat(clock.tasks.get() - before).as("the last tasks of the start").isLessThan(10);
  }

  @Test
  void aNewViewOfAnAbsentKindLooksForItAgain() {
    GroupKind late = new GroupKind("late.example.com", "Widget");
    try (DynamicRestMapper quiet =
        DynamicRestMapper.builder(client).pollInterval(Duration.ZERO).build()) {
      cache = DynamicResourceCache.builder(client, quiet).build();
      assertThat(cache.warmUp(late).get(late).state()).isEqualTo(CacheState.ABSENT);
      client.resource(Crds.widgets(late.group())).create();
      assertThat(cache.status(late).state()).isEqualTo(CacheState.ABSENT);
      cache.view(late);
      Waits.until(() -> cache.status(late).state() == CacheState.SYNCED);
    }
  }

  @Test
  void aListenerToAllKindsOutlivesThemAndKeepsNoneInUse() {
    create("a", "one", "web");
    KindView view = open(options -> options.idleTimeout(Duration.ofMinutes(5)));
    assertThat(view.list()).hasSize(1);
    List<String> heard = new CopyOnWriteArrayList<>();
    Registration registration =
        cache.subscribeAll(event -> heard.add(event + " " + event.isInitial()));
    Waits.until(() -> heard.size() == 1);
    clock.skip(Duration.ofMinutes(6));
    Waits.until(() -> cache.statuses().isEmpty());
    assertThat(view.list()).hasSize(1);
    Waits.until(() -> heard.size() == 2);

    registration.close();
    List<CacheEvent> later = new CopyOnWriteArrayList<>();
    cache.subscribeAll(later::add);
    create("a", "two", "web");
    Waits.until(() -> later.size() == 2);
    assertThat(heard).containsExactly("ADDED Widget a/one true", "ADDED Widget a/one true");
  }

  @Test
  void theMetersFollowTheStatusesAndSendNothing() {
    create("a", "one", "web");
    open(options -> options);
    cache.warmUp(WIDGET, CONFIG_MAP, new GroupKind("example.com", "Absent"));
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    new CacheMetrics(cache, io.micrometer.core.instrument.Tag.of("cluster", "one"))
        .bindTo(registry);
    int requests = server.getRequestCount() - server.getDiscoveryRequestCount();
    assertThat(kinds(registry, "synced")).isEqualTo(2);
    assertThat(kinds(registry, "absent")).isOne();
    assertThat(registry.get("restmapper.cache.objects").tag("cluster", "one").gauge().value())
        .isOne();
    assertThat(registry.get("restmapper.cache.staleness").timeGauge().value()).isZero();
    assertThat(server.getRequestCount() - server.getDiscoveryRequestCount()).isEqualTo(requests);

    cache.stop(CONFIG_MAP);
    cache.stop(new GroupKind("example.com", "Absent"));
    server.makeUnavailable("example.com");
    clock.skip(Duration.ofSeconds(80));
    Waits.until(() -> registry.get("restmapper.cache.staleness").timeGauge().value() > 0);
    assertThat(kinds(registry, "stalled")).isOne();
  }

  private static double kinds(SimpleMeterRegistry registry, String state) {
    return registry.get("restmapper.cache.kinds").tag("state", state).gauge().value();
  }
}
