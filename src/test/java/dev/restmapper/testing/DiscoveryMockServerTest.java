package dev.restmapper.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.mock.BuiltInKinds;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapper;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Logs;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("fabric8")
@ExtendWith(DiscoveryMockExtension.class)
class DiscoveryMockServerTest extends DiscoveryContract {
  private DiscoveryMockServer server;
  private MappedKubernetesClient client;
  private DynamicRestMapper mapper;

  @Override
  KubernetesClient client() {
    return client;
  }

  @Test
  void fieldsAndParametersGetTheSameObjects(
      KubernetesMockServer sameServer, RestMapper sameMapper) {
    assertThat(sameServer).isSameAs(server);
    assertThat(sameMapper).isSameAs(mapper).isSameAs(client.mapper());
  }

  @Test
  void bothFormsListTheSameAndAreCounted() {
    DiscoverySnapshot aggregated = mapper.snapshot();
    assertThat(server.getDiscoveryRequestCount()).isEqualTo(2);
    server.setAggregatedDiscovery(false);
    assertThat(mapper.refresh()).isEqualTo(aggregated);
    assertThat(server.getDiscoveryRequestCount()).isEqualTo(2 + 24);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aGroupCanBeMadeUnavailable(boolean aggregated) {
    server.setAggregatedDiscovery(aggregated);
    server.makeUnavailable("batch");
    assertThatThrownBy(() -> mapper.resolve("jobs.batch"))
        .isInstanceOf(DiscoveryUnavailableException.class);
    assertThat(client.hasApiGroup("batch", true)).isTrue();
    server.makeAvailable("batch");
    assertThat(mapper.resolve("jobs.batch").gvk().kind()).isEqualTo("Job");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aGroupWithNoCrdCanBeMadeUnavailable(boolean aggregated) {
    server.setAggregatedDiscovery(aggregated);
    server.makeUnavailable("metrics.k8s.io");
    List<ThrowingCallable> lookups =
        List.of(
            () -> mapper.find(new GroupKind("metrics.k8s.io", "PodMetrics")),
            () -> client.supports("metrics.k8s.io/v1", "PodMetrics"),
            () -> client.supports("metrics.k8s.io/v1beta1", "PodMetrics"),
            () -> mapper.resolve("pods.metrics.k8s.io"));
    assertThat(lookups)
        .allSatisfy(
            lookup -> assertThatThrownBy(lookup).isInstanceOf(DiscoveryUnavailableException.class));
    assertThat(mapper.resolve("pods").gvk().kind()).isEqualTo("Pod");
    server.makeAvailable("metrics.k8s.io");
    assertThat(mapper.refresh().mappings()).isEqualTo(BuiltInKinds.all());
    assertThat(client.supports("metrics.k8s.io/v1beta1", "PodMetrics")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"apps/v1", "v1", "Apps", " apps", "*.k8s.io", "apps."})
  void onlyAGroupCanBeMadeUnavailable(String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> server.makeUnavailable(name))
        .withMessageContaining("\"" + name + "\" is not the name of an API group");
    assertThatIllegalArgumentException().isThrownBy(() -> server.makeAvailable(name));
  }

  @Test
  void nothingIsLoggedUnlessTheWebServersLoggerHasALevel() {
    Logger logger = Logger.getLogger("io.fabric8.mockwebserver.MockWebServer");
    var log = new ByteArrayOutputStream();
    var handler = new StreamHandler(log, new SimpleFormatter());
    logger.addHandler(handler);
    KubernetesMockServer plain = new KubernetesMockServer(false);
    try (Logs others = Logs.withDebug();
        KubernetesClient stock = server.createClient()) {
      stock.pods().list();
      assertThat(others.warnings()).isEmpty();
      assertThat(others.infos()).isEmpty();
      plain.init();
      logger.setLevel(Level.INFO);
      stock.secrets().list();
      handler.flush();
      assertThat(log.toString(UTF_8))
          .doesNotContain("/pods")
          .contains("/secrets", "MockWebServer[" + plain.getPort() + "]");
    } finally {
      logger.setLevel(null);
      logger.removeHandler(handler);
      plain.destroy();
    }
  }

  @Test
  @Timeout(25)
  void aWatchMayCloseWhileEventsAreBeingSent() {
    IntStream.range(0, 50)
        .forEach(
            i ->
                client
                    .resource(
                        new ConfigMapBuilder()
                            .withNewMetadata()
                            .withName("c" + i)
                            .endMetadata()
                            .build())
                    .create());
    IntStream.range(0, 20).forEach(i -> client.configMaps().inform().close());
    assertThat(client.configMaps().list().getItems()).hasSize(50);
  }

  @Test
  void discoveryCanBeDelayed() {
    server.setDiscoveryDelay(Duration.ofHours(1));
    try (var impatient =
        DynamicRestMapper.builder(client).timeout(Duration.ofMillis(300)).build()) {
      assertThatThrownBy(() -> impatient.resolve("po")).hasMessageContaining("timed out");
    }
  }

  @Test
  void fabric8sOwnControlsWork() {
    server.setUnsupported("batch", "*.k8s.io/v1");
    server.expectCustomResource(
        CustomResourceDefinitionContext.fromCrd(Crds.widgets("example.com")));
    assertThat(client.hasApiGroup("batch", true)).isFalse();
    assertThat(client.supports("node.k8s.io/v1", "RuntimeClass")).isFalse();
    assertThat(client.resource(Crds.object("example.com/v1", "Widget", "test", "a")).create())
        .isNotNull();
    server.reset();
    assertThat(mapper.refresh().mappings()).isEqualTo(BuiltInKinds.all());
  }
}
