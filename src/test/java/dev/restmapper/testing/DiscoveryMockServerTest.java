package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.mock.BuiltInKinds;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.RestMapper;
import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import java.time.Duration;
import java.util.stream.IntStream;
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
