package dev.restmapper.apps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.awaitility.Awaitility.await;

import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts the application on quarkus-operator-sdk against the mock server. */
class QuarkusOperatorTest {
  private static final Path JAR = Path.of("../quarkus-operator/target/quarkus-app/quarkus-run.jar");

  private static final CustomResourceDefinition GADGETS =
      Crds.of("apps.example.com", "Gadget", "gadgets", true, "v1");
  private static final CustomResourceDefinition MONITORS =
      Crds.of("monitoring.example.com", "Monitor", "watchers", true, "v1");
  private static final CustomResourceDefinition WIDGETS = Crds.widgets("parts.example.com");

  @AutoClose private final DiscoveryMockServer server = DiscoveryMockServer.started();
  @AutoClose private final KubernetesClient client = server.createClient();
  @TempDir private Path directory;

  @Test
  void startsWithoutItsOptionalKindsAndFollowsThemWhenTheyCome() throws Exception {
    Crds.install(client, GADGETS);
    Crds.put(client, GADGETS, "default", "a");
    List<String> properties = List.of("kubernetes.master=http://127.0.0.1:" + server.getPort());
    try (App app = new App(JAR, directory.resolve("log"), properties)) {
      app.awaitStart();
      awaitStatus(Map.of("widgets", 0, "injectedMapper", true));
      assertThat(app.get("/q/health/ready")).contains("restmapper").doesNotContain("DOWN");

      Crds.install(client, MONITORS);
      Crds.install(client, WIDGETS);
      GenericKubernetesResource widget =
          Crds.object("parts.example.com/v1", "Widget", "default", "a");
      widget.addOwnerReference(objectOf(GADGETS).require());
      client.resource(widget).create();
      awaitStatus(Map.of("widgets", 1, "injectedMapper", true));
      Waits.until(() -> objectOf(MONITORS).get() != null);

      // Only the dependent's own informer can tell the operator of this.
      objectOf(MONITORS).delete();
      Waits.until(() -> objectOf(MONITORS).get() != null);

      awaitTheLastReconcile();
      assertThat(app.stop().lines()).containsOnlyOnce("The client is closed");
      assertThat(app.output().lines())
          .filteredOn(line -> line.contains("WARN") || line.contains("ERROR"))
          .singleElement(STRING)
          .contains("Monitor declares monitors");
    }
  }

  private Resource<GenericKubernetesResource> objectOf(CustomResourceDefinition crd) {
    return client
        .genericKubernetesResources(Crds.mapping(crd).toContext())
        .inNamespace("default")
        .withName("a");
  }

  private void awaitStatus(Map<String, Object> status) {
    Waits.untilPasses(
        () ->
            assertThat(objectOf(GADGETS).require().getAdditionalProperties())
                .containsEntry("status", status));
  }

  /** The SDK closes the client under a reconcile that is running, which then logs an error. */
  private void awaitTheLastReconcile() {
    AtomicInteger before = new AtomicInteger();
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofSeconds(1))
        .until(server::getRequestCount, requests -> before.getAndSet(requests) == requests);
  }
}
