package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Events;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.ServedDocuments;
import dev.restmapper.support.SkippingScheduler;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What extension servers and proxies send, and kube-apiserver does not. */
@Tag("http")
class OddServersTest {
  private static final GroupKind WIDGET = new GroupKind("example.com", "Widget");

  private final SkippingScheduler clock = new SkippingScheduler();
  private final Events events = new Events();
  private final AtomicInteger lists = new AtomicInteger();
  private final BlockingQueue<HttpExchange> watches = new LinkedBlockingQueue<>();
  private final Queue<HttpExchange> heldDiscovery = new ConcurrentLinkedQueue<>();
  private volatile HttpHandler list;
  private volatile boolean discoveryHangs;
  private LoopbackServer server;
  private KubernetesClient client;
  private DynamicRestMapper mapper;
  private DynamicResourceCache cache;

  @BeforeEach
  void start() throws IOException {
    server = new LoopbackServer(Map.of());
    server.fault = this::serve;
    client =
        Clients.of(Clients.config(server.url()).withOauthToken("s3cret").withRequestTimeout(2000));
    mapper = DynamicRestMapper.builder(client).timeout(Duration.ofHours(1)).build();
    cache =
        DynamicResourceCache.builder(client, mapper)
            .syncTimeout(Duration.ofMillis(300))
            .build(clock);
  }

  @AfterEach
  void stop() {
    cache.close();
    mapper.close();
    client.close();
    server.close();
  }

  private void serve(HttpExchange exchange) throws IOException {
    ApiPath path = ApiPath.parse(exchange.getRequestURI().getPath());
    if (discoveryHangs) {
      heldDiscovery.add(exchange);
    } else if (path == null) {
      LoopbackServer.send(exchange, 200, "ok".getBytes(UTF_8));
    } else if (path.resource().isEmpty()) {
      var widgets = List.of(Crds.mapping(Crds.widgets("example.com")));
      var body = ServedDocuments.body(path, widgets, Set.of(), true);
      reply(body.isPresent() ? 200 : 404, body.orElse("404 page not found")).handle(exchange);
    } else if (!exchange.getRequestURI().getQuery().contains("watch=true")) {
      lists.incrementAndGet();
      list.handle(exchange);
    } else if ("websocket".equalsIgnoreCase(exchange.getRequestHeaders().getFirst("Upgrade"))) {
      // As Envoy does on a route that allows no upgrade.
      reply(403, "").handle(exchange);
    } else {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().flush();
      watches.add(exchange);
    }
  }

  private static HttpHandler reply(int code, String body) {
    return exchange -> {
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      LoopbackServer.send(exchange, code, body.getBytes(UTF_8));
    };
  }

  private static String widget(String name, int size) {
    return """
    {"apiVersion":"example.com/v1","kind":"Widget","metadata":{"namespace":"a","name":"%s"},"size":%d}\
    """
        .formatted(name, size);
  }

  private static HttpHandler listOf(String metadata, String... items) {
    return reply(
        200,
        "{\"kind\":\"WidgetList\",\"metadata\":{%s},\"items\":[%s]}"
            .formatted(metadata, String.join(",", items)));
  }

  private CacheStatus outcome() {
    cache.subscribe(WIDGET, events);
    Waits.until(() -> cache.status(WIDGET).state() != CacheState.SYNCING);
    return cache.status(WIDGET);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"kind\":\"WidgetList\",\"metadata\":{\"resourceVersion\":\"1\"},\"items\":null}",
        "{\"kind\":\"WidgetList\",\"metadata\":{\"resourceVersion\":\"1\"}}",
        "{\"kind\":\"WidgetList\",\"metadata\":null,\"items\":{}}",
        "\n{\n  \"items\" : [ ]\n}\n"
      })
  void everySpellingOfAnEmptyListIsEmpty(String body) {
    list = reply(200, body);
    assertThat(outcome().state()).isEqualTo(CacheState.SYNCED);
    assertThat(cache.list(WIDGET)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{}",
        "[]",
        "<html>Sign in</html>",
        "{\"kind\":\"Status\",\"code\":500}",
        "{\"kind\":\"WidgetList\",\"items\":[",
        "{\"kind\":\"WidgetList\",\"items\":[1]}",
        "{\"kind\":\"WidgetList\",\"items\":{\"a\":1}}",
        "{\"kind\":\"WidgetList\",\"items\":[]}{"
      })
  void whatIsNotAWholeListIsNeverTakenForAnEmptyOne(String body) {
    list = reply(200, body);
    assertThat(outcome()).asString().contains("STALLED", "not a whole Kubernetes list");
  }

  @Test
  void anObjectThatNeverEndsIsRefusedAtTheLimit() {
    list =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write("{\"items\":[{\"a\":\"".getBytes(UTF_8));
          for (int i = 0; i < 1000; i++) {
            exchange.getResponseBody().write("x".repeat(65536).getBytes(UTF_8));
          }
        };
    assertThat(outcome().reason()).contains("size limit of 32 MiB");
  }

  private static HttpHandler gzipped(byte[] body) {
    return exchange -> {
      assertThat(exchange.getRequestHeaders().getFirst("Accept-Encoding")).isEqualTo("gzip");
      exchange.getResponseHeaders().set("Content-Encoding", "gzip");
      LoopbackServer.send(exchange, 200, body);
    };
  }

  /** Random numbers do not compress well, so the longer lists come in several pieces. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 60_000})
  void aListMayBeCompressed(int count) {
    Random random = new Random(1);
    String items =
        IntStream.range(0, count)
            .mapToObj(i -> widget("w" + i, random.nextInt()))
            .collect(Collectors.joining(","));
    list = gzipped(LoopbackServer.gzip("{\"items\":[" + items + "]}", 1));
    Waits.untilPasses(() -> assertThat(cache.count(WIDGET)).isEqualTo(count));
    assertThat(lists).hasValue(1);
  }

  @Test
  void aCompressedListThatIsCutShortIsNotTakenForAWholeOne() {
    byte[] whole = LoopbackServer.gzip("{\"items\":[" + widget("one", 1) + "]}", 1);
    list = gzipped(Arrays.copyOf(whole, whole.length / 2));
    assertThat(outcome().state()).isEqualTo(CacheState.STALLED);
  }

  @Test
  void aCompressedObjectThatNeverEndsIsRefusedAtTheLimit() {
    list = gzipped(LoopbackServer.gzip("{\"items\":[{\"a\":[" + " ".repeat(1 << 20), 300));
    assertThat(outcome().reason()).contains("size limit of 32 MiB");
  }

  @Test
  void aStatusGivesItsReasonOnOneLineAndWithNoCredential() {
    list = reply(500, "{\"kind\":\"Status\",\"message\":\"etcd is full\\nfor s3cret\"}");
    assertThat(outcome().reason()).endsWith(": etcd is full for *** (HTTP 500)");
    assertThatThrownBy(() -> cache.list(WIDGET)).hasMessageContaining("etcd is full");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Bad gateway for\nGET /apis HTTP/1.1\nX-Api-Key: private\n",
        "<html>X-Api-Key: private</html>",
        "{\"message\":\"X-Api-Key: private\"}"
      })
  void aProxysOwnPageIsNotQuoted(String page) {
    list = reply(502, page);
    assertThat(outcome().reason()).endsWith(": HTTP 502");
  }

  @Test
  void anAggregatorsOneLineOfTextIsQuoted() {
    list = reply(503, "service unavailable\n");
    assertThat(outcome().reason()).endsWith(": service unavailable (HTTP 503)");
  }

  @Test
  void anApiWithNoVersionsLosesNoUpdateAndNoDelete() throws Exception {
    list = listOf("", widget("changed", 1), widget("gone", 1), widget("same", 1));
    cache.subscribe(WIDGET, events);
    events.expect("add a/changed v1", "add a/gone v1", "add a/same v1");
    HttpExchange watch = watches.take();
    String event = "{\"type\":\"MODIFIED\",\"object\":" + widget("changed", 2) + "}\n";
    watch.getResponseBody().write(event.getBytes(UTF_8));
    watch.getResponseBody().flush();
    events.expect("update a/changed v1");
    list = listOf("", widget("changed", 3), widget("same", 1));
    watch.close();
    events.expect("update a/changed v1", "lost a/gone v1");
    assertThat(watches.take().getRequestURI().getQuery()).doesNotContain("resourceVersion");
    assertThat(lists).hasValue(2);
  }

  @Test
  void aProxyThatForbidsUpgradesIsNoRefusal() {
    list = listOf("\"resourceVersion\":\"1\"", widget("one", 1));
    assertThat(outcome().state()).isEqualTo(CacheState.SYNCED);
    assertThat(watches).hasSize(1);
  }

  @Test
  void aPageMayTakeLongerThanTheRequestTimeout() {
    list =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          try (OutputStream out = exchange.getResponseBody()) {
            out.write(("{\"items\":[" + widget("one", 1)).getBytes(UTF_8));
            out.flush();
            // The HTTP client's timeout runs on the real clock.
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(3500));
            out.write("]}".getBytes(UTF_8));
          }
        };
    assertThat(outcome().state()).isEqualTo(CacheState.SYNCED);
    assertThat(lists).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aContinueTokenThatRepeatsIsAnErrorAndCloseEndsIt(int period) {
    list =
        exchange ->
            listOf("\"continue\":\"t" + lists.get() % period + "\"", widget("one", 1))
                .handle(exchange);
    assertThat(outcome()).asString().contains("STALLED", "repeats a continue token");
    cache.close();
    Waits.holds(Duration.ofSeconds(1), () -> assertThat(lists).hasValueLessThan(4 * (period + 1)));
  }

  @Test
  void warmUpHasOneDeadlineForAllItsKinds() {
    mapper.snapshot();
    discoveryHangs = true;
    GroupKind[] absent =
        IntStream.range(0, 6)
            .mapToObj(i -> new GroupKind("g" + i + ".example.com", "Absent"))
            .toArray(GroupKind[]::new);
    // Each lookup would wait for an hour, so that this returns at all shows the deadline.
    assertThat(cache.warmUp(absent).values())
        .extracting(CacheStatus::state)
        .hasSize(6)
        .containsOnly(CacheState.SYNCING);
    Waits.until(() -> !heldDiscovery.isEmpty());
  }
}
