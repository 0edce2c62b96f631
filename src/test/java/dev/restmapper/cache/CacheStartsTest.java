package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Sets;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.MockWebServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Caches that start and close in users' unit tests, on our mock and on fabric8's. */
@Tag("http")
class CacheStartsTest {
  private static final GroupKind CONFIG_MAP = new GroupKind("", "ConfigMap");
  private static final int STARTS = Boolean.getBoolean("faults.long") ? 5000 : 200;

  private KubernetesMockServer server;
  private KubernetesClient writer;
  private KubernetesClient client;
  private DynamicRestMapper mapper;
  private volatile Runnable beforeEachWatch = () -> {};

  private void start(boolean fabric8s) {
    if (fabric8s) {
      server =
          new KubernetesMockServer(
              new io.fabric8.mockwebserver.Context(),
              new MockWebServer(),
              new HashMap<>(),
              new KubernetesCrudDispatcher(),
              false);
      server.init();
    } else {
      server = DiscoveryMockServer.started();
    }
    writer = server.createClient();
    Interceptor watches =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            if (request.uri().toString().contains("watch=true")) {
              beforeEachWatch.run();
            }
          }
        };
    client = Clients.intercepted(writer.getConfiguration(), watches);
    mapper = DynamicRestMapper.create(client);
  }

  @AfterEach
  void stop() {
    mapper.close();
    client.close();
    writer.close();
    server.destroy();
  }

  private static ConfigMap settings(String text) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withName("settings")
        .endMetadata()
        .addToData("text", text)
        .build();
  }

  private static String textIn(DynamicResourceCache cache) {
    return cache.get(CONFIG_MAP, "test", "settings").orElseThrow().get("data", "text");
  }

  @Test
  @Timeout(1200)
  void aWriteBetweenTheListAndTheWatchIsNotLostOnABusyCpu() {
    start(false);
    writer.resource(settings("0")).create();
    AtomicInteger writes = new AtomicInteger();
    beforeEachWatch = () -> writer.resource(settings("" + writes.incrementAndGet())).update();
    AtomicBoolean busy = new AtomicBoolean(true);
    for (int i = 0; i < 3; i++) {
      new Thread(
              () -> {
                while (busy.get()) {
                  Thread.onSpinWait();
                }
              })
          .start();
    }
    try {
      for (int start = 1; start <= STARTS; start++) {
        try (var cache = DynamicResourceCache.builder(client, mapper).build()) {
          assertThat(cache.count(CONFIG_MAP)).isOne();
          // A later write shows that the watch is past the earlier one.
          ConfigMap marker = settings("" + start);
          marker.getMetadata().setName("marker");
          cache.awaitWrite(writer.resource(marker).create());
          assertThat(textIn(cache)).as("start %d", start).isEqualTo("" + start);
          writer.resource(marker).delete();
        }
      }
    } finally {
      busy.set(false);
    }
  }

  /** Vert.x loses a socket's first messages unless it is opened on the thread that reads it. */
  @Test
  void onFabric8sMockASocketIsOpenedByTheHttpClientsOwnThread() {
    start(true);
    Queue<String> threads = new ConcurrentLinkedQueue<>();
    beforeEachWatch = () -> threads.add(Thread.currentThread().getName());
    try (var cache = DynamicResourceCache.builder(client, mapper).build()) {
      assertThat(cache.count(CONFIG_MAP)).isZero();
    }
    assumeTrue(client.getHttpClient().getClass().getName().contains(".vertx"));
    assertThat(threads).singleElement().asString().contains("eventloop");
  }

  @Test
  void fabric8sMockIsWatchedThroughAClientThatItDidNotMake() {
    start(true);
    try (var own = Clients.of(Clients.config("http://127.0.0.1:" + server.getPort()));
        var ownMapper = DynamicRestMapper.create(own);
        var cache = DynamicResourceCache.builder(own, ownMapper).build()) {
      assertThat(cache.count(CONFIG_MAP)).isZero();
      cache.awaitWrite(writer.resource(settings("one")).create());
      assertThat(textIn(cache)).isEqualTo("one");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLargeEventFreezesNoWatch(boolean fabric8s) {
    start(fabric8s);
    try (var cache = DynamicResourceCache.builder(client, mapper).build()) {
      assertThat(cache.count(CONFIG_MAP)).isZero();
      cache.awaitWrite(writer.resource(settings("small")).create());
      for (int size : new int[] {70_000, 200_000, 1}) {
        cache.awaitWrite(writer.resource(settings("x".repeat(size))).update());
        assertThat(textIn(cache).length()).isEqualTo(size);
      }
    }
  }

  @Test
  void closedCachesLeaveNoThreads() {
    start(false);
    mapper.snapshot();
    Set<Thread> before = Waits.threads("");
    List<DynamicResourceCache> closed = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      try (var cache = DynamicResourceCache.builder(client, mapper).build()) {
        assertThat(cache.count(CONFIG_MAP)).isZero();
        closed.add(cache);
      }
    }
    assertThat(Sets.difference(Waits.threads(""), before))
        .filteredOn(thread -> thread.getName().contains("SelectorManager"))
        .hasSizeLessThan(2);
    assertThat(closed).allMatch(cache -> cache.statuses().isEmpty());
  }
}
