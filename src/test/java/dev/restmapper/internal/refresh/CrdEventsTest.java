package dev.restmapper.internal.refresh;

import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.kind;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.discovery.DeletedCrds;
import dev.restmapper.internal.discovery.Holds;
import dev.restmapper.internal.discovery.MockAwareDiscovery;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.support.FakeScheduler;
import dev.restmapper.support.SimulatedServer;
import io.fabric8.kubernetes.client.Config;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A watch with no poll, whose reads all reach a server that is cut off from etcd. */
class CrdEventsTest {
  private final FakeScheduler clock = new FakeScheduler(1);
  private final SimulatedServer server = new SimulatedServer();
  private final Holds holds = Holds.of(Config.empty());
  private final Reloader reloader =
      new Reloader(
          new MockAwareDiscovery(
              server, clock, Config.empty(), new DeletedCrds(clock), SECONDS.toNanos(4)),
          clock,
          holds,
          10,
          1,
          0);

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void aChangeIsSeenSoonAfterTheServerRecovers(boolean created, boolean aggregated) {
    server.aggregated = aggregated;
    server.served.add(kind("example.com", "v1", "Other"));
    if (!created) {
      server.served.add(WIDGET);
    }
    reloader.add(
        new PendingLookup(
            PendingLookup.Role.REFRESH, ReadScope.ALL, "", any -> List.of(), SECONDS.toNanos(1)));
    clock.advance(0);
    reloader.watchSaw("example.com", "widgets", created);
    clock.advance(600_000);
    if (!server.served.remove(WIDGET)) {
      server.served.add(WIDGET);
    }
    clock.advance(5000);
    assertThat(reloader.state().snapshot().mappings().contains(WIDGET)).isEqualTo(created);
    assertThat(clock.pendingTasks()).isZero();
  }
}
