package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.WatchState;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** The annotation and the extension, in JUnit itself. */
@Tag("fabric8")
class DiscoveryMockTest {
  private static final String MEANT_TO_FAIL = "It is meant to fail, and is run by failuresOf";
  private static final GroupKind GIZMO = new GroupKind("example.com", "Gizmo");

  private static boolean collectsGarbage(KubernetesClient client) {
    var stray =
        client.resource(
            new ConfigMapBuilder()
                .withNewMetadata()
                .withName("stray")
                .addToOwnerReferences(new OwnerReference("v1", false, false, "Pod", "gone", "gone"))
                .endMetadata()
                .build());
    stray.create();
    return stray.get() == null;
  }

  @Nested
  @DiscoveryMock(
      crds = {"/mock/gizmo-crd.yaml", "two-crds.yaml"},
      garbageCollection = true)
  class WithOptions {
    @Test
    void theCrdsAreThereWithNoRequest(DiscoveryMockServer server, MappedKubernetesClient client) {
      assertThat(server.getRequestCount()).isZero();
      assertThat(client.getApiResources("example.com/v1").getResources())
          .extracting("name")
          .contains("gizmos", "bolts", "nuts");
      assertThat(collectsGarbage(client)).isTrue();
      assertThat(client.mapper().status().watchState()).isEqualTo(WatchState.OFF);
    }

    @Test
    @DiscoveryMock(watchCrds = true)
    void theNearestAnnotationCountsWhole(DiscoveryMockServer server, DynamicRestMapper mapper) {
      assertThat(mapper.find(GIZMO)).isEmpty();
      Waits.until(() -> mapper.status().watchState() == WatchState.ACTIVE);
      try (KubernetesClient other = server.createClient()) {
        assertThat(collectsGarbage(other)).isFalse();
        other.resource(Api.gizmoCrd()).create();
        Waits.until(() -> mapper.current().orElseThrow().find(GIZMO).isPresent());
      }
    }

    @Nested
    class Inside {
      @Test
      void hasTheEnclosingOptions(DynamicRestMapper mapper) {
        assertThat(mapper.find(GIZMO)).isPresent();
      }
    }
  }

  @DiscoveryMock(crds = "/mock/gizmo-crd.yaml")
  abstract static class Base {
    static DiscoveryMockServer server;
  }

  @Nested
  class WithStaticFields extends Base {
    static MappedKubernetesClient client;

    @RepeatedTest(2)
    void eachTestFindsItsOwnFreshValues(DiscoveryMockServer own, KubernetesClient ownClient) {
      assertThat(server).isSameAs(own);
      assertThat(client).isSameAs(ownClient);
      assertThat(server.getRequestCount()).isZero();
      assertThat(client.mapper().find(GIZMO)).isPresent();
    }
  }

  private static List<String> failuresOf(Class<?> tests, Map<String, String> configuration) {
    var listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(tests))
                .configurationParameters(configuration)
                .configurationParameter("junit.jupiter.conditions.deactivate", "*DisabledCondition")
                .build(),
            listener);
    return listener.getSummary().getFailures().stream()
        .map(failure -> failure.getException().getMessage())
        .toList();
  }

  @Disabled(MEANT_TO_FAIL)
  @DiscoveryMock
  static class TooEarly {
    static KubernetesClient client;

    @BeforeAll
    static void use() {
      client.pods().list();
    }

    @Test
    void neverRuns() {}
  }

  @Test
  void aFieldThatIsUsedBeforeAnyTestIsExplained() {
    assertThat(failuresOf(TooEarly.class, Map.of()))
        .singleElement()
        .asString()
        .contains("lives for one test", "[client]", "@BeforeEach");
  }

  @Disabled(MEANT_TO_FAIL)
  @DiscoveryMock
  static class InParallel {
    static final CountDownLatch oneEnded = new CountDownLatch(1);
    static KubernetesClient client;

    @RepeatedTest(2)
    void waitsForTheOther() throws InterruptedException {
      assertThat(oneEnded.await(1, TimeUnit.MINUTES)).isTrue();
    }

    @RegisterExtension static final AfterEachCallback END = context -> oneEnded.countDown();
  }

  @Test
  void parallelTestsCannotShareAStaticField() {
    String prefix = "junit.jupiter.execution.parallel.";
    var parallel =
        Map.of(
            prefix + "enabled", "true",
            prefix + "mode.default", "concurrent",
            prefix + "config.strategy", "fixed",
            prefix + "config.fixed.parallelism", "3");
    assertThat(failuresOf(InParallel.class, parallel))
        .singleElement()
        .asString()
        .contains("cannot share the static field client");
  }

  @Disabled(MEANT_TO_FAIL)
  static class WithBadFiles {
    @Test
    @DiscoveryMock(crds = "gizmo-crd.yaml")
    void misplaced() {}

    @Test
    @DiscoveryMock(crds = "not-a-crd.yaml")
    void anotherKind() {}

    @Test
    @DiscoveryMock(crds = "no-crd.yaml")
    void empty() {}

    @Test
    @DiscoveryMock(crds = {"two-crds.yaml", "two-crds.yaml"})
    void refused() {}
  }

  @Test
  void aFileThatCannotBeInstalledIsNamedWithTheCause() {
    assertThat(failuresOf(WithBadFiles.class, Map.of()))
        .map(message -> message.replace("@DiscoveryMock cannot install ", ""))
        .containsExactlyInAnyOrder(
            "gizmo-crd.yaml: it is not on the class path in the test's package; begin with a slash to look at the root",
            "not-a-crd.yaml: it holds a ConfigMap of v1, and not only CRDs of apiextensions.k8s.io/v1",
            "no-crd.yaml: it holds no CRD",
            "two-crds.yaml: customresourcedefinitions.apiextensions.k8s.io \"bolts.example.com\" already exists");
  }
}
