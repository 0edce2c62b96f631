package dev.restmapper.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Resources;
import com.jayway.jsonpath.JsonPath;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.WatchState;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

/** The starter's choices of beans. The applications in {@code apps} try it on a real server. */
class RestMapperAutoConfigurationTest {
  private final DiscoveryMockServer server = DiscoveryMockServer.started();

  private final ApplicationContextRunner application =
      new ApplicationContextRunner()
          .withClassLoader(new FilteredClassLoader("org.springframework.boot.health"))
          .withConfiguration(Starter.autoConfigurations())
          .withBean(
              Config.class,
              () ->
                  new ConfigBuilder(Config.empty())
                      .withMasterUrl("http://127.0.0.1:" + server.getPort())
                      .withNamespace("configured")
                      .build());

  @AfterEach
  void stop() {
    server.close();
  }

  private static void assertNoMetersOrHealth(AssertableApplicationContext context) {
    assertThat(context.getBeansOfType(MeterBinder.class)).isEmpty();
    assertThat(context.getBeansOfType(HealthIndicator.class)).isEmpty();
  }

  @Test
  void providesOneWrappedClientFromTheApplicationsBeansAndClosesIt() {
    KubernetesSerialization serialization = new KubernetesSerialization();
    AtomicReference<MappedKubernetesClient> provided = new AtomicReference<>();
    application
        .withBean(KubernetesSerialization.class, () -> serialization)
        .run(
            context -> {
              MappedKubernetesClient client = context.getBean(MappedKubernetesClient.class);
              provided.set(client);
              assertThat(context).hasSingleBean(KubernetesClient.class);
              assertThat(client.getNamespace()).isEqualTo("configured");
              assertThat(client.getKubernetesSerialization()).isSameAs(serialization);
              assertThat(context.getBean(DynamicRestMapper.class)).isSameAs(client.mapper());
              assertThat(client.mapper().status().watchState()).isEqualTo(WatchState.OFF);
              assertThat(context.getBeansOfType(MeterBinder.class)).hasSize(1);
              assertThat(context.getBeansOfType(HealthIndicator.class)).hasSize(1);
            });
    assertThat(provided.get().getHttpClient().isClosed()).isTrue();
    assertThatThrownBy(provided.get().mapper()::refresh).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void loadsAtStartEvenIfBeansAreLazy() {
    application
        .withInitializer(
            context ->
                context.addBeanFactoryPostProcessor(
                    new LazyInitializationBeanFactoryPostProcessor()))
        .run(context -> await().until(() -> server.getDiscoveryRequestCount() >= 2));
  }

  @Test
  void passesItsPropertiesToTheMapper() {
    application
        .withPropertyValues("restmapper.watch-crds=true", "restmapper.poll-interval=50ms")
        .run(
            context -> {
              DynamicRestMapper mapper = context.getBean(DynamicRestMapper.class);
              await().until(() -> mapper.status().watchState() == WatchState.ACTIVE);
              await().until(() -> mapper.status().reloads().get("poll") >= 2);
            });
    server.setDiscoveryDelay(Duration.ofSeconds(3));
    application
        .withPropertyValues("restmapper.timeout=10ms")
        .run(
            context ->
                assertThatThrownBy(() -> context.getBean(DynamicRestMapper.class).resolve("po"))
                    .isInstanceOf(DiscoveryUnavailableException.class));
  }

  @Test
  void takesABareNumberForSeconds() {
    application
        .withPropertyValues("restmapper.poll-interval=45", "restmapper.timeout=5")
        .run(
            context ->
                assertThat(context.getBean(RestMapperProperties.class))
                    .isEqualTo(
                        new RestMapperProperties(
                            true, false, Duration.ofSeconds(45), Duration.ofSeconds(5))));
  }

  @ParameterizedTest
  @CsvSource({"restmapper.timeout,0", "restmapper.poll-interval,-1s", "restmapper.enabled,maybe"})
  void aBadValueFailsTheStartAndIsNamed(String property, String value) {
    application
        .withPropertyValues(property + "=" + value)
        .run(context -> assertThat(context).getFailure().hasStackTraceContaining(property));
  }

  @ParameterizedTest
  @CsvSource({"on,true", "yes,true", "TRUE,true", "off,false", "no,false", "false,false"})
  void isTurnedOnAndOffByEverySpellingThatSpringBinds(String value, boolean wrapped) {
    application
        .withPropertyValues("restmapper.enabled=" + value)
        .run(
            context ->
                assertThat(
                        context.getBean(KubernetesClient.class) instanceof MappedKubernetesClient)
                    .isEqualTo(wrapped));
  }

  @Test
  void givesTheStockClientWhenTurnedOff() {
    application
        .withPropertyValues("restmapper.enabled=false")
        .run(
            context -> {
              assertThat(context.getBean(KubernetesClient.class).getNamespace())
                  .isEqualTo("configured");
              assertThat(context).doesNotHaveBean(MappedKubernetesClient.class);
              assertThat(context).doesNotHaveBean(DynamicRestMapper.class);
              assertNoMetersOrHealth(context);
            });
  }

  @Test
  void givesWayToTheClientOfAnyOtherStarterWhenTurnedOff() {
    application
        .withConfiguration(AutoConfigurations.of(LaterStarter.class))
        .withPropertyValues("restmapper.enabled=false")
        .run(
            context ->
                assertThat(context).getBeanNames(KubernetesClient.class).containsExactly("theirs"));
  }

  @AutoConfiguration
  @AutoConfigureOrder(1)
  static class LaterStarter {
    @Bean
    @ConditionalOnMissingBean
    KubernetesClient theirs(Config config) {
      return new KubernetesClientBuilder().withConfig(config).build();
    }
  }

  @Test
  void leavesTheApplicationsOwnClientAloneUntilAMapperIsAskedFor() {
    try (DiscoveryMockServer other = DiscoveryMockServer.started()) {
      KubernetesClient own = other.createClient();
      application
          .withBean("mappedKubernetesClient", KubernetesClient.class, () -> own)
          .run(
              context -> {
                assertThat(context).getBean(KubernetesClient.class).isSameAs(own);
                assertNoMetersOrHealth(context);
                assertThat(context.getBeanFactory().containsSingleton("restMapper")).isFalse();
                assertThat(context.getBean(DynamicRestMapper.class).resolve("po")).isNotNull();
                assertThat(other.getDiscoveryRequestCount()).isPositive();
                assertThat(server.getDiscoveryRequestCount()).isZero();
              });
    }
  }

  @Test
  void usesTheMapperOfAClientThatTheApplicationWrapped() {
    MappedKubernetesClient own = MappedKubernetesClient.wrap(server.createClient());
    application
        .withBean("mappedKubernetesClient", KubernetesClient.class, () -> own)
        .run(
            context -> {
              assertThat(context).getBean(DynamicRestMapper.class).isSameAs(own.mapper());
              // It may not have loaded, so a check on it could stay down for good.
              assertNoMetersOrHealth(context);
            });
  }

  @Test
  void aClientInAParentContextWinsToo() {
    KubernetesClient own = server.createClient();
    new ApplicationContextRunner()
        .withBean(KubernetesClient.class, () -> own)
        .run(
            parent ->
                application
                    .withParent(parent)
                    .run(child -> assertThat(child.getBean(KubernetesClient.class)).isSameAs(own)));
  }

  @Test
  void needsNeitherMicrometerNorActuator() {
    application
        .withClassLoader(
            new FilteredClassLoader(
                "io.micrometer.core",
                "org.springframework.boot.health",
                "org.springframework.boot.actuate"))
        .run(
            context -> {
              assertThat(context).hasSingleBean(MappedKubernetesClient.class);
              assertNoMetersOrHealth(context);
            });
  }

  @Test
  void theHealthIndicatorCanBeTurnedOff() {
    application
        .withPropertyValues("management.health.restmapper.enabled=false")
        .run(context -> assertThat(context.getBeansOfType(HealthIndicator.class)).isEmpty());
  }

  @Test
  void describesEachPropertyToIdes() throws IOException {
    String metadata =
        Resources.toString(
            Resources.getResource("META-INF/spring-configuration-metadata.json"), UTF_8);
    assertThat(
            JsonPath.<List<String>>read(
                metadata, "$.properties[?(@.description && @.defaultValue != null)].name"))
        .containsExactlyInAnyOrder(
            "restmapper.enabled",
            "restmapper.watch-crds",
            "restmapper.poll-interval",
            "restmapper.timeout");
  }
}
