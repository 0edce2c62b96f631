package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Events;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Logs;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CacheIT extends OnARealServer {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final String user = server.newUser();

  CacheIT() {
    super(server);
  }

  @Test
  void aHandlerFollowsItsKindAcrossAReinstall() {
    try (Logs logs = new Logs()) {
      open("admin", options -> options);
      cache.subscribe(widget, events);
      awaitState(CacheState.ABSENT);
      Crds.install(admin, crd);
      Crds.put(admin, crd, "a", "w");
      events.expect("add a/w v1");
      awaitState(CacheState.SYNCED);

      admin.resource(Crds.of(group, "Widget", "widgets", true, "v1", "v2")).update();
      events.expect("update a/w v2");
      awaitState(CacheState.SYNCED);

      Crds.uninstall(admin, crd);
      events.expect("(delete|lost) a/w v2");
      awaitState(CacheState.ABSENT);
      requests.clear();
      Waits.holds(Duration.ofSeconds(5), () -> assertThat(requests).isEmpty());

      CustomResourceDefinition other = Crds.of(group, "Widget", "widgetry", false, "v3");
      Crds.install(admin, other);
      Crds.put(admin, other, null, "w");
      events.expect("add /w v3");
      assertThat(cache.get(widget, null, "w")).isPresent();
      assertThat(logs.warnings()).isEmpty();
    }
  }

  @Test
  void withNoWatchOrPollItsOwn404StillEndsAKind() {
    mapper.close();
    mapper = DynamicRestMapper.builder(admin).pollInterval(Duration.ZERO).build();
    installWithObjects();
    open("admin", options -> options);
    assertThat(cache.count(widget)).isEqualTo(3);
    Crds.uninstall(admin, crd);
    awaitState(CacheState.ABSENT);
  }

  @Test
  void aDirectReadDoesNotTakeAnOldPluralForAMissingObject() {
    mapper.close();
    mapper = DynamicRestMapper.builder(admin).pollInterval(Duration.ZERO).build();
    Crds.install(admin, crd);
    open("admin", options -> options);
    assertThat(cache.getDirect(widget, "a", "w")).isEmpty();
    Crds.uninstall(admin, crd);
    CustomResourceDefinition renamed = Crds.of(group, "Widget", "widgetry", true, "v1");
    Crds.install(admin, renamed);
    Crds.put(admin, renamed, "a", "w");
    assertThat(cache.getDirect(widget, "a", "w")).isPresent();
    assertThat(cache.status(widget).state()).isEqualTo(CacheState.UNWATCHED);
  }

  @Test
  void fiftyThreadsCauseOneListAndOneWatch() throws Exception {
    installWithObjects();
    open("admin", options -> options);
    Waits.together(50, () -> assertThat(cache.list(widget)).hasSize(3));
    assertThat(requests)
        .satisfiesExactly(
            list -> assertThat(list).endsWith("limit=500"),
            watch -> assertThat(watch).contains("watch=true"));
  }

  @Test
  void aThrowingHandlerAffectsNoOther() {
    Crds.install(admin, crd);
    open("admin", options -> options);
    Events throwing = new Events();
    cache.subscribe(
        widget,
        new ResourceEventHandler<GenericKubernetesResource>() {
          @Override
          public void onAdd(GenericKubernetesResource object) {
            throwing.onAdd(object);
            throw new IllegalStateException("A handler's own fault");
          }

          @Override
          public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {}

          @Override
          public void onDelete(GenericKubernetesResource object, boolean finalStateUnknown) {}
        });
    cache.subscribe(widget, events);
    for (String namespace : List.of("a", "b")) {
      Crds.put(admin, crd, namespace, "w");
      throwing.expect("add " + namespace + "/w v1");
      events.expect("add " + namespace + "/w v1");
    }
    assertThat(cache.count(widget)).isEqualTo(2);
  }

  @Test
  void limitedRightsGiveAPartialViewUntilAGrantIsNoticed() {
    installWithObjects();
    server.grant(user, "a", group, "list", "watch");
    server.grant(user, "c", group, "list", "watch");
    open(user, options -> options.fallbackNamespaces("a", "b"));
    cache.subscribe(widget, events);
    assertThat(cache.listVisible(widget))
        .extracting(w -> w.getMetadata().getNamespace())
        .containsExactly("a");
    assertThat(cache.status(widget).namespaces()).containsExactly("a");
    assertRefused(() -> cache.list(widget), CacheState.PARTIAL, "may not list");
    assertRefused(() -> cache.count(widget), CacheState.PARTIAL, "cluster-wide");
    assertRefused(
        () -> cache.get(widget, "b", "w"), CacheState.DENIED, "in namespace b (HTTP 403)");
    assertThat(cache.get(widget, "c", "w")).as("a namespace that is asked for").isPresent();
    events.expect("add a/w v1", "add c/w v1");

    server.grant(user, null, group, "list", "watch");
    requests.clear();
    clock.skip(Duration.ofSeconds(30));
    assertRefused(() -> cache.list(widget), CacheState.PARTIAL, "may not list");
    assertThat(requests).as("a refusal is remembered").isEmpty();
    clock.skip(Duration.ofSeconds(30));
    Waits.until(
        () -> cache.status(widget).isClusterWide() && server.openWatches(group, "widgets") == 1);
    assertThat(cache.count(widget)).isEqualTo(3);
    Crds.put(admin, crd, "a", "last");
    events.expect("add b/w v1", "add a/last v1");
  }

  @Test
  void aStatusListenerHearsOfALostRightWhenTheWatchRenews() {
    installWithObjects();
    server.grant(user, null, group, "list", "watch");
    open(user, options -> options);
    List<String> heard = new CopyOnWriteArrayList<>();
    cache.subscribeStatus(
        (kind, status) -> {
          heard.add(kind.kind() + " " + status.state());
          throw new IllegalStateException("A listener's own fault");
        });
    List<CacheStatus> closed = new CopyOnWriteArrayList<>();
    cache.subscribeStatus((kind, status) -> closed.add(status)).close();
    assertThat(cache.count(widget)).isEqualTo(3);
    server.grant(user, null, group, "get");
    cache.awaitWrite(apply("a", "later", object -> {}));
    clock.skip(Duration.ofSeconds(80));
    awaitState(CacheState.DENIED);
    cache.stop(widget);
    Waits.until(() -> heard.contains("Widget UNWATCHED"));
    assertThat(heard)
        .containsExactly(
            "Widget SYNCING",
            "Widget SYNCED",
            "Widget STALLED",
            "Widget DENIED",
            "Widget UNWATCHED");
    assertThat(closed).isEmpty();
  }

  @Test
  void mayListButNotWatchIsARefusal() {
    installWithObjects();
    server.grant(user, null, group, "list");
    server.grant(user, "a", group, "list", "watch");
    open(user, options -> options.fallbackNamespaces("a"));
    assertRefused(() -> cache.list(widget), CacheState.PARTIAL, "may not watch");
    assertThat(cache.listVisible(widget)).hasSize(1);
    requests.clear();
    clock.skip(Duration.ofSeconds(60));
    Waits.until(() -> !requests.isEmpty());
    assertThat(cache.listVisible(widget)).hasSize(1);
    assertThat(requests).singleElement().asString().contains("/v1/widgets?", "watch=true");
  }

  @Test
  void aNamespaceThatWasAskedForKeepsItsEventsAcrossANewVersion() {
    installWithObjects();
    server.grant(user, "a", group, "list", "watch");
    open(user, options -> options);
    cache.subscribe(widget, events);
    assertThat(cache.list(widget, "a")).hasSize(1);
    admin.resource(Crds.of(group, "Widget", "widgets", true, "v1", "v2")).update();
    events.expect("add a/w v1", "update a/w v2");
  }

  @Test
  void aQuietWatchStaysSyncedThoughTheClientWantsStreamingLists() {
    installWithObjects();
    client = Clients.recording(server.config("admin").withWatchList(true).build(), requests::add);
    cache = DynamicResourceCache.builder(client, mapper).build();
    assertThat(cache.count(widget)).isEqualTo(3);
    Waits.holds(
        Duration.ofSeconds(2),
        () -> assertThat(cache.status(widget).state()).isEqualTo(CacheState.SYNCED));
    Crds.put(admin, crd, "a", "last");
    Waits.until(() -> cache.count(widget) == 4);
    assertThat(requests).hasSize(2).noneMatch(request -> request.contains("sendInitialEvents"));
  }

  @Test
  void noRightsAtAllIsDeniedAndNotEmpty() {
    installWithObjects();
    open(user, options -> options);
    assertRefused(() -> cache.listVisible(widget), CacheState.DENIED, "HTTP 403");
  }

  @Test
  void aConfinedCacheNeverAsksClusterWide() {
    installWithObjects();
    open("admin", options -> options.onlyNamespaces("a", "b"));
    assertThat(cache.list(widget)).hasSize(2);
    assertRefused(() -> cache.get(widget, "c", "w"), CacheState.UNWATCHED, "confined");
    assertThat(requests).allMatch(request -> request.matches(".*/namespaces/[ab]/.*"));
    assertThat(cache.get(new GroupKind("", "Namespace"), null, "c").orElseThrow().getKind())
        .isEqualTo("Namespace");
  }

  @Test
  void eagerModeWatchesSmallCustomKindsOnly() {
    installWithObjects();
    open("admin", options -> options.eager(2));
    Waits.until(() -> requests.contains("GET /apis/" + group + "/v1/widgets?limit=3"));
    CustomResourceDefinition later = Crds.of(group, "Gadget", "gadgets", true, "v1");
    admin.resource(later).create();
    Waits.until(() -> cache.status(new GroupKind(group, "Gadget")).state() == CacheState.SYNCED);
    assertThat(cache.status(widget).state()).isEqualTo(CacheState.UNWATCHED);
    assertThat(requests).allMatch(request -> request.contains(".example.com/"));
    assertThat(cache.count(widget)).isEqualTo(3);
  }

  @Test
  void anOutageStallsReadsAndLosesOrDoublesNoEvent() {
    installWithObjects();
    try (FaultProxy proxy = new FaultProxy(server.port())) {
      client =
          Clients.of(server.config("admin").withMasterUrl("https://127.0.0.1:" + proxy.port()));
      cache = DynamicResourceCache.builder(client, mapper).syncTimeout(Duration.ZERO).build();
      cache.subscribe(widget, events);
      events.expect("add a/w v1", "add b/w v1", "add c/w v1");
      awaitState(CacheState.SYNCED);
      proxy.refuse(true);
      Waits.until(() -> cache.status(widget).reason().startsWith("cannot watch"));
      assertRefused(() -> cache.list(widget), CacheState.STALLED, "cannot watch");
      admin.resource(Crds.object(group + "/v1", "Widget", "a", "w")).delete();
      admin.resource(Crds.object(group + "/v1", "Widget", "b", "w")).delete();
      Crds.put(admin, crd, "b", "w");
      proxy.refuse(false);
      events.expect("delete a/w v1", "delete b/w v1", "add b/w v1");
      Crds.put(admin, crd, "a", "last");
      events.expect("add a/last v1");
    }
  }

  @Test
  void aHundredRoundsLeakNothing() throws Exception {
    open("admin", options -> options);
    Set<String> groups = ConcurrentHashMap.newKeySet();
    Waits.together(
        4,
        () -> {
          CustomResourceDefinition own = Crds.widgets(Crds.newGroup());
          GroupKind kind = new GroupKind(own.getSpec().getGroup(), "Widget");
          groups.add(kind.group());
          Events seen = new Events();
          cache.subscribe(kind, seen);
          for (int round = 0; round < 25; round++) {
            admin.resource(own).create();
            Waits.untilPasses(() -> Crds.put(admin, own, "a", "w"));
            seen.expect("add a/w v1");
            admin.resource(own).delete();
            seen.expect("(delete|lost) a/w v1");
            Waits.until(() -> cache.status(kind).state() == CacheState.ABSENT);
          }
        });
    Waits.until(
        () ->
            Waits.threads("restmapper-cache").size() == 1
                && groups.stream().allMatch(own -> server.openWatches(own, "widgets") == 0));
  }

  @Test
  void closingWhileItStartsLeavesNothingRunning() {
    installWithObjects();
    open("admin", options -> options);
    for (int i = 0; i < 40; i++) {
      requests.clear();
      try (var brief = DynamicResourceCache.builder(client, mapper).build()) {
        brief.subscribe(widget, events);
        // Before the list, or with the list or the watch on its way.
        while (requests.size() < i % 3) {
          Thread.onSpinWait();
        }
      }
    }
    Waits.until(
        () ->
            Waits.threads("restmapper-cache").isEmpty()
                && server.openWatches(group, "widgets") == 0);
  }
}
