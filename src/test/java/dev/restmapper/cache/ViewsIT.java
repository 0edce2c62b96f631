package dev.restmapper.cache;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.support.Crds;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Views, awaited writes, direct counts and the options that the server applies. */
class ViewsIT extends OnARealServer {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final GroupKind CONFIG_MAP = new GroupKind("", "ConfigMap");
  private static final GroupKind SECRET = new GroupKind("", "Secret");

  ViewsIT() {
    super(server);
  }

  private GenericKubernetesResource label(String name, String tier) {
    return apply("a", name, object -> object.getMetadata().setLabels(Map.of("tier", tier)));
  }

  private static ConfigMap configMap(String name, int value) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withNamespace("a")
        .withName(name)
        .endMetadata()
        .addToData("value", "" + value)
        .build();
  }

  @Test
  void anObjectIsTheServersJsonByteForByte() {
    installWithObjects();
    open("admin", DynamicResourceCache.Builder::keepManagedFields);
    KindView view = cache.view(widget);
    assertThat(view.list()).hasSize(3);
    cache.awaitWrite(
        apply(
            "a",
            "watched",
            object ->
                object.setAdditionalProperty(
                    "spec", Map.of("big", Long.MAX_VALUE, "tiny", 1e-7, "html", "<&>"))));
    for (CachedObject object : view.list("a")) {
      String served = admin.raw("/apis/" + group + "/v1/namespaces/a/widgets/" + object.name());
      assertThat(object.json()).isEqualTo(served.strip());
    }
  }

  @Test
  void aGetAfterAnAwaitedWriteSeesItAThousandTimes() {
    open("admin", options -> options);
    for (int i = 0; i < 1000; i++) {
      // A create, and then three updates of it.
      ConfigMap next = configMap("awaited" + i / 4, i);
      cache.awaitWrite(i % 4 == 0 ? admin.resource(next).create() : admin.resource(next).update());
      assertThat(
              cache
                  .get(CONFIG_MAP, "a", "awaited" + i / 4)
                  .orElseThrow()
                  .<String>get("data", "value"))
          .isEqualTo("" + i);
    }
    assertThat(requests).hasSize(2);
  }

  @Test
  void aWriteThatWasOvertakenOrDeletedIsSeenAndOneThatNeverComesIsAnError() {
    open("admin", options -> options.syncTimeout(Duration.ofSeconds(2)));
    ConfigMap first = admin.resource(configMap("overtaken", 1)).create();
    cache.awaitWrite(admin.resource(configMap("overtaken", 2)).update());
    cache.awaitWrite(first);
    admin.resource(first).delete();
    Waits.until(() -> cache.get(CONFIG_MAP, "a", "overtaken").isEmpty());
    cache.awaitWrite(first);
    first.getMetadata().setResourceVersion("999999999");
    assertRefused(() -> cache.awaitWrite(first), CacheState.SYNCING, "not brought the write");
  }

  @Test
  void selectorsAreAppliedByTheServerAndAWriteThatTheyHideIsNotWaitedFor() {
    installWithObjects();
    label("in", "web");
    label("named", "web");
    open(
        "admin",
        options ->
            options
                .kind(widget, kind -> kind.labelSelector("tier in (web, db),!legacy"))
                .everyKind(
                    kind ->
                        kind.labelSelector("overridden").fieldSelector("metadata.name!=named")));
    cache.subscribe(widget, events);
    assertThat(cache.view(widget).list()).extracting(CachedObject::name).containsExactly("in");
    cache.awaitWrite(label("out", "other"));
    cache.awaitWrite(label("out", "db"));
    assertThat(cache.count(widget)).isEqualTo(2);
    assertThat(cache.countDirect(widget)).as("a server does not count a selection").isEmpty();
    cache.awaitWrite(label("in", "other"));
    assertThat(cache.view(widget).list()).extracting(CachedObject::name).containsExactly("out");
    events.expect("add a/in v1", "add a/out v1", "delete a/in v1");
  }

  @ParameterizedTest
  @CsvSource({"'tier in (', '', unable to parse", "'', spec.x=1, field label not supported"})
  void aBadSelectorGivesTheServersReasonWithNoWait(String labels, String fields, String reason) {
    open(
        "admin",
        options ->
            options
                .syncTimeout(Duration.ofHours(1))
                .kind(SECRET, kind -> kind.labelSelector(labels).fieldSelector(fields)));
    assertRefused(() -> cache.view(SECRET).list(), CacheState.STALLED, reason);
    assertThatThrownBy(() -> cache.countDirect(SECRET)).hasMessageContaining(reason);
  }

  @Test
  void neitherADirectCountNorACacheOfMetadataDownloadsASecret() {
    try (FaultProxy proxy = new FaultProxy(server.port())) {
      open(
          server.config("admin").withMasterUrl("https://127.0.0.1:" + proxy.port()),
          options -> options.kind(SECRET, KindOptions::metadataOnly));
      assertThat(cache.countDirect(SECRET)).hasValue(0);
      for (int i = 0; i < 5; i++) {
        createSecret("listed" + i);
      }
      assertThat(cache.countDirect(SECRET)).hasValue(5);
      assertThat(requests).hasSize(2).containsOnly("GET /api/v1/secrets?limit=1");
      assertThat(cache.statuses()).isEmpty();

      assertThat(cache.count(SECRET)).isEqualTo(5);
      cache.awaitWrite(createSecret("watched"));
      assertThat(cache.view(SECRET).list())
          .hasSize(6)
          .allSatisfy(
              secret -> {
                assertThat(secret.gvk()).isEqualTo(GroupVersionKind.of("v1", "Secret"));
                assertThat(secret.as(Secret.class).getData()).isEmpty();
                assertThat(secret.json()).contains("\"kind\":\"Secret\"");
              });
      assertThat(proxy.bytesFromServer()).isLessThan(100_000);
    }
  }

  private Secret createSecret(String name) {
    return admin
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace("a")
                .withName(name)
                .endMetadata()
                .addToStringData("large", "x".repeat(200_000))
                .build())
        .create();
  }

  @Test
  void aDirectCountKeepsToItsNamespacesAndIsNeverZeroForARefusal() {
    installWithObjects();
    String user = server.newUser();
    server.grant(user, "a", group, "list");
    server.grant(user, "b", group, "list");
    open(user, options -> options.onlyNamespaces("a", "b"));
    assertThat(cache.countDirect(widget)).hasValue(2);
    assertThatThrownBy(() -> cache.countDirect(SECRET))
        .isInstanceOfSatisfying(
            KubernetesClientException.class, e -> assertThat(e.getCode()).isEqualTo(403))
        .hasMessageContaining("secrets is forbidden");
  }

  @Test
  void aPinnedVersionOutlastsAnUpgradeAndItsLossDeletesNothing() {
    installWithObjects();
    open("admin", options -> options.kind(widget, kind -> kind.version("v1")));
    cache.subscribe(widget, events);
    events.expect("add a/w v1", "add b/w v1", "add c/w v1");
    admin.resource(Crds.of(group, "Widget", "widgets", true, "v1", "v2")).update();
    Waits.until(() -> mapper.mappingFor(widget).gvk().version().equals("v2"));
    assertThat(cache.view(widget).list()).allMatch(object -> object.gvk().version().equals("v1"));
    assertThat(cache.getDirect(widget, "a", "w").orElseThrow().getApiVersion()).endsWith("/v1");

    admin.resource(Crds.of(group, "Widget", "widgets", true, "-v1", "v2")).update();
    awaitState(CacheState.UNSUPPORTED);
    String reason = "pinned version v1 is not served; the server prefers " + group + "/v2";
    assertRefused(() -> cache.view(widget).list(), CacheState.UNSUPPORTED, reason);
    assertRefused(() -> cache.getDirect(widget, "a", "w"), CacheState.UNSUPPORTED, reason);

    admin.resource(Crds.of(group, "Widget", "widgets", true, "v1", "v2")).update();
    awaitState(CacheState.SYNCED);
    Crds.put(admin, crd, "a", "last");
    events.expect("add a/last v1");
  }

  @Test
  void aPreferredVersionIsKeptWhileItIsServedAndTakenUpAgain() {
    installWithObjects();
    open("admin", options -> options.kind(widget, kind -> kind.preferVersion("v1")));
    cache.subscribe(widget, events);
    events.expect("add a/w v1", "add b/w v1", "add c/w v1");
    for (String first : List.of("v1", "-v1", "v1")) {
      admin.resource(Crds.of(group, "Widget", "widgets", true, first, "v2")).update();
      String version = first.equals("v1") ? "v1" : "v2";
      Waits.untilPasses(
          () -> {
            assertThat(mapper.mappingFor(widget).gvk().version()).isEqualTo("v2");
            assertThat(cache.view(widget).list())
                .hasSize(3)
                .allMatch(object -> object.gvk().version().equals(version));
          });
      assertThat(cache.getDirect(widget, "a", "w").orElseThrow().getApiVersion()).endsWith(version);
    }
    assertThat(events.takeAll()).allMatch(event -> event.startsWith("update"));
  }

  @Test
  void aListenerToAllKindsTellsWhatWasThereFromWhatHappens() throws InterruptedException {
    installWithObjects();
    open("admin", options -> options);
    BlockingQueue<CacheEvent> heard = new LinkedBlockingQueue<>();
    cache.subscribeAll(heard::add);
    assertThat(cache.statuses()).isEmpty();
    assertThat(cache.count(widget)).isEqualTo(3);
    label("new", "web");
    label("new", "db");
    for (int i = 0; i < 3; i++) {
      assertThat(heard.poll(60, SECONDS).isInitial()).isTrue();
    }
    CacheEvent added = heard.poll(60, SECONDS);
    assertThat(added).hasToString("ADDED Widget a/new");
    assertThat(added.isInitial()).isFalse();
    CacheEvent updated = heard.poll(60, SECONDS);
    assertThat(updated.previous()).containsSame(added.object());
    assertThat(updated.object().labels()).isEqualTo(Map.of("tier", "db"));
    Crds.uninstall(admin, crd);
    for (int i = 0; i < 4; i++) {
      assertThat(heard.poll(60, SECONDS).type()).isEqualTo(CacheEvent.Type.DELETED);
    }
  }

  @Test
  void lastKnownAnswersAllThroughARestart() throws IOException {
    installWithObjects();
    String user = server.newUser();
    server.grant(user, null, group, "list", "watch");
    // A read that waited would wait for an hour, and the server does not start until these end.
    open(user, options -> options.syncTimeout(Duration.ofHours(1)));
    assertThat(cache.count(widget)).isEqualTo(3);
    KindView lastKnown = cache.view(widget).lastKnown();
    Runnable reads =
        () -> {
          assertThat(lastKnown.list()).hasSize(3);
          assertThat(lastKnown.get("a", "w")).isPresent();
          assertThat(cache.view(new GroupKind(group, "Unknown")).lastKnown().list()).isEmpty();
        };
    server.crash();
    awaitState(CacheState.STALLED);
    Instant stalledSince = cache.status(widget).lastSynced().orElseThrow();
    reads.run();
    assertThat(cache.status(widget).lastSynced()).contains(stalledSince);

    server.launch();
    CompletableFuture<Void> ready = CompletableFuture.runAsync(server::awaitReady);
    Waits.until(
        () -> {
          reads.run();
          assertThat(cache.status(widget).state()).isIn(CacheState.STALLED, CacheState.SYNCED);
          return ready.isDone() && cache.status(widget).state() == CacheState.SYNCED;
        });
    assertThat(cache.status(widget).lastSynced().orElseThrow()).isAfter(stalledSince);
  }
}
