package dev.restmapper.cache;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.BareServer;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceConversionBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kinds, rights, names and users' code that go wrong on a real server. */
class CacheFaultsIT extends OnARealServer {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final GroupKind NAMESPACE = new GroupKind("", "Namespace");

  CacheFaultsIT() {
    super(server);
  }

  /** Installs a kind with one object, whose preferred version needs a webhook at this port. */
  private GroupKind installWithWebhook(String kind, String plural, int port) {
    CustomResourceDefinition plain = Crds.of(group, kind, plural, true, "v1");
    Crds.install(admin, plain);
    Crds.put(admin, plain, "a", "one");
    return addWebhook(kind, plural, port);
  }

  private GroupKind addWebhook(String kind, String plural, int port) {
    CustomResourceDefinition converted = Crds.of(group, kind, plural, true, "v1", "v2");
    converted
        .getSpec()
        .setConversion(
            new CustomResourceConversionBuilder()
                .withStrategy("Webhook")
                .withNewWebhook()
                .withConversionReviewVersions("v1")
                .withNewClientConfig()
                .withUrl("https://127.0.0.1:" + port)
                .endClientConfig()
                .endWebhook()
                .build());
    admin.resource(converted).update();
    GroupKind installed = new GroupKind(group, kind);
    Waits.until(
        () -> mapper.find(installed).filter(m -> m.gvk().version().equals("v2")).isPresent());
    return installed;
  }

  @Test
  void kindsWhoseWebhookHangsDelayNoOther() throws IOException {
    try (var deaf = new ServerSocket(0, 500, InetAddress.getLoopbackAddress())) {
      List<GroupKind> broken =
          IntStream.range(0, 16)
              .mapToObj(i -> installWithWebhook("Hung" + i, "hungs" + i, deaf.getLocalPort()))
              .toList();
      open("admin", options -> options);
      broken.forEach(kind -> cache.subscribe(kind, events));
      Waits.until(() -> !requests.isEmpty());
      assertThat(cache.list(NAMESPACE)).isNotEmpty();
      assertThat(broken)
          .as("it answered before any of their lists had even timed out")
          .allMatch(kind -> cache.status(kind).state() == CacheState.SYNCING);
    }
  }

  @Test
  void aListThatFailsGivesTheServersReason() {
    installWithWebhook("Widget", "widgets", Clients.freePort());
    open("admin", options -> options);
    cache.subscribe(widget, events);
    Waits.untilPasses(
        () ->
            assertThat(cache.status(widget).reason())
                .contains("conversion webhook", "connection refused", "HTTP 500"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWorkingKindStaysOnItsVersionUntilTheNewOneHasSynced(boolean byNamespace) {
    installWithObjects();
    open("admin", options -> byNamespace ? options.onlyNamespaces("a", "empty") : options);
    cache.subscribe(widget, events);
    awaitState(CacheState.SYNCED);
    addWebhook("Widget", "widgets", Clients.freePort());
    Waits.until(() -> requests.stream().filter(request -> request.contains("/v2/")).count() > 3);
    assertThat(cache.get(widget, "a", "w").orElseThrow().getApiVersion()).endsWith("/v1");
    assertThat(events.takeAll()).allMatch(event -> event.startsWith("add"));
    Crds.put(admin, crd, "a", "later");
    events.expect("add a/later v1");

    admin.resource(Crds.of(group, "Widget", "widgets", true, "v1", "v2")).update();
    events.expect("update a/later v2", "update a/w v2");
    assertThat(cache.get(widget, "a", "w").orElseThrow().getApiVersion()).endsWith("/v2");
  }

  /** Opens a cache of 1,001 widgets, whose requests go where the function says. */
  private void openThreePages(UnaryOperator<String> route) {
    Crds.install(admin, crd);
    IntStream.rangeClosed(0, 1000).parallel().forEach(i -> Crds.put(admin, crd, "a", "w" + i));
    Interceptor router =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            requests.add(request.uri().toString());
            builder.uri(URI.create(route.apply(request.uri().toString())));
          }
        };
    client = Clients.intercepted(server.config("admin").build(), router);
    cache = DynamicResourceCache.builder(client, mapper).build();
  }

  @Test
  void aListGetsThroughARateLimitThatAllowsOnePageAtATime() throws IOException {
    try (var limiter = new BareServer("HTTP/1.1 429 Too Many\r\nContent-Length: 0\r\n\r\n")) {
      openThreePages(url -> requests.size() % 2 == 0 ? limiter.url() : url);
      assertThat(cache.count(widget)).isEqualTo(1001);
      assertThat(requests).filteredOn(url -> url.contains("limit=")).hasSizeLessThan(8);
    }
  }

  @Test
  void aListWhoseTokenExpiresStillEnds() throws IOException {
    try (var expired = new BareServer("HTTP/1.1 410 Gone\r\nContent-Length: 0\r\n\r\n")) {
      openThreePages(url -> url.contains("continue=") ? expired.url() : url);
      assertThat(cache.count(widget)).isEqualTo(1001);
      assertThat(requests).filteredOn(url -> url.contains("continue=")).hasSize(1);
    }
  }

  @Test
  void aTransformMayBlockAndLookAKindUp() throws InterruptedException {
    installWithObjects();
    CountDownLatch entered = new CountDownLatch(1);
    CountDownLatch released = new CountDownLatch(1);
    Queue<String> threads = new ConcurrentLinkedQueue<>();
    open(
        "admin",
        options ->
            options.transform(
                object -> {
                  if (object.getKind().equals("Widget")) {
                    threads.add(Thread.currentThread().getName());
                    assertThat(mapper.find(new GroupKind(group, "Absent"))).isEmpty();
                    assertThat(client.namespaces().withName("a").get()).isNotNull();
                    entered.countDown();
                    assertThat(Uninterruptibles.awaitUninterruptibly(released, 60, SECONDS))
                        .isTrue();
                  }
                  return object;
                }));
    cache.subscribe(widget, events);
    assertThat(entered.await(30, SECONDS)).isTrue();
    assertThat(cache.list(NAMESPACE)).isNotEmpty();
    assertThat(cache.status(widget).state()).isEqualTo(CacheState.SYNCING);
    released.countDown();
    Crds.put(admin, crd, "c", "z");
    events.expect("add a/w v1", "add b/w v1", "add c/w v1", "add c/z v1");
    assertThat(threads).allMatch(name -> name.startsWith("restmapper-cache-callback"));
  }

  @Test
  void whenRightsShrinkANewHandlerHearsOnlyOfWhatIsCovered() {
    installWithObjects();
    String user = server.newUser();
    server.grant(user, null, group, "list", "watch");
    server.grant(user, "a", group, "list", "watch");
    try (FaultProxy proxy = new FaultProxy(server.port())) {
      open(
          server.config(user).withMasterUrl("https://127.0.0.1:" + proxy.port()),
          options -> options.fallbackNamespaces("a"));
      assertThat(cache.count(widget)).isEqualTo(3);
      server.grant(user, null, group, "get");
      proxy.refuse(true);
      proxy.refuse(false);
      awaitState(CacheState.PARTIAL);
      admin.resource(Crds.object(group + "/v1", "Widget", "b", "w")).delete();
      cache.subscribe(widget, events);
      Crds.put(admin, crd, "a", "last");
      events.expect("add a/w v1", "add a/last v1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"night shift", "a?b=c#d", "größe+日本", "a:b;c,d&e", "..."})
  void aDirectReadFindsAnyLegalName(String name) {
    admin
        .rbac()
        .clusterRoles()
        .resource(new ClusterRoleBuilder().withNewMetadata().withName(name).endMetadata().build())
        .create();
    open("admin", options -> options);
    GroupKind role = new GroupKind("rbac.authorization.k8s.io", "ClusterRole");
    assertThat(cache.getDirect(role, null, name).orElseThrow().getMetadata().getName())
        .isEqualTo(name);
    assertThat(cache.getDirect(role, null, name + " too")).isEmpty();
  }

  private GroupKind[] installThreeHundredKinds() {
    GroupKind[] kinds =
        Crds.installMany(admin, 300).stream()
            .map(installed -> Crds.mapping(installed).gvk().groupKind())
            .toArray(GroupKind[]::new);
    Waits.until(() -> mapper.find(kinds[299]).isPresent());
    return kinds;
  }

  @Test
  @Tag("soak")
  void threeHundredKindsSyncAndLeaveRoomForTheUsersOwnCalls() {
    GroupKind[] kinds = installThreeHundredKinds();
    open("admin", options -> options);
    Waits.untilPasses(
        () -> assertThat(cache.warmUp(kinds).values()).allMatch(CacheStatus::isClusterWide));
    // This outlasts the idle timeout of Jetty's connections.
    Waits.holds(
        Duration.ofSeconds(35),
        () -> {
          assertThat(client.namespaces().withName("a").get()).isNotNull();
          assertThat(kinds).allMatch(kind -> cache.status(kind).isClusterWide());
        });
    assertThat(requests).noneMatch(request -> request.endsWith("limit=1"));
  }

  @Test
  @Tag("soak")
  void threeHundredKindsOnTheRealClockNoticeASilentNetworkWithinNinetySeconds() {
    GroupKind[] kinds = installThreeHundredKinds();
    try (FaultProxy proxy = new FaultProxy(server.port())) {
      open(
          server.config("admin").withMasterUrl("https://127.0.0.1:" + proxy.port()),
          options -> options);
      Waits.untilPasses(
          () -> assertThat(cache.warmUp(kinds).values()).allMatch(CacheStatus::isClusterWide));
      assertThat(client.namespaces().withName("a").get()).isNotNull();
      requests.clear();
      Waits.holds(
          Duration.ofMinutes(2),
          () -> assertThat(kinds).allMatch(kind -> cache.status(kind).isClusterWide()));
      int quiet = requests.size();
      assertThat(quiet).as("requests in two quiet minutes").isBetween(300, 600);

      proxy.silenceEverything();
      long start = System.nanoTime();
      Awaitility.await()
          .atMost(Duration.ofSeconds(90))
          .untilAsserted(
              () -> assertThat(kinds).noneMatch(kind -> cache.status(kind).isClusterWide()));
      System.out.printf(
          "300 kinds: %d requests in two quiet minutes; all noticed a silence in %d s%n",
          quiet, Duration.ofNanos(System.nanoTime() - start).toSeconds());
    }
  }
}
