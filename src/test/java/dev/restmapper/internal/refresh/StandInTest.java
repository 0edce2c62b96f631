package dev.restmapper.internal.refresh;

import static dev.restmapper.support.SimulatedServer.WIDGET;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.concurrent.TokenBucket;
import dev.restmapper.internal.discovery.DeletedCrds;
import dev.restmapper.internal.discovery.MockAwareDiscovery;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.support.Clients;
import dev.restmapper.support.FakeScheduler;
import dev.restmapper.support.SimulatedServer;
import org.junit.jupiter.api.Test;

/** The reads that stand in for a CRD watch while it reconnects, with the poll off. */
class StandInTest {
  private final FakeScheduler clock = new FakeScheduler(1);
  private final SimulatedServer server = new SimulatedServer();
  private final Reloader reloader =
      new Reloader(
          new MockAwareDiscovery(
              Clients.config("http://127.0.0.1:1").build(), server, clock, new DeletedCrds(clock)),
          clock,
          new TokenBucket(1, SECONDS.toNanos(1)),
          0);

  private void loseTheWatch() {
    server.served.add(WIDGET);
    reloader.add(
        new Waiter(Waiter.Role.WAIT, ReadScope.ALL, any -> hasWidgets(), SECONDS.toNanos(60)));
    clock.advance(2000);
    assertThat(hasWidgets()).isTrue();
    server.takeRequests();
    reloader.watchConnected(false);
    clock.advance(1);
  }

  private boolean hasWidgets() {
    return reloader.published().reading().catalog().groups().contains(WIDGET.gvk().group());
  }

  @Test
  void aDeletionIsSeenWithinAQuarterOfASecond() {
    loseTheWatch();
    server.served.remove(WIDGET);
    clock.advance(250);
    assertThat(hasWidgets()).isFalse();
  }

  @Test
  void itReadsOnlyTheRootOfGroupsAndEndsAfterHalfAMinute() {
    loseTheWatch();
    clock.advance(60_000);
    assertThat(server.takeRequests()).containsOnly("/apis 304").hasSize(121);
  }

  @Test
  void itEndsWhenTheWatchIsBack() {
    loseTheWatch();
    reloader.watchConnected(true);
    clock.advance(60_000);
    assertThat(server.takeRequests()).containsExactly("/apis 304");
  }

  @Test
  void onLegacyDiscoveryItSendsLessThanARequestASecond() {
    server.aggregated = false;
    loseTheWatch();
    clock.advance(60_000);
    assertThat(server.takeRequests()).containsOnly("/apis").hasSize(25);
  }
}
