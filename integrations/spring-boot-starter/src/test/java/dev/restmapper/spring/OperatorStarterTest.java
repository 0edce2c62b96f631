package dev.restmapper.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.WatchState;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.openshift.client.OpenShiftClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.springboot.starter.OperatorAutoConfiguration;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** The starter beside that of Java Operator SDK. */
class OperatorStarterTest {
  record Spec(int replicaCount) {}

  /** Spring makes these before the beans of any starter, so it has only types to go by. */
  record NeedsTheWrappedClient(MappedKubernetesClient client) {}

  record TakesTheWrappedClient(Optional<MappedKubernetesClient> client) {}

  @AutoClose private final DiscoveryMockServer server = DiscoveryMockServer.started();

  private final ApplicationContextRunner sdkAlone =
      new ApplicationContextRunner()
          .withClassLoader(new FilteredClassLoader("org.springframework.boot.health"))
          .withConfiguration(AutoConfigurations.of(OperatorAutoConfiguration.class))
          .withPropertyValues(
              "javaoperatorsdk.client.master-url=http://127.0.0.1:" + server.getPort());

  private final ApplicationContextRunner both =
      sdkAlone.withConfiguration(Starter.autoConfigurations());

  private static KubernetesClient operatorsClient(ApplicationContext context) {
    return context.getBean(Operator.class).getConfigurationService().getKubernetesClient();
  }

  @Test
  void wrapsTheSdksClientAndKeepsItsConfigAndObjectMapper() {
    both.withBean(
            ObjectMapper.class,
            () -> new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE))
        .withBean(NeedsTheWrappedClient.class)
        .run(
            context -> {
              MappedKubernetesClient client = context.getBean(NeedsTheWrappedClient.class).client();
              assertThat(client.getKubernetesSerialization().asJson(new Spec(1)))
                  .contains("replica_count");
              assertThat(client.getNamespace()).isEqualTo("of-the-sdk");
              assertThat(context.getBeansOfType(KubernetesClient.class))
                  .containsOnlyKeys("kubernetesClient")
                  .containsValue(client);
              assertThat(operatorsClient(context)).isSameAs(client);
              assertThat(context.getBean(DynamicRestMapper.class)).isSameAs(client.mapper());
              assertThat(client.mapper().resolve("po").gvr().resource()).isEqualTo("pods");
            });
  }

  @Test
  void theMapperHasItsPropertiesMetersAndHealthCheck() {
    both.withPropertyValues("restmapper.watch-crds=true")
        .run(
            context -> {
              DynamicRestMapper mapper =
                  context.getBean("kubernetesClient", MappedKubernetesClient.class).mapper();
              await().until(() -> mapper.status().watchState() == WatchState.ACTIVE);
              assertThat(context.getBeansOfType(MeterBinder.class)).hasSize(1);
              HealthIndicator check = context.getBean(HealthIndicator.class);
              await().until(() -> check.health().getStatus().getCode().equals("UP"));
            });
  }

  @Test
  void closesOneClientAndTheMapperWithIt() {
    List<String> closed = new ArrayList<>();
    DestructionAwareBeanPostProcessor observer =
        (bean, name) -> {
          if (bean instanceof KubernetesClient) {
            closed.add(name);
          }
        };
    List<MappedKubernetesClient> provided = new ArrayList<>();
    both.withInitializer(context -> context.getBeanFactory().addBeanPostProcessor(observer))
        .run(context -> provided.add(context.getBean(MappedKubernetesClient.class)));
    assertThat(closed).containsExactly("kubernetesClient");
    assertThat(provided.get(0).getHttpClient().isClosed()).isTrue();
    assertThatThrownBy(provided.get(0).mapper()::refresh).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void leavesAnOpenShiftClientAsItIs() {
    both.withPropertyValues("javaoperatorsdk.client.openshift=true")
        .withBean(TakesTheWrappedClient.class)
        .run(
            context -> {
              assertThat(context.getBean(KubernetesClient.class))
                  .isInstanceOf(OpenShiftClient.class)
                  .isSameAs(operatorsClient(context));
              assertThat(context.getBean(TakesTheWrappedClient.class).client()).isEmpty();
              assertThat(context.getBeansOfType(MeterBinder.class)).isEmpty();
              assertThat(context.getBeansOfType(HealthIndicator.class)).isEmpty();
              assertThat(server.getRequestCount()).isZero();
              assertThat(context.getBean(DynamicRestMapper.class).resolve("po")).isNotNull();
            });
  }

  @Test
  void leavesTheApplicationsOwnClientAsItIsEvenUnderTheSdksName() {
    KubernetesClient own = server.createClient();
    both.withBean("kubernetesClient", KubernetesClient.class, () -> own)
        .run(
            context -> {
              assertThat(operatorsClient(context)).isSameAs(own);
              assertThat(context).doesNotHaveBean(MappedKubernetesClient.class);
            });
  }

  @Test
  void changesNoBeanWhenTurnedOff() {
    sdkAlone.run(
        without ->
            both.withPropertyValues("restmapper.enabled=false")
                .run(
                    with -> {
                      assertThat(with.getBeanDefinitionNames())
                          .containsExactlyInAnyOrder(without.getBeanDefinitionNames());
                      assertThat(operatorsClient(with)).hasSameClassAs(operatorsClient(without));
                    }));
  }
}
