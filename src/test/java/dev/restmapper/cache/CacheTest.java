package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.collect.Lists;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.support.BlockingIo;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Events;
import dev.restmapper.support.SkippingScheduler;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockExtension;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What needs no real server, or needs one that misbehaves on demand. */
@Tag("fabric8")
@ExtendWith(DiscoveryMockExtension.class)
class CacheTest {
  private static final GroupKind WIDGET = new GroupKind("example.com", "Widget");
  private static final String LIST = "/apis/example.com/v1/widgets?limit=500";

  private final SkippingScheduler clock = new SkippingScheduler();
  private final Events events = new Events();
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

  private void open(UnaryOperator<DynamicResourceCache.Builder> options) {
    cache = options.apply(DynamicResourceCache.builder(client, client.mapper())).build(clock);
  }

  private GenericKubernetesResource create(String namespace, String name, String tier) {
    GenericKubernetesResource widget = Crds.object("example.com/v1", "Widget", namespace, name);
    widget.getMetadata().setLabels(tier == null ? Map.of() : Map.of("tier", tier));
    widget.getMetadata().setManagedFields(List.of(new ManagedFieldsEntry()));
    widget
        .getMetadata()
        .setAnnotations(
            Map.of("kubectl.kubernetes.io/last-applied-configuration", "{}", "kept", "yes"));
    return client.resource(widget).create();
  }

  private List<String> names(LabelSelectorBuilder selector) {
    return Lists.transform(
        cache.list(WIDGET, null, selector.build()), widget -> widget.getMetadata().getName());
  }

  private static LabelSelectorBuilder tier(String operator, String... values) {
    return new LabelSelectorBuilder()
        .addToMatchExpressions(new LabelSelectorRequirement("tier", operator, List.of(values)));
  }

  private void assertUnavailable(CacheState state, String reason) {
    var e = catchThrowableOfType(CacheUnavailableException.class, () -> cache.list(WIDGET));
    assertThat(e).hasMessageContaining(reason);
    assertThat(e.state()).isEqualTo(state);
  }

  @Test
  void readsByNamespaceNameAndLabel() {
    create("a", "one", "web");
    create("a", "two", "db");
    create("b", "three", null);
    open(options -> options);
    assertThat(cache.status(WIDGET).state()).isEqualTo(CacheState.UNWATCHED);
    assertThat(cache.count(WIDGET)).isEqualTo(3);
    assertThat(cache.status(WIDGET).isClusterWide()).isTrue();
    assertThat(cache.count(WIDGET, "a")).isEqualTo(2);
    assertThat(cache.list(WIDGET, "c")).isEmpty();
    assertThat(cache.get(WIDGET, "b", "one")).isEmpty();
    assertThat(cache.listVisible(WIDGET)).hasSize(3);
    assertThat(names(new LabelSelectorBuilder().addToMatchLabels("tier", "db")))
        .containsExactly("two");
    assertThat(names(tier("In", "web", "x"))).containsExactly("one");
    assertThat(names(tier("NotIn", "web"))).containsExactly("two", "three");
    assertThat(names(tier("Exists"))).containsExactly("one", "two");
    assertThat(names(tier("DoesNotExist"))).containsExactly("three");
  }

  @Test
  void badArgumentsAreRefused() {
    open(options -> options);
    List<Runnable> calls =
        List.of(
            () -> cache.get(WIDGET, null, "a"),
            () -> cache.list(new GroupKind("", "Node"), "a"),
            () -> cache.list(WIDGET, "../x"),
            () -> cache.list(WIDGET, ""),
            () -> cache.getDirect(WIDGET, "a", "b/status"),
            () -> cache.getDirect(WIDGET, "a", ".."),
            () -> names(tier("Like")),
            () -> names(tier("In")),
            () -> cache.subscribe(new GroupKind("a/b", "X"), events),
            () -> DynamicResourceCache.builder(client, client.mapper()).onlyNamespaces());
    calls.forEach(call -> assertThatIllegalArgumentException().isThrownBy(call::run));
    assertThat(cache.status(WIDGET).state()).isEqualTo(CacheState.UNWATCHED);
  }

  @Test
  void warmUpTellsTheOutcomesApart() {
    open(options -> options);
    GroupKind review = new GroupKind("authentication.k8s.io", "TokenReview");
    GroupKind absent = new GroupKind("example.com", "Absent");
    assertThat(cache.warmUp(WIDGET, review, absent).values())
        .extracting(CacheStatus::state)
        .containsExactly(CacheState.SYNCED, CacheState.UNSUPPORTED, CacheState.ABSENT);
    assertThatThrownBy(() -> cache.list(review))
        .isInstanceOf(CacheUnavailableException.class)
        .hasMessageContaining("cannot be listed and watched");
    assertThatThrownBy(() -> cache.count(absent)).isInstanceOf(NoKindMatchException.class);
  }

  @Test
  void managedFieldsAreDroppedAndReadersGetCopies() {
    create("a", "one", "web");
    open(
        options ->
            options.transform(
                widget -> {
                  widget.getMetadata().setLabels(null);
                  return widget;
                }));
    cache.get(WIDGET, "a", "one").orElseThrow().getMetadata().getAnnotations().clear();
    ObjectMeta stored = cache.list(WIDGET, "a", tier("Exists").build()).get(0).getMetadata();
    assertThat(stored.getAnnotations()).hasSize(2);
    assertThat(stored.getManagedFields()).isEmpty();
    assertThat(stored.getLabels()).isEmpty();
    assertThat(cache.getDirect(WIDGET, "a", "one").orElseThrow().getMetadata().getManagedFields())
        .hasSize(1);
    assertThat(cache.getDirect(WIDGET, "a", "two")).isEmpty();
    try (var keeping =
        DynamicResourceCache.builder(client, client.mapper()).keepManagedFields().build()) {
      assertThat(keeping.list(WIDGET).get(0).getMetadata().getManagedFields()).hasSize(1);
    }
  }

  @Test
  void aTransformThatThrowsShowsNothingOfItsObjectAndIsTriedAgain() {
    AtomicBoolean broken = new AtomicBoolean(true);
    open(options -> options.transform(widget -> broken.get() ? null : widget));
    cache.subscribe(WIDGET, events);
    cache.awaitWrite(create("a", "one", null));
    assertThatThrownBy(cache.view(WIDGET).get("a", "one").orElseThrow()::json)
        .hasMessageContainingAll("Widget a/one", "the transform returned null");
    broken.set(false);
    events.expect("add a/one v1");
    assertThat(cache.list(WIDGET)).hasSize(1);
  }

  @Test
  void aHandlerSeesItsEventInTheCacheAndAThrowingOneAffectsNoOther() throws InterruptedException {
    create("a", "one", null);
    open(options -> options);
    BlockingQueue<Boolean> sawItself = new LinkedBlockingQueue<>();
    cache.subscribe(
        WIDGET,
        new ResourceEventHandler<GenericKubernetesResource>() {
          @Override
          public void onAdd(GenericKubernetesResource widget) {
            sawItself.add(cache.get(WIDGET, "a", widget.getMetadata().getName()).isPresent());
            widget.getMetadata().setName("corrupted");
            throw new AssertionError("A handler's own fault");
          }

          @Override
          public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {}

          @Override
          public void onDelete(GenericKubernetesResource widget, boolean finalStateUnknown) {}
        });
    assertThat(sawItself.take()).isTrue();
    cache.subscribe(WIDGET, events);
    GenericKubernetesResource two = create("a", "two", null);
    assertThat(sawItself.take()).isTrue();
    two.getMetadata().setLabels(Map.of("tier", "db"));
    client.resource(two).update();
    client.resource(two).delete();
    events.expect("add a/one v1", "add a/two v1", "update a/two v1", "delete a/two v1");
  }

  @Test
  void aDiscoveryOutageRemovesNothingAndARemovalDeletesWhatWasLeft() {
    create("a", "one", null);
    open(options -> options);
    cache.subscribe(WIDGET, events);
    events.expect("add a/one v1");
    assertThat(cache.count(WIDGET)).isOne();
    server.makeUnavailable("example.com");
    client.mapper().refresh();
    assertThat(cache.warmUp(WIDGET).get(WIDGET).state()).isEqualTo(CacheState.SYNCED);
    server.makeAvailable("example.com");
    create("a", "two", null);
    events.expect("add a/two v1");
    List<String> atTheDeletes = new CopyOnWriteArrayList<>();
    Events idle = new Events();
    cache.subscribe(WIDGET, idle);
    idle.expect("add a/one v1", "add a/two v1");
    clock.beforeCallBack =
        () ->
            atTheDeletes.add(
                cache.status(WIDGET).state() + " " + cache.status(WIDGET).objectCount());
    server.setUnsupported("example.com");
    client.mapper().refresh();
    events.expect("lost a/one v1", "lost a/two v1");
    assertThat(atTheDeletes).containsOnly("ABSENT 0");
    assertThat(cache.status(WIDGET).state()).isEqualTo(CacheState.ABSENT);
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 500, 503})
  void aListWithNoAnswerIsNoRefusal(int status) throws InterruptedException {
    server.expect().get().withPath(LIST).andReturn(status, "").times(2);
    open(options -> options.fallbackNamespaces("a"));
    assertThat(cache.list(WIDGET)).isEmpty();
    List<String> paths = new ArrayList<>();
    for (int i = server.getRequestCount(); i > 0; i--) {
      paths.add(server.takeRequest().getPath());
    }
    assertThat(paths)
        .noneMatch(path -> path.contains("/namespaces/"))
        .filteredOn(LIST::equals)
        .hasSize(3);
  }

  @Test
  void theEndOfAnOutageShowsAKindToBeAbsent() {
    server.makeUnavailable("example.com");
    open(options -> options);
    GroupKind unknown = new GroupKind("example.com", "Gadget");
    cache.subscribe(unknown, events);
    Waits.until(() -> cache.status(unknown).state() == CacheState.STALLED);
    server.setUnsupported("example.com");
    client.mapper().refresh();
    Waits.until(() -> cache.status(unknown).state() == CacheState.ABSENT);
  }

  @Test
  void aKindThatTheSnapshotLacksIsNotCalledAbsentWhileReadsFail() {
    open(options -> options);
    GroupKind unknown = new GroupKind("example.com", "Gadget");
    // A cache's first use reads discovery, and that read must not meet the outage.
    cache.warmUp(WIDGET);
    client.mapper().refresh();
    server.expect().get().withPath("/apis").andReturn(503, "").always();
    assertThat(cache.warmUp(unknown).get(unknown).state()).isEqualTo(CacheState.STALLED);
    server.clearExpectations();
    client.mapper().refresh();
    assertThat(cache.status(unknown).state()).isEqualTo(CacheState.ABSENT);
  }

  @Test
  void closeFromAHandlerDoesNotInterruptItsCaller() throws Exception {
    open(options -> options);
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    client.resource(Crds.object("example.com/v1", "Widget", "test", "closer")).create();
    cache.subscribe(
        WIDGET,
        new ResourceEventHandler<GenericKubernetesResource>() {
          @Override
          public void onAdd(GenericKubernetesResource object) {
            cache.close();
            interrupted.complete(Thread.currentThread().isInterrupted());
          }

          @Override
          public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {}

          @Override
          public void onDelete(GenericKubernetesResource object, boolean finalStateUnknown) {}
        });
    assertThat(interrupted.get()).isFalse();
  }

  @Test
  void handlersThatBlockDelayNobodyAndAreNotInterruptedByClose() throws Exception {
    create("a", "one", null);
    open(options -> options);
    try (var io = new BlockingIo();
        var other = DynamicResourceCache.builder(client, client.mapper()).build()) {
      assertThat(cache.list(WIDGET)).hasSize(1);
      for (int i = 0; i < 40; i++) {
        cache.subscribeAll(event -> io.block());
      }
      other.subscribeAll(event -> io.block());
      assertThat(other.list(WIDGET)).hasSize(1);
      io.awaitBlocked(41);
      cache.close();
      assertThat(io.release(41)).as("interrupted handlers").isZero();
    }
  }

  @Test
  void aTestCanRefuseTheCacheByTheDocumentedPathAlone() {
    server.expect().get().withPath(LIST.replace("500", "1")).andReturn(500, "").always();
    open(options -> options);
    assertThat(cache.list(WIDGET)).isEmpty();
    cache.stop(WIDGET);
    server.expect().get().withPath(LIST).andReturn(403, "").always();
    assertUnavailable(CacheState.DENIED, "HTTP 403");
  }

  @Test
  void badCredentialsAreNoRefusal() {
    server.expect().get().withPath(LIST).andReturn(401, "").always();
    open(options -> options.fallbackNamespaces("a").syncTimeout(Duration.ofHours(1)));
    assertUnavailable(CacheState.STALLED, "HTTP 401");
    assertThat(cache.status(WIDGET).namespaces()).isEmpty();
  }

  @Test
  void stopEndsWaitingReadsAndALaterReadStartsAgain() {
    server.expect().get().withPath(LIST).andReturn(500, "").always();
    open(options -> options.syncTimeout(Duration.ofHours(1)));
    var waiting = CompletableFuture.supplyAsync(() -> cache.list(WIDGET));
    Waits.until(() -> cache.status(WIDGET).state() == CacheState.STALLED);
    cache.stop(WIDGET);
    assertThatThrownBy(waiting::join).hasMessageContaining("it was stopped");
    server.clearExpectations();
    assertThat(cache.list(WIDGET)).isEmpty();
    cache.close();
    assertThatIllegalStateException().isThrownBy(() -> cache.list(WIDGET));
  }

  @Test
  void anIdleKindIsStoppedUnlessItHasAHandler() {
    GroupKind pod = new GroupKind("", "Pod");
    open(options -> options.idleTimeout(Duration.ofMinutes(5)));
    cache.warmUp(WIDGET, pod, WIDGET);
    cache.subscribe(pod, events);
    clock.skip(Duration.ofMinutes(6));
    Waits.until(() -> cache.status(WIDGET).state() == CacheState.UNWATCHED);
    assertThat(cache.status(pod).state()).isEqualTo(CacheState.SYNCED);
  }
}
