package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.WatchState;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** The annotation and the extension, in JUnit itself. */
@Tag("fabric8")
class DiscoveryMockTest {
  static final String MEANT_TO_FAIL = "It is meant to fail, and is run by failuresOf";
  private static final String FOLDER = "src/test/resources/dev/restmapper/testing";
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

  @Group("example.com")
  @Version("v1")
  @Plural("boltage")
  @ShortNames("bo")
  @SuppressWarnings("serial")
  public static final class Bolt extends CustomResource<Map<String, String>, Map<String, String>>
      implements Namespaced {}

  @Test
  @DiscoveryMock(types = Bolt.class)
  void aTypeIsServedFromItsAnnotationsWithAStatusAndNoSchema(MappedKubernetesClient client) {
    RestMapping mapping = client.mapper().resolve("bo");
    assertThat(mapping.gvr().resource()).isEqualTo("boltage");
    assertThat(mapping.isNamespaced()).isTrue();
    Bolt bolt = new Bolt();
    bolt.getMetadata().setName("b");
    bolt.setSpec(Map.of("any", "thing"));
    bolt.setStatus(Map.of("tight", "yes"));
    assertThat(client.resource(bolt).create())
        .extracting(Bolt::getSpec, Bolt::getStatus)
        .containsExactly(bolt.getSpec(), null);
    assertThat(client.resource(bolt).updateStatus().getStatus()).isEqualTo(bolt.getStatus());
  }

  @Test
  @DiscoveryMock(types = Bolt.class, crds = "two-crds.yaml")
  void aCrdTakesPrecedenceOverAType(DynamicRestMapper mapper) {
    assertThat(mapper.mappingsFor(new GroupKind("example.com", "Bolt")))
        .extracting(m -> m.gvr().resource())
        .containsExactly("bolts");
  }

  @Test
  @DiscoveryMock(crds = {"file:src/test/resources/mock/gizmo-crd.yaml", "file:" + FOLDER})
  void crdsComeFromAFileOrFromAmongAFoldersManifests(KubernetesClient client) {
    assertThat(client.getApiResources("example.com/v1").getResources())
        .extracting("name")
        .contains("gizmos", "bolts", "nuts");
    assertThat(client.configMaps().inAnyNamespace().list().getItems()).isEmpty();
  }

  @Test
  @DiscoveryMock(crds = "/mock")
  void aFolderOnTheClassPathWorksToo(DynamicRestMapper mapper) {
    assertThat(mapper.find(GIZMO)).isPresent();
  }

  @Test
  void aFoldersOtherFilesArePassedOverButABrokenManifestIsNamed(@TempDir Path folder)
      throws IOException {
    Files.copy(Path.of(FOLDER, "two-crds.yaml"), folder.resolve("a b.YML"));
    for (String name : List.of("README.md", "kustomization.yaml", "._a b.yml")) {
      Files.writeString(folder.resolve(name), "resources: [a]");
    }
    try (DiscoveryMockServer server = DiscoveryMockServer.started()) {
      CrdFiles.install("file:" + folder, getClass(), server);
      Files.writeString(folder.resolve("broken.json"), "{");
      assertThatThrownBy(() -> CrdFiles.install("file:" + folder, getClass(), server))
          .hasMessageContaining(folder + ": broken.json: ");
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

  static List<String> failuresOf(Class<?> tests, Map<String, String> configuration) {
    return failuresOf(tests, configuration, Throwable::getMessage);
  }

  static List<String> failuresOf(
      Class<?> tests, Map<String, String> configuration, Function<Throwable, String> describe) {
    var listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(tests))
                .configurationParameters(configuration)
                .configurationParameter("junit.jupiter.conditions.deactivate", "*DisabledCondition")
                .build(),
            listener);
    assertThat(listener.getSummary().getTestsFoundCount()).isPositive();
    return listener.getSummary().getFailures().stream()
        .map(failure -> describe.apply(failure.getException()))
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

    @Test
    @DiscoveryMock(crds = "file:/no/such.yaml")
    void notOnDisk() {}

    @Test
    @DiscoveryMock(crds = "classpath:a.yaml")
    void asInSpring() {}

    @Test
    @DiscoveryMock(types = GenericKubernetesResource.class)
    void noAnnotations() {}
  }

  @Test
  void aFileThatCannotBeInstalledIsNamedWithTheCause() {
    assertThat(failuresOf(WithBadFiles.class, Map.of()))
        .map(message -> message.replace("@DiscoveryMock cannot install ", ""))
        .containsExactlyInAnyOrder(
            "gizmo-crd.yaml: it is not on the class path in the test's package; begin with a slash to look at the root",
            "not-a-crd.yaml: it holds a ConfigMap of v1, and not only CRDs of apiextensions.k8s.io/v1",
            "no-crd.yaml: it holds no CRD",
            "classpath:a.yaml: write a slash in place of \"classpath:\"",
            "file:/no/such.yaml: there is no /no/such.yaml",
            "@DiscoveryMock cannot serve io.fabric8.kubernetes.api.model.GenericKubernetesResource: it needs @Group and @Version",
            "two-crds.yaml: customresourcedefinitions.apiextensions.k8s.io \"bolts.example.com\" already exists");
  }
}
