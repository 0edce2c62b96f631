package dev.restmapper;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.Quantiles;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.support.Clients;
import dev.restmapper.support.CrdRounds;
import dev.restmapper.support.Crds;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Logs;
import dev.restmapper.support.Mirror;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The CRD watch, with the poll off and no lookup to trigger a reload. */
class WatchIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private final KubernetesClient admin = server.admin();
  private final String group = Crds.newGroup();
  private KubernetesClient client;
  private DynamicRestMapper mapper;

  private Mirror watchAs(String user) {
    return watchWith(Clients.recording(server.config(user).build(), requests::add));
  }

  private Mirror watchWith(KubernetesClient opened) {
    client = opened;
    mapper = DynamicRestMapper.builder(client).pollInterval(Duration.ZERO).watchCrds().build();
    return Mirror.of(mapper);
  }

  private void awaitState(WatchState state) {
    Waits.until(() -> mapper.status().watchState() == state);
  }

  @AfterEach
  void close() {
    mapper.close();
    client.close();
  }

  @Test
  void noChangeIsLostInAHundredRounds() throws Exception {
    Mirror mirror = watchAs("admin");
    awaitState(WatchState.ACTIVE);
    Queue<Long> delays = new ConcurrentLinkedQueue<>();
    // In parallel, because a version that is unserved just after it came stays for 1.5 s.
    Waits.together(
        10,
        () -> {
          String own = Crds.newGroup();
          List<String> expected = new ArrayList<>();
          for (int round = 0; round < 10; round++) {
            delays.addAll(CrdRounds.play(admin, mirror, own, Duration.ZERO));
            Collections.addAll(
                expected,
                "+v1/widgets",
                "+v2/widgets",
                "-v1/widgets",
                "-v2/widgets",
                "+v1/widgetry",
                "-v1/widgetry");
          }
          assertThat(mirror.historyOf(own)).isEqualTo(expected);
        });
    assertThat(mapper.status().misses()).isZero();
    assertThat(mapper.status().reloads()).containsEntry("poll", 0L);
    assertThat(Quantiles.median().compute(delays)).as("nanoseconds").isLessThan(1e9);
  }

  @Test
  @Tag("slow")
  void aHundredCrdsCostOneRequestAWindow() {
    Mirror mirror = watchAs("admin");
    Waits.until(() -> requests.stream().filter("GET /api"::equals).count() >= 3);
    CustomResourceDefinition[] crds =
        IntStream.range(0, 100)
            .mapToObj(i -> Crds.widgets("n" + i + "." + group))
            .toArray(CustomResourceDefinition[]::new);
    requests.clear();
    long start = System.nanoTime();
    admin.resourceList(crds).create();
    mirror.awaitExactly(group, crds);
    long windows = NANOSECONDS.toMillis(System.nanoTime() - start) / 100 + 1;
    Waits.holds(
        Duration.ofSeconds(8),
        () ->
            assertThat(requests)
                .containsOnly("GET /apis")
                .hasSizeLessThanOrEqualTo((int) windows + 2 + 7));
    admin.resourceList(crds).delete();
    mirror.awaitExactly(group);
  }

  @Test
  void aStreamOfEditsPostponesNoRealChange() throws Exception {
    CustomResourceDefinition noisy = Crds.widgets(Crds.newGroup());
    Crds.install(admin, noisy);
    Mirror mirror = watchAs("admin");
    awaitState(WatchState.ACTIVE);
    AtomicBoolean seen = new AtomicBoolean();
    CompletableFuture<Boolean> editedUntilSeen =
        CompletableFuture.supplyAsync(
            () -> {
              for (int i = 0; i < 2000 && !seen.get(); i++) {
                admin
                    .resource(noisy)
                    .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        "{\"metadata\":{\"labels\":{\"n\":\"" + i + "\"}}}");
              }
              return seen.get();
            });
    admin.resource(Crds.widgets(group)).create();
    mirror.awaitExactly(group, Crds.widgets(group));
    seen.set(true);
    assertThat(editedUntilSeen.get()).isTrue();
  }

  @Test
  void aNameConflictThatClearsMovesTheKind() {
    Mirror mirror = watchAs("admin");
    CustomResourceDefinition waiting = Crds.of(group, "Widget", "widgetry", false, "v1");
    Crds.install(admin, Crds.widgets(group));
    admin.resource(waiting).create();
    admin
        .resource(waiting)
        .waitUntilCondition(
            crd ->
                crd.getStatus().getConditions() != null
                    && !crd.getStatus().getConditions().isEmpty(),
            60,
            SECONDS);
    assertThat(DiscoverySnapshot.fromCrds(List.of(admin.resource(waiting).get())).mappings())
        .isEmpty();
    mirror.awaitExactly(group, Crds.widgets(group));
    admin.resource(Crds.widgets(group)).delete();
    mirror.awaitExactly(group, waiting);
  }

  @Test
  void aTerminatingCrdStaysUntilItsLastObjectGoes() {
    Mirror mirror = watchAs("admin");
    CustomResourceDefinition crd = Crds.widgets(group);
    Crds.install(admin, crd);
    GenericKubernetesResource held = Crds.object(group + "/v1", "Widget", "default", "held");
    held.addFinalizer("example.com/hold");
    admin.resource(held).serverSideApply();
    admin.resource(crd).delete();
    mirror.awaitExactly(group, admin.resource(crd).get());
    assertThat(mapper.snapshot().mappingFor(group + "/v1", "Widget").verbs())
        .contains("delete")
        .doesNotContain("create");
    admin
        .resource(held)
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\":{\"finalizers\":null}}");
    mirror.awaitExactly(group);
  }

  @ParameterizedTest
  @ValueSource(strings = {"list", "watch"})
  void aMissingRightIsNamedOnceAndALaterGrantIsPickedUp(String missing) {
    String user = server.newUser();
    if (missing.equals("watch")) {
      server.grant(user, null, "apiextensions.k8s.io", "get", "list");
    }
    try (Logs logs = new Logs()) {
      Mirror mirror = watchAs(user);
      awaitState(WatchState.FORBIDDEN);
      Waits.until(
          () ->
              requests.stream().filter(request -> request.contains("customresource")).count() >= 3);
      admin.resource(Crds.widgets(group)).create();
      server.grant(user, null, "apiextensions.k8s.io", "list", "watch");
      awaitState(WatchState.ACTIVE);
      mirror.awaitExactly(group, Crds.widgets(group));
      assertThat(logs.warnings())
          .singleElement()
          .asString()
          .contains("may not " + missing, "customresourcedefinitions", "[list, watch]");
    }
  }

  @Test
  void onlyMetadataIsDownloaded() {
    CustomResourceDefinition big = Crds.widgets(group);
    big.getSpec()
        .getVersions()
        .get(0)
        .getSchema()
        .getOpenAPIV3Schema()
        .setDescription("x".repeat(900_000));
    Crds.install(admin, big);
    try (FaultProxy proxy = new FaultProxy(server.port())) {
      Mirror mirror =
          watchWith(
              Clients.of(
                  server.config("admin").withMasterUrl("https://127.0.0.1:" + proxy.port())));
      awaitState(WatchState.ACTIVE);
      admin.resource(big).delete();
      mirror.awaitExactly(group);
      assertThat(proxy.bytesFromServer()).isLessThan(700_000);
    }
  }

  @Test
  void aDroppedConnectionLosesNothing() {
    try (FaultProxy proxy = new FaultProxy(server.port())) {
      Mirror mirror =
          watchWith(
              Clients.of(
                  server.config("admin").withMasterUrl("https://127.0.0.1:" + proxy.port())));
      awaitState(WatchState.ACTIVE);
      proxy.refuse(true);
      awaitState(WatchState.RETRYING);
      Crds.install(admin, Crds.widgets(group));
      proxy.refuse(false);
      awaitState(WatchState.ACTIVE);
      mirror.awaitExactly(group, Crds.widgets(group));

      mapper.close();
      assertThat(mapper.status().watchState()).isEqualTo(WatchState.OFF);
      Waits.until(() -> Waits.threads("restmapper").isEmpty() && server.openCrdWatches() == 0);
      assertThat(client.namespaces().withName("default").get()).isNotNull();
    }
  }

  @Test
  void aWatchFromAnExpiredVersionListsAgain() throws IOException {
    // A server forgets the versions from before its start.
    server.restart();
    AtomicInteger watches = new AtomicInteger();

    Interceptor expire =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            if (request.uri().toString().contains("watch=true") && watches.incrementAndGet() == 1) {
              builder.uri(
                  URI.create(
                      request
                          .uri()
                          .toString()
                          .replaceFirst("resourceVersion=\\d+", "resourceVersion=1")));
            }
            requests.add(request.uri().toString());
          }
        };
    Mirror mirror =
        watchWith(
            new KubernetesClientBuilder()
                .withConfig(server.config("admin").build())
                .withHttpClientBuilderConsumer(
                    http -> http.addOrReplaceInterceptor("expire", expire))
                .build());
    Waits.untilPasses(() -> assertThat(watches).as("%s", requests).hasValueGreaterThan(1));
    awaitState(WatchState.ACTIVE);
    assertThat(requests).filteredOn(request -> request.endsWith("limit=500")).hasSizeGreaterThan(1);
    admin.resource(Crds.widgets(group)).create();
    mirror.awaitExactly(group, Crds.widgets(group));
  }

  @Test
  void closingTheClientEndsTheThreads() {
    watchAs("admin");
    awaitState(WatchState.ACTIVE);
    Waits.until(() -> Waits.threads("restmapper").size() == 1 && server.openCrdWatches() == 1);
    client.close();
    Waits.until(() -> Waits.threads("restmapper").isEmpty());
    assertThat(mapper.status().watchState()).isEqualTo(WatchState.OFF);
  }
}
