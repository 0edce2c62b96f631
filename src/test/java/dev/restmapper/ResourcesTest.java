package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.POD;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.BlockingIo;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Heap;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads and memory, with real threads. */
class ResourcesTest {
  private static final GroupKind ABSENT = new GroupKind("absent.example.com", "Thing");

  private final Set<Thread> seen = ConcurrentHashMap.newKeySet();
  private LoopbackServer server;
  private KubernetesClient client;

  @BeforeEach
  void start() throws IOException {
    server = new LoopbackServer(Recordings.aggregated("captures/1.34/aggregated"));
    client = Clients.of(Clients.config(server.url()));
    Waits.until(() -> Waits.threads("restmapper").isEmpty());
  }

  @AfterEach
  void stop() {
    client.close();
    server.close();
  }

  /** Waits for the futures, and returns the most threads of ours that were alive at once. */
  private static int mostThreadsUntilDone(List<? extends CompletableFuture<?>> futures) {
    AtomicInteger most = new AtomicInteger();
    Waits.until(
        () -> {
          most.accumulateAndGet(Waits.threads("restmapper").size(), Math::max);
          return futures.stream().allMatch(CompletableFuture::isDone);
        });
    return most.get();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tenThousandWaitsThatEndTogetherTakeAFewThreads(boolean installed) {
    try (var mapper = DynamicRestMapper.create(client)) {
      mapper.snapshot();
      var waits =
          Stream.generate(() -> mapper.awaitKind(ABSENT, Duration.ofSeconds(installed ? 60 : 1)))
              .map(wait -> wait.whenComplete((mapping, error) -> seen.add(Thread.currentThread())))
              .limit(10_000)
              .toList();
      if (installed) {
        server.bodies.compute(
            "/apis",
            (path, body) -> body.replace("example.com", ABSENT.group()).replace("Widget", "Thing"));
      }
      assertThat(mostThreadsUntilDone(waits)).isLessThanOrEqualTo(10);
      assertThat(waits).allMatch(wait -> wait.isCompletedExceptionally() != installed);
      assertThat(seen).hasSizeBetween(1, 10);
    }
  }

  @Test
  void twoHundredMappersHoldAFewThreadsWhileTheirReadsHangAndOneWhenIdle() {
    CountDownLatch release = new CountDownLatch(1);
    server.fault =
        exchange -> {
          Uninterruptibles.awaitUninterruptibly(release);
          server.serve(exchange);
        };
    List<DynamicRestMapper> mappers =
        Stream.generate(() -> DynamicRestMapper.create(client)).limit(200).toList();
    try {
      var waits =
          mappers.stream()
              .map(mapper -> mapper.awaitKind(POD.gvk(), Duration.ofMinutes(1)))
              .toList();
      Waits.until(() -> server.paths().size() >= 2);
      Waits.holds(
          Duration.ofMillis(300),
          () -> assertThat(Waits.threads("restmapper")).hasSizeLessThanOrEqualTo(10));
      release.countDown();
      assertThat(mostThreadsUntilDone(waits)).isLessThanOrEqualTo(10);
      assertThat(waits).noneMatch(CompletableFuture::isCompletedExceptionally);
      Waits.until(() -> Waits.threads("restmapper").size() == 1);
    } finally {
      release.countDown();
      mappers.forEach(DynamicRestMapper::close);
    }
  }

  @Test
  void listenersThatBlockDelayNobody() throws Exception {
    try (var io = new BlockingIo();
        var mapper = DynamicRestMapper.create(client);
        var other = DynamicRestMapper.create(client)) {
      mapper.snapshot();
      for (int i = 0; i < 40; i++) {
        mapper.subscribe(change -> io.block());
      }
      other.subscribe(change -> io.block());
      io.awaitBlocked(41);
      assertThat(mapper.findAsync(ABSENT).get()).isEmpty();
    }
  }

  @Test
  void callbacksOfFuturesThatBlockHoldUpNoOther() throws Exception {
    try (var io = new BlockingIo();
        var mapper = DynamicRestMapper.create(client)) {
      mapper.snapshot();
      for (int i = 0; i < 40; i++) {
        Futures.after(mapper.awaitKind(ABSENT, Duration.ofMillis(500)), io::block);
      }
      io.awaitBlocked(40);
    }
  }

  @Test
  void tokenProvidersThatBlockHoldUpNoOtherMapper() throws Exception {
    try (var io = new BlockingIo();
        var blocking =
            Clients.of(
                Clients.config(server.url())
                    .withOauthTokenProvider(
                        () -> {
                          if (Thread.currentThread().getName().startsWith("restmapper")) {
                            io.block();
                          }
                          return "token";
                        }));
        var mapper = DynamicRestMapper.create(client)) {
      for (int i = 0; i < 20; i++) {
        DynamicRestMapper.builder(blocking).loadOnStart().build();
      }
      io.awaitBlocked(20);
      assertThat(mapper.find(POD.gvk())).isPresent();
    }
  }

  @Test
  void closeFromACallbackDoesNotInterruptItsCaller() throws Exception {
    List<BiConsumer<DynamicRestMapper, Runnable>> callbacks =
        List.of(
            (mapper, body) -> mapper.subscribe(change -> body.run()),
            (mapper, body) ->
                Futures.after(mapper.awaitKind(ABSENT, Duration.ofMillis(300)), body));
    for (var register : callbacks) {
      DynamicRestMapper mapper = DynamicRestMapper.create(client);
      CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
      register.accept(
          mapper,
          () -> {
            mapper.close();
            interrupted.complete(Thread.currentThread().isInterrupted());
          });
      assertThat(interrupted.get()).isFalse();
    }
  }

  @Test
  void aDroppedWrapperKeepsNothing() {
    try (var mapper = DynamicRestMapper.create(client)) {
      mapper.snapshot();
      MappedKubernetesClient.wrap(client, mapper);
      long before = Heap.live();
      IntStream.range(0, 10_000).forEach(i -> MappedKubernetesClient.wrap(client, mapper));
      assertThat((Heap.live() - before) / 10_000).as("bytes for each").isLessThan(200);
    }
  }
}
