package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.POD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpHandler;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.support.BareServer;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Logs;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Discovery over real HTTP, against a server that misbehaves. */
@Tag("http")
class HttpFaultsTest {
  private static final String TOKEN = "s3cr3t-bearer-token";
  private static final GroupVersionKind ABSENT =
      GroupVersionKind.of("absent.example.com/v1", "Thing");

  private LoopbackServer server;
  private KubernetesClient client;

  @BeforeEach
  void start() throws IOException {
    server = new LoopbackServer(Recordings.aggregated("captures/1.34/aggregated"));
    client = Clients.of(Clients.config(server.url()).withOauthToken(TOKEN));
  }

  @AfterEach
  void stop() {
    client.close();
    server.close();
  }

  private static HttpHandler plain(int code, String body) {
    return exchange -> LoopbackServer.send(exchange, code, body.getBytes(UTF_8));
  }

  private static HttpHandler gzipped(byte[] body) {
    return exchange -> {
      exchange.getResponseHeaders().set("Content-Encoding", "gzip");
      LoopbackServer.send(exchange, 200, body);
    };
  }

  /** Kept compressed, so that the small heap is left to the mapper. */
  private static HttpHandler large(String body) {
    return gzipped(LoopbackServer.gzip(body, 1));
  }

  static Stream<Arguments> faults() {
    String start = "{\"kind\":\"APIGroupDiscoveryList\",\"items\":";
    String resources = start + "[{\"versions\":[{\"version\":\"v1\",\"resources\":[";
    String resource = "{\"resource\":\"a\",\"responseKind\":{\"kind\":\"A\"},\"scope\":\"Cluster\"";
    String end = "]}]}]}";
    byte[] whole = LoopbackServer.gzip(start + "[]}", 1);
    HttpHandler endless =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          try (exchange) {
            byte[] mebibyte = new byte[1 << 20];
            for (int i = 0; i < 512; i++) {
              exchange.getResponseBody().write(mebibyte);
            }
          }
        };
    // This is more than the sockets hold, so the break comes after the client has begun to read.
    HttpHandler cutShort =
        exchange -> {
          exchange.sendResponseHeaders(200, 17 << 20);
          byte[] piece = new byte[1 << 16];
          for (int i = 0; i < 256; i++) {
            exchange.getResponseBody().write(piece);
          }
          exchange.getResponseBody().close();
        };
    return Stream.of(
        fault(
            Clients.areJetty() ? "Authentication" : "HTTP 401: Unauthorized",
            plain(401, "{\"kind\":\"Status\",\"message\":\"Unauthorized\"}")),
        fault(
            "HTTP 403: bad *** x",
            plain(403, "{\"kind\":\"Status\",\"message\":\"bad " + TOKEN + "\\nx\"}")),
        fault("HTTP 404", plain(404, "404 page not found")),
        fault("HTTP 429", plain(429, "Too many requests")),
        fault("HTTP 500", plain(500, "Authorization: Bearer " + TOKEN)),
        fault("HTML page", plain(200, "\n<html>Sign in</html>")),
        fault("empty body", plain(200, "")),
        fault("not a discovery document", plain(200, "{\"ok\":true}")),
        fault("broken JSON", plain(200, start + "[{\"metadata\":")),
        fault("broken JSON", plain(200, start + TOKEN.replace('-', '_') + "}")),
        fault("broken JSON", plain(200, "{\"x\":" + "[".repeat(1_000_000))),
        fault(
            "JSON objects and arrays", plain(200, start + "[" + "{},".repeat(3_000_000) + "{}]}")),
        fault(
            "limit of 2000000",
            large(resources + "{\"verbs\":[" + "\"a\",".repeat(5 << 20) + "\"a\"]}" + end)),
        fault(
            "limit of 400000 verbs",
            large(
                resources
                    + resource
                    + ",\"shortNames\":["
                    + "\"a\",".repeat(1_900_000)
                    + "\"a\"]}"
                    + end)),
        fault(
            "limit of 100000 resources",
            large(resources + (resource + "},").repeat(100_001) + "{}" + end)),
        fault(
            "limit of 20000 group versions",
            plain(200, start + "[{\"versions\":[" + "{},".repeat(20_000) + "{}]}]}")),
        fault(
            Clients.areJetty() ? "JSON" : "broken gzip",
            gzipped(Arrays.copyOf(whole, whole.length - 6))),
        fault(Clients.areJetty() ? "gzip" : "broken gzip", gzipped("plain".getBytes(UTF_8))),
        fault("size limit", gzipped(LoopbackServer.gzip("{" + " ".repeat(1 << 20), 300))),
        fault("size limit", endless),
        fault(" failed: ", cutShort));
  }

  private static Arguments fault(String message, HttpHandler handler) {
    return Arguments.of(message, Named.of("fault", handler));
  }

  /** The build runs this under a 256 MiB heap. */
  @ParameterizedTest
  @MethodSource("faults")
  void aFaultIsNamedAndTheSnapshotStays(String message, HttpHandler fault) {
    try (var mapper = DynamicRestMapper.create(client);
        Logs logs = new Logs()) {
      DiscoverySnapshot before = mapper.snapshot();
      server.fault = fault;
      var e = catchThrowableOfType(DiscoveryUnavailableException.class, mapper::refresh);
      assertThat(e).hasMessageContaining(message);
      assertThat(e.getCode()).isNotEqualTo(404);
      assertThat(Throwables.getStackTraceAsString(e) + logs.warnings()).doesNotContain(TOKEN);
      assertThat(mapper.snapshot()).isSameAs(before);
      server.fault = null;
      assertThat(mapper.refresh()).isSameAs(before);
    }
  }

  /** The sizes lie around that of a chunk, and around the most that is kept once inflated. */
  @ParameterizedTest
  @ValueSource(ints = {65535, 65536, 65537, 4 << 20, (4 << 20) + 1})
  void aLargeBodyIsReadToItsEnd(int size) {
    server.bodies.compute(
        "/api", (path, body) -> "{" + Strings.padStart(body.strip().substring(1), size - 1, ' '));
    assertThat(server.bodies.get("/api")).hasSize(size);
    try (var mapper = DynamicRestMapper.create(client)) {
      assertThat(mapper.mappingFor(POD.gvk()).gvr()).isEqualTo(POD.gvr());
      assertThat(server.paths()).containsExactlyInAnyOrder("/api", "/apis");
    }
  }

  /** The build runs this under a 256 MiB heap. */
  @Test
  void aDocumentAtTheLimitsIsRead() {
    String listed =
        IntStream.range(0, 100_000)
            .mapToObj(
                i ->
                    ("{\"resource\":\"r#\",\"responseKind\":{\"kind\":\"K#\"},\"scope\":\"Cluster\","
                            + "\"shortNames\":[\"a#\",\"b#\"],\"categories\":[\"c#\"],\"verbs\":[\"v#\"]}")
                        .replace("#", "" + i))
            .collect(
                Collectors.joining(
                    ",",
                    "{\"kind\":\"APIGroupDiscoveryList\",\"items\":[{\"metadata\":{\"name\":\"big.test\"},\"versions\":[{\"version\":\"v1\",\"resources\":[",
                    "]}]}]}"));
    server.bodies.put("/apis", listed);
    try (var mapper = DynamicRestMapper.builder(client).timeout(Duration.ofMinutes(1)).build()) {
      assertThat(mapper.resolve("b99999").gvk().kind()).isEqualTo("K99999");
    }
  }

  @Test
  void fabric8sOwnRetriesAreOff() {
    server.fault = plain(503, "down");
    try (var mapper = DynamicRestMapper.create(client)) {
      assertThatThrownBy(() -> mapper.find(POD.gvk()))
          .isInstanceOf(DiscoveryUnavailableException.class);
      assertThat(server.paths()).containsExactlyInAnyOrder("/api", "/apis");
    }
  }

  @Test
  void retryAfterIsHeeded() {
    server.fault =
        exchange -> {
          exchange.getResponseHeaders().set("Retry-After", "300");
          plain(429, "Too many requests").handle(exchange);
        };
    try (var mapper = DynamicRestMapper.builder(client).timeout(Duration.ofSeconds(2)).build()) {
      assertThatThrownBy(() -> mapper.find(POD.gvk())).hasMessageContaining("429");
      assertThatThrownBy(mapper::refresh).hasMessageContainingAll("timed out", "429");
      assertThat(server.paths()).hasSize(2);
    }
  }

  /** The JDK's server always sends a Date header, which this gateway and fabric8's mock do not. */
  @Test
  void aGatewaysEmpty404IsNotTakenForTheMock() throws IOException {
    try (var gateway = new BareServer("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
        var behind = Clients.of(Clients.config(gateway.url()));
        var mapper = DynamicRestMapper.create(behind)) {
      for (GroupVersionKind kind : List.of(POD.gvk(), ABSENT)) {
        assertThatThrownBy(() -> mapper.find(kind))
            .isInstanceOf(DiscoveryUnavailableException.class)
            .hasMessageContaining("master URL");
      }
      assertThat(mapper.status().mappingCount()).isZero();
    }
  }

  /** The JDK's client can stall a request that is sent while its first is upgraded to HTTP/2. */
  @Test
  void aHundredFirstLookupsOverPlainHttpAllAnswer() {
    try (var upgrading = DiscoveryMockServer.started()) {
      for (int i = 0; i < 100; i++) {
        try (var fresh = Clients.of(Clients.config("http://127.0.0.1:" + upgrading.getPort()));
            var mapper = DynamicRestMapper.create(fresh)) {
          assertThat(mapper.find(POD.gvk())).isPresent();
        }
      }
      assertThat(upgrading.getDiscoveryRequestCount()).isEqualTo(200);
    }
  }

  @Test
  void aGroupWithNoResourcesIsStillAGroup() {
    server.bodies.putAll(Recordings.aggregated("captures/1.34/aggregated-stale"));
    assertThat(MappedKubernetesClient.wrap(client).hasApiGroup("empty.agg.example.com", true))
        .isTrue();
  }

  @Test
  void aRefusedConnectionIsAnOutage() {
    try (var nowhere = Clients.of(Clients.config("http://127.0.0.1:" + Clients.freePort()));
        var mapper = DynamicRestMapper.create(nowhere)) {
      assertThatThrownBy(() -> mapper.find(POD.gvk()))
          .isInstanceOf(DiscoveryUnavailableException.class)
          // Both roots are asked for at once, so either can fail first.
          .hasMessageMatching(".*GET /apis? failed.*");
    }
  }

  @Test
  void aTokenThatCannotBeSentIsNotShown() {
    assumeFalse(Clients.areJetty(), "Jetty sends a line break as a space");
    try (var broken = Clients.of(Clients.config(server.url()).withOauthToken(TOKEN + "\nmore"));
        var mapper = DynamicRestMapper.create(broken)) {
      var e =
          catchThrowableOfType(DiscoveryUnavailableException.class, () -> mapper.find(POD.gvk()));
      assertThat(Throwables.getStackTraceAsString(e)).doesNotContain(TOKEN);
    }
  }

  @Test
  void theClientsPrefixAuthAndImpersonationApply() {
    Map.copyOf(server.bodies).forEach((path, body) -> server.bodies.put("/k8s/one" + path, body));
    try (var prefixed =
        Clients.of(Clients.config(server.url() + "/k8s/one").withOauthToken(TOKEN))) {
      RequestConfig asAlice =
          new RequestConfigBuilder(prefixed.getConfiguration().getRequestConfig())
              .withImpersonateUsername("alice")
              .build();
      try (var mapper =
          DynamicRestMapper.create(prefixed.newClient(asAlice).adapt(KubernetesClient.class))) {
        assertThat(mapper.mappingFor(POD.gvk()).isNamespaced()).isTrue();
      }
      assertThat(prefixed.getHttpClient().isClosed()).isFalse();
    }
    assertThat(server.paths()).containsExactlyInAnyOrder("/k8s/one/api", "/k8s/one/apis");
    assertThat(server.exchanges)
        .allSatisfy(
            exchange ->
                assertThat(exchange.getRequestHeaders())
                    .containsEntry("Authorization", List.of("Bearer " + TOKEN))
                    .containsEntry("Impersonate-user", List.of("alice"))
                    .containsEntry("Accept-encoding", List.of("gzip")));
  }

  @Test
  void hitsDoNotWaitWhileAReloadHangsAndWaitersCancelNothing() throws Exception {
    try (var mapper = DynamicRestMapper.builder(client).timeout(Duration.ofMinutes(1)).build()) {
      mapper.snapshot();
      CountDownLatch arrived = new CountDownLatch(1);
      CountDownLatch release = new CountDownLatch(1);
      server.bodies.put(
          "/apis",
          server
              .bodies
              .get("/apis")
              .replace("example.com", "absent.example.com")
              .replace("Widget", "Thing"));
      server.fault =
          exchange -> {
            arrived.countDown();
            Uninterruptibles.awaitUninterruptibly(release);
            server.serve(exchange);
          };
      CompletableFuture<Boolean> stillInterrupted = new CompletableFuture<>();
      Thread waiter =
          new Thread(
              () ->
                  stillInterrupted.complete(
                      catchThrowable(() -> mapper.find(ABSENT))
                              instanceof DiscoveryUnavailableException
                          && Thread.interrupted()));
      waiter.start();
      arrived.await();
      Waits.together(4, () -> assertThat(mapper.resolve("po").gvk()).isEqualTo(POD.gvk()));
      waiter.interrupt();
      assertThat(stillInterrupted.get()).isTrue();
      release.countDown();
      Waits.until(() -> mapper.snapshot().find(ABSENT).isPresent());
    }
  }

  @Test
  void aServerThatHangsTimesOutAndIsReadAgainLater() {
    server.fault = exchange -> {};
    try (var mapper = DynamicRestMapper.builder(client).timeout(Duration.ofMillis(200)).build()) {
      assertThatThrownBy(() -> mapper.find(POD.gvk()))
          .isInstanceOf(DiscoveryUnavailableException.class)
          .hasMessageContaining("timed out after 200 ms");
      Waits.until(() -> server.paths().size() == 2);
      server.fault = null;
      Waits.untilPasses(() -> assertThat(mapper.find(POD.gvk())).isPresent());
    }
  }

  @Test
  void aSlowListenerGetsMergedChangesAndDelaysNobody() throws Exception {
    try (var mapper = DynamicRestMapper.create(client)) {
      CountDownLatch release = new CountDownLatch(1);
      BlockingQueue<MappingChange> slow = new LinkedBlockingQueue<>();
      BlockingQueue<String> quickThreads = new LinkedBlockingQueue<>();
      mapper.subscribe(
          change -> {
            slow.add(change);
            Uninterruptibles.awaitUninterruptibly(release);
          });
      mapper.subscribe(change -> quickThreads.add(Thread.currentThread().getName()));
      slow.take();
      quickThreads.take();
      String original = server.bodies.get("/apis");
      for (String plural : List.of("rats", "voles", "shrews")) {
        server.bodies.put("/apis", original.replace("\"mice\"", '"' + plural + '"'));
        mapper.refresh();
        assertThat(quickThreads.take()).startsWith("restmapper");
      }
      release.countDown();
      MappingChange merged = slow.take();
      assertThat(merged.added()).extracting(m -> m.gvr().resource()).containsOnly("shrews");
      assertThat(merged.removed()).extracting(m -> m.gvr().resource()).containsOnly("mice");
      Waits.until(() -> Waits.threads("restmapper").size() == 1);
    }
    Waits.until(() -> Waits.threads("restmapper").isEmpty());
    assertThat(client.raw("/api")).isNotNull();
  }

  /** The tests have no server of 1.36, so this one acts as its source says. */
  @Test
  void aServerThatMergesItsPeersDiscoveryIsAskedForItsOwn() {
    server.bodies.put("/peers", server.bodies.get("/apis").replace("example.com", "gone.test"));
    server.fault =
        exchange -> {
          String first =
              Splitter.on(',').splitToList(exchange.getRequestHeaders().getFirst("Accept")).get(0);
          if (exchange.getRequestURI().getPath().equals("/apis")
              && !first.contains("profile=nopeer")) {
            plain(200, server.bodies.get("/peers")).handle(exchange);
          } else {
            server.serve(exchange);
          }
        };
    try (var mapper = DynamicRestMapper.create(client)) {
      assertThat(mapper.snapshot().mappings())
          .extracting(mapping -> mapping.gvk().group())
          .anyMatch(group -> group.endsWith("example.com"))
          .noneMatch(group -> group.endsWith("gone.test"));
    }
  }
}
