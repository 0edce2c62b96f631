package dev.restmapper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.support.Clients;
import dev.restmapper.support.FakeScheduler;
import dev.restmapper.support.SimulatedServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A mapper on a simulated server and clock. */
abstract class SimulatedTest {
  /** Only its configuration is used. */
  static final KubernetesClient UNCONNECTED = Clients.of(Clients.config("http://127.0.0.1:1"));

  final FakeScheduler clock;
  final SimulatedServer server = new SimulatedServer();

  SimulatedTest() {
    this(1);
  }

  SimulatedTest(long seed) {
    clock = new FakeScheduler(seed);
  }

  DynamicRestMapper cold(UnaryOperator<DynamicRestMapper.Builder> options) {
    return options
        .apply(DynamicRestMapper.builder(UNCONNECTED).pollInterval(Duration.ZERO))
        .build(server, clock);
  }

  DynamicRestMapper cold() {
    return cold(options -> options);
  }

  /** A mapper whose mappings are no longer new, and whose requests so far are forgotten. */
  DynamicRestMapper warm(UnaryOperator<DynamicRestMapper.Builder> options) {
    DynamicRestMapper mapper = cold(options);
    mapper.snapshot();
    clock.advance(1500);
    clock.restartStopwatch();
    server.takeRequests();
    return mapper;
  }

  DynamicRestMapper warm() {
    return warm(options -> options);
  }

  /** Makes the replies for some paths take that many milliseconds, after they have been made. */
  void delay(Map<String, Integer> millisByPath) {
    server.delivery =
        (path, reply) ->
            millisByPath.containsKey(path)
                ? reply.thenApplyAsync(
                    made -> made,
                    task -> clock.schedule(MILLISECONDS.toNanos(millisByPath.get(path)), task))
                : reply;
  }

  static void assertUnavailable(Runnable lookup) {
    assertThatThrownBy(lookup::run)
        .isInstanceOf(DiscoveryUnavailableException.class)
        .cause()
        .isNotNull();
  }
}
