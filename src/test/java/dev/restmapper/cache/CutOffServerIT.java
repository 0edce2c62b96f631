package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.support.Clients;
import dev.restmapper.support.ControlPlane;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cache whose requests can go to a server that was cut off from etcd before its CRD came. */
@Tag("slow")
class CutOffServerIT extends OnARealServer {
  @RegisterExtension static final ControlPlane plane = new ControlPlane();

  private static final String DISCOVERY = "/apis(/[^/]+\\.example\\.com(/v1)?)?";

  private final KubeApiServer healthy = plane.server(0);
  private volatile String pathsToCutOff = "";

  CutOffServerIT() {
    super(plane.server(0));
  }

  private void start(boolean mayReadCrds) {
    plane.cutOffLast(true);
    installWithObjects();
    String user = healthy.newUser();
    healthy.grant(user, null, group, "get", "list", "watch");
    if (mayReadCrds) {
      healthy.grant(user, null, "apiextensions.k8s.io", "get");
    }
    Interceptor balancer =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            if (request.uri().getPath().matches(pathsToCutOff)) {
              String url = request.uri().toString();
              builder.uri(
                  URI.create(url.replace(":" + healthy.port(), ":" + plane.server(2).port())));
            }
          }
        };
    client = Clients.intercepted(healthy.config(user).build(), balancer);
    mapper.close();
    mapper = DynamicRestMapper.builder(client).pollInterval(Duration.ofMillis(200)).build();
    cache = DynamicResourceCache.builder(client, mapper).build(clock);
    cache.subscribe(widget, events);
    events.expect("add a/w v1", "add b/w v1", "add c/w v1");
    awaitState(CacheState.SYNCED);
  }

  private void foolTheMapper() {
    pathsToCutOff = DISCOVERY;
    Waits.until(() -> mapper.refresh().find(widget).isEmpty());
    Waits.until(() -> cache.status(widget).state() != CacheState.SYNCED);
    assertThat(cache.status(widget).objectCount()).isEqualTo(3);
  }

  @AfterEach
  void reconnect() {
    plane.cutOffLast(false);
  }

  @Test
  void withNoRightsOnCrdsALiveWatchKeepsTheObjectsForAsLongAsItLives() {
    start(false);
    foolTheMapper();
    assertRefused(() -> cache.list(widget), CacheState.STALLED, "its objects have not gone");
    assertRefused(() -> cache.getDirect(widget, "a", "w"), CacheState.STALLED, "have not gone");
    for (int i = 0; i < 5; i++) {
      clock.skip(Duration.ofSeconds(40));
      Crds.put(admin, crd, "a", "w" + i);
      events.expect("add a/w" + i + " v1");
    }
    pathsToCutOff = "";
    awaitState(CacheState.SYNCED);
    assertThat(cache.count(widget)).isEqualTo(8);
    assertThat(events.takeAll()).isEmpty();

    Crds.uninstall(admin, crd);
    awaitState(CacheState.ABSENT);
    Waits.untilPasses(() -> assertThat(events.next()).isEqualTo("delete c/w v1"));
  }

  @Test
  void withNoRightsOnCrdsAndNoWatchTheObjectsGoAfterTwoMinutes() {
    start(false);
    foolTheMapper();
    pathsToCutOff = DISCOVERY + "|.*/widgets";
    clock.skip(Duration.ofSeconds(80));
    Waits.until(() -> cache.status(widget).reason().contains("(HTTP 40"));
    clock.skip(Duration.ofSeconds(100));
    Waits.holds(Duration.ofSeconds(2), () -> assertThat(events.takeAll()).isEmpty());
    clock.skip(Duration.ofSeconds(20));
    events.expect("lost a/w v1", "lost b/w v1", "lost c/w v1");
    awaitState(CacheState.ABSENT);
  }

  @Test
  void withRightsOnCrdsTheKindStaysSynced() {
    start(true);
    pathsToCutOff = DISCOVERY;
    Waits.holds(Duration.ofSeconds(4), () -> assertThat(cache.count(widget)).isEqualTo(3));
    assertThat(events.takeAll()).isEmpty();
  }
}
