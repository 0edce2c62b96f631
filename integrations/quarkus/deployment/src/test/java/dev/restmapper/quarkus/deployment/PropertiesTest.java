package dev.restmapper.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.WatchState;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PropertiesTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      Applications.withNoServer(OwnConfig.class)
          .overrideConfigKey("quarkus.restmapper.watch-crds", "true")
          .overrideConfigKey("quarkus.restmapper.poll-interval", "50ms")
          .overrideConfigKey("quarkus.restmapper.timeout", "10ms");

  @Singleton
  static class OwnConfig {
    final DiscoveryMockServer server = DiscoveryMockServer.started();

    @Produces
    @Singleton
    Config config() {
      return new ConfigBuilder(Config.empty())
          .withMasterUrl("http://127.0.0.1:" + server.getPort())
          .build();
    }

    @PreDestroy
    void close() {
      server.close();
    }
  }

  @Inject OwnConfig own;
  @Inject KubernetesClient client;
  @Inject DynamicRestMapper mapper;

  @Test
  void reachTheMapperOfTheInjectedClient() {
    assertThat(client.adapt(MappedKubernetesClient.class).mapper()).isSameAs(mapper);
    await().until(() -> mapper.status().watchState() == WatchState.ACTIVE);
    await().until(() -> mapper.status().reloads().get("poll") >= 2);
    own.server.setDiscoveryDelay(Duration.ofSeconds(3));
    assertThatThrownBy(() -> mapper.resolve("unheard"))
        .isInstanceOf(DiscoveryUnavailableException.class);
  }
}
