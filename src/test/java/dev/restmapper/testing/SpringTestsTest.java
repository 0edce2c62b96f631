package dev.restmapper.testing;

import static dev.restmapper.testing.DiscoveryMockTest.MEANT_TO_FAIL;
import static dev.restmapper.testing.DiscoveryMockTest.failuresOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import dev.restmapper.support.Clients;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
import org.springframework.util.ClassUtils;

/** Spring without Boot, and with clients of the application's own. The integrations test Boot. */
class SpringTestsTest {
  private static final String RUN_BELOW = "It is run by failuresOf";

  /** Stands for the developer's cluster. */
  private static DiscoveryMockServer cluster;

  private static KubernetesClient made;

  @BeforeAll
  static void start() {
    cluster = DiscoveryMockServer.started();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @BeforeEach
  void forget() {
    cluster.reset();
  }

  private static ConfigBuilder clustersConfig() {
    return Clients.config("http://127.0.0.1:" + cluster.getPort());
  }

  static class Operator {
    Operator(KubernetesClient client) {
      client.pods().list();
    }
  }

  static class WithConfigBean {
    @Bean
    Config config() {
      return clustersConfig().withHttpProxy(cluster.url("/")).build();
    }

    @Bean
    KubernetesClient client(Config config) {
      made = new KubernetesClientBuilder().withConfig(config).build();
      return made;
    }
  }

  static class WithOwnAddress {
    @Bean
    KubernetesClient client() {
      return Clients.of(clustersConfig());
    }
  }

  @Disabled(RUN_BELOW)
  @SpringJUnitConfig({WithConfigBean.class, Operator.class})
  @DiscoveryMock(crds = "two-crds.yaml")
  static class Led {
    @Test
    void atItsStart(DiscoveryMockServer server, @Autowired KubernetesClient client) {
      assertThat(client.getMasterUrl()).hasToString(server.url("/"));
      assertThat(client.supports("example.com/v1", "Bolt")).isTrue();
    }

    @Test
    @DiscoveryMock(crds = {"two-crds.yaml", "/mock/gizmo-crd.yaml"})
    void withOptionsOfItsOwn(@Autowired KubernetesClient client) {
      assertThat(client.supports("example.com/v1", "Gizmo")).isTrue();
    }
  }

  @Test
  void aConfigBeanIsLedToTheMockAndAllIsUndoneAfterTheClass() {
    Map<Object, Object> before = Map.copyOf(System.getProperties());
    assertThat(failuresOf(Led.class, Map.of())).isEmpty();
    assertThat(cluster.getRequestCount()).isZero();
    assertThat(made.getHttpClient().isClosed()).isTrue();
    assertThat(System.getProperties())
        .containsAllEntriesOf(before)
        .doesNotContainKeys("kubeconfig", "kubernetes.master");
  }

  @Disabled(MEANT_TO_FAIL)
  @SpringJUnitConfig({WithOwnAddress.class, Operator.class})
  @DiscoveryMock
  static class Unreachable {
    @Test
    void neverRuns() {}
  }

  static class Factory implements FactoryBean<KubernetesClient> {
    @Override
    public KubernetesClient getObject() {
      return Clients.of(clustersConfig());
    }

    @Override
    public Class<?> getObjectType() {
      return KubernetesClient.class;
    }
  }

  @Disabled(MEANT_TO_FAIL)
  @SpringJUnitConfig({Factory.class, Operator.class})
  @DiscoveryMock
  static class FromAFactory {
    @Test
    void neverRuns() {}
  }

  @ParameterizedTest
  @ValueSource(classes = {Unreachable.class, FromAFactory.class})
  void aClientWithAnAddressOfItsOwnFailsBeforeItIsUsed(Class<?> tests) {
    assertThat(failuresOf(tests, Map.of(), Throwables::getStackTraceAsString))
        .singleElement()
        .asString()
        .contains(" is a client of http://127.0.0.1:" + cluster.getPort());
    assertThat(cluster.getRequestCount()).isZero();
  }

  @Disabled(MEANT_TO_FAIL)
  @SpringJUnitConfig({WithOwnAddress.class, Operator.class})
  static class OnAMethod {
    @Test
    @DiscoveryMock
    void neverRuns() {}
  }

  @Disabled(MEANT_TO_FAIL)
  @SpringJUnitConfig({WithOwnAddress.class, Operator.class})
  static class OnANestedClass {
    @Nested
    @DiscoveryMock
    class Inside {
      @Test
      void neverRuns() {}
    }
  }

  @Disabled(MEANT_TO_FAIL)
  @SpringJUnitConfig({WithOwnAddress.class, Operator.class})
  @ExtendWith(DiscoveryMockExtension.class)
  static class OnlyTheExtension {
    @Test
    void neverRuns() {}
  }

  @ParameterizedTest
  @ValueSource(classes = {OnAMethod.class, OnANestedClass.class, OnlyTheExtension.class})
  void anAnnotationThatIsNotOnTheClassFailsBeforeTheStart(Class<?> tests) {
    assertThat(failuresOf(tests, Map.of()))
        .singleElement()
        .asString()
        .contains("Put @DiscoveryMock on the class " + tests.getSimpleName());
    assertThat(cluster.getRequestCount()).isZero();
  }

  @Test
  void twoApplicationsOrTwoOfTheirTestsCannotRunAtOnce() {
    DiscoveryMock options = Unreachable.class.getAnnotation(DiscoveryMock.class);
    ApplicationMock first = ApplicationMock.start(options, getClass());
    try {
      assertThat(failuresOf(Led.class, Map.of())).singleElement().asString().contains("@Isolated");
      var unused = first.lend();
      assertThatThrownBy(first::lend).hasMessageContaining("cannot run in parallel");
    } finally {
      first.stop();
    }
  }

  @Test
  void otherSpringTestsNeedNeitherJUnitNorTheMockServer() throws Exception {
    URL[] classPath =
        Stream.of(
                SpringTests.class,
                SpringJUnitConfig.class,
                Bean.class,
                Autowired.class,
                ClassUtils.class,
                Throwables.class,
                LogFactory.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (var loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass(SpringTests.class.getName());
      var constructor = type.getDeclaredConstructor();
      Method create = type.getMethod("createContextCustomizer", Class.class, List.class);
      AccessibleObject.setAccessible(new AccessibleObject[] {constructor, create}, true);
      assertThat(create.invoke(constructor.newInstance(), String.class, List.of())).isNull();
    }
  }
}
