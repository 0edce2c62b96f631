package dev.restmapper;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What must hold on every supported server version, for a user with no rights. */
@Tag("any-server")
@Tag("http")
class DiscoveryIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private final KubernetesClient nobody =
      Clients.recording(server.config(server.newUser()).build(), requests::add);
  private final String group = Crds.newGroup();

  @AfterEach
  void close() {
    nobody.close();
  }

  private static boolean isAggregated() {
    return Integer.parseInt(server.admin().getKubernetesVersion().getMinor().replace("+", ""))
        >= 27;
  }

  @Test
  void runsOnTheHttpClientThatTheBuildChose() {
    assertThat(nobody.getHttpClient().getClass().getName())
        .contains("." + System.getProperty("http", "vertx"));
  }

  @Test
  void aKindIsAbsentIsInstalledAndIsFound() {
    try (var mapper = DynamicRestMapper.create(nobody)) {
      assertThat(mapper.find(GroupVersionKind.of(group + "/v1", "Widget"))).isEmpty();
      Crds.install(server.admin(), Crds.widgets(group));
      assertThat(mapper.mappingFor(group + "/v1", "Widget").gvr().resource()).isEqualTo("widgets");

      GroupKind gadget = new GroupKind(group, "Gadget");
      assertThat(mapper.find(gadget)).isEmpty();
      Crds.install(server.admin(), Crds.of(group, "Gadget", "gadgetry", false, "v2alpha1"));
      assertThat(mapper.mappingFor(gadget).gvr())
          .isEqualTo(new GroupVersionResource(group, "v2alpha1", "gadgetry"));
      assertThat(mapper.mappingFor(gadget).isNamespaced()).isFalse();
    }
  }

  @Test
  void aColdLookupCostsTwoRequestsForAllThreads() throws Exception {
    try (var mapper = DynamicRestMapper.create(nobody)) {
      Waits.together(
          16, () -> assertThat(mapper.mappingFor("apps/v1", "Deployment").isNamespaced()).isTrue());
      long versions =
          mapper.snapshot().mappings().stream().map(m -> m.gvk().apiVersion()).distinct().count();
      assertThat(requests).hasSize(isAggregated() ? 2 : 2 + (int) versions).doesNotHaveDuplicates();
    }
  }

  @Test
  void sixteenThreadsMissingStayWithinTheBucketAndDownloadNoBody() throws Exception {
    Queue<Integer> codes = new ConcurrentLinkedQueue<>();
    Interceptor statuses =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            requests.add(request.method() + " " + request.uri().getRawPath());
          }

          @Override
          public void after(
              HttpRequest request,
              HttpResponse<?> response,
              AsyncBody.Consumer<List<ByteBuffer>> consumer) {
            codes.add(response.code());
          }
        };
    try (var client = Clients.intercepted(nobody.getConfiguration(), statuses);
        var mapper = DynamicRestMapper.create(client)) {
      mapper.snapshot();
      requests.clear();
      codes.clear();
      long start = System.nanoTime();
      Waits.together(
          16,
          () -> {
            while (System.nanoTime() - start < SECONDS.toNanos(4)) {
              assertThat(mapper.find(new GroupKind(group, "Widget"))).isEmpty();
            }
          });
      long allowed = 10 + NANOSECONDS.toMillis(System.nanoTime() - start) / 200;
      assertThat(requests)
          .containsOnly("GET /apis", "GET /apis/" + group)
          .hasSizeBetween(20, 2 * (int) allowed);
      assertThat(codes).containsOnly(isAggregated() ? 304 : 200, 404);
    }
  }

  /** Over HTTP/2 a 401 comes with a GOAWAY, on which older JDK clients drop the reply. */
  @Test
  void aBadTokenIsAnOutage() {
    try (var stranger = Clients.of(server.config("stranger").withHttp2Disable(true));
        var mapper = DynamicRestMapper.create(stranger)) {
      assertThatThrownBy(() -> mapper.find(new GroupKind("", "Pod")))
          .isInstanceOf(DiscoveryUnavailableException.class)
          .hasMessageContaining(Clients.areJetty() ? "Authentication" : "401");
    }
  }

  @Test
  void thePollShowsADeletion() {
    Crds.install(server.admin(), Crds.widgets(group));
    try (var mapper =
        DynamicRestMapper.builder(nobody).pollInterval(Duration.ofMillis(500)).build()) {
      assertThat(mapper.find(new GroupKind(group, "Widget"))).isPresent();
      // A kind that has only just come would get a second look first.
      Waits.holds(
          Duration.ofMillis(1500),
          () -> assertThat(mapper.find(new GroupKind(group, "Widget"))).isPresent());
      Crds.uninstall(server.admin(), Crds.widgets(group));
      long polls = mapper.status().reloads().get("poll");
      // One poll may have been under way.
      Waits.until(
          () ->
              mapper.snapshot().find(new GroupKind(group, "Widget")).isEmpty()
                  || mapper.status().reloads().get("poll") >= polls + 2);
      assertThat(mapper.snapshot().find(new GroupKind(group, "Widget"))).isEmpty();
    }
  }

  @Test
  void theWatchFollowsACrd() {
    try (var mapper =
        DynamicRestMapper.builder(server.admin()).pollInterval(Duration.ZERO).watchCrds().build()) {
      mapper.snapshot();
      Waits.untilOnlyEventsCauseReads(mapper);
      server.admin().resource(Crds.widgets(group)).create();
      Waits.until(() -> mapper.snapshot().find(new GroupKind(group, "Widget")).isPresent());
      server.admin().resource(Crds.widgets(group)).delete();
      Waits.until(() -> mapper.snapshot().find(new GroupKind(group, "Widget")).isEmpty());
    }
  }
}
