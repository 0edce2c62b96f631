package dev.restmapper.apps;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.Crds;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Starts each application against a real API server, behind a proxy that can cut it off. */
class ApplicationsTest {
  /**
   * Where a framework shows the health check and the meters.
   *
   * @param mappings a pattern for the meter of that name, with a value that is not zero
   */
  private record Paths(String health, String meters, String mappings) {}

  private static final Paths QUARKUS =
      new Paths("/q/health/ready", "/q/metrics", "restmapper_snapshot_mappings [1-9]");
  private static final Paths SPRING =
      new Paths(
          "/actuator/health/restmapper",
          "/actuator/metrics/restmapper.snapshot.mappings",
          "\"value\":[1-9]");

  @AutoClose private static final KubeApiServer server = new KubeApiServer();

  @AutoClose private final FaultProxy proxy = new FaultProxy(server.port());
  private final String url = "https://127.0.0.1:" + proxy.port() + "/";
  @TempDir private Path directory;

  @BeforeAll
  static void startTheServer() throws Exception {
    server.start();
    var crd = Crds.of("apps.example.com", "Gadget", "things", true, "v1");
    Crds.install(server.admin(), crd);
    server.createNamespace("configured");
    Crds.put(server.admin(), crd, "configured", "ours");
    Crds.put(server.admin(), crd, "default", "theirs");
    server
        .admin()
        .resource(
            new ConfigMapBuilder()
                .withNewMetadata()
                .withNamespace("configured")
                .withName("app")
                .endMetadata()
                .addToData("greeting", "from the cluster")
                .build())
        .create();
  }

  @Test
  void quarkus() throws Exception {
    proxy.refuse(true);
    List<String> properties =
        List.of(
            "quarkus.kubernetes-client.api-server-url=" + url,
            "quarkus.kubernetes-client.namespace=configured",
            "quarkus.kubernetes-client.token=token-of-admin",
            "quarkus.kubernetes-client.trust-certs=true",
            "quarkus.restmapper.poll-interval=200ms");
    Path jar = Path.of("../quarkus/target/quarkus-app/quarkus-run.jar");
    try (App app = new App(jar, directory.resolve("log"), properties)) {
      startsWithNoServer(app, QUARKUS);
      worksAndStops(app, QUARKUS);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"boot3", "boot4"})
  void springBootAlone(String module) throws Exception {
    proxy.refuse(true);
    try (App app =
        spring(
            module,
            "kubernetes.master=" + url,
            "kubernetes.namespace=configured",
            "kubernetes.auth.token=token-of-admin",
            "kubernetes.trust.certificates=true")) {
      startsWithNoServer(app, SPRING);
      worksAndStops(app, SPRING);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"boot3-cloud", "boot4-cloud"})
  void springCloud(String module) throws Exception {
    proxy.refuse(true);
    try (App app = springCloud(module, "spring.config.import=")) {
      startsWithNoServer(app, SPRING);
      worksAndStops(app, SPRING);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "boot3-cloud, spring.config.import=kubernetes:",
    "boot4-cloud, spring.config.import=kubernetes:",
    "boot3-cloud, spring.cloud.bootstrap.enabled=true"
  })
  void springCloudWithConfigurationFromTheCluster(String module, String how) throws Exception {
    try (App app = springCloud(module, how)) {
      app.awaitStart();
      assertThat(app.get("/greeting")).isEqualTo("from the cluster");
      worksAndStops(app, SPRING);
    }
  }

  private App springCloud(String module, String imports) throws IOException {
    return spring(
        module,
        imports,
        "spring.main.cloud-platform=kubernetes",
        // Spring Cloud's own informers fail the start if there is no server.
        "spring.cloud.kubernetes.discovery.enabled=false",
        "spring.cloud.kubernetes.client.master-url=" + url,
        "spring.cloud.kubernetes.client.namespace=configured",
        "spring.cloud.kubernetes.client.oauth-token=token-of-admin",
        "spring.cloud.kubernetes.client.trust-certs=true");
  }

  private App spring(String module, String... properties) throws IOException {
    Stream<String> common =
        Stream.of(
            "spring.application.name=app",
            "server.address=127.0.0.1",
            "management.endpoints.web.exposure.include=health,metrics",
            "management.endpoint.health.show-details=always",
            "restmapper.poll-interval=200ms");
    return new App(
        Path.of("../spring", module, "target/app.jar"),
        directory.resolve("log"),
        Stream.concat(common, Stream.of(properties)).toList());
  }

  private void startsWithNoServer(App app, Paths paths) throws Exception {
    app.awaitStart();
    assertThat(app.get(paths.health())).contains("DOWN", "mappings").doesNotContain("UP");
    proxy.refuse(false);
  }

  private void worksAndStops(App app, Paths paths) throws Exception {
    // Nothing has been looked up, so this is the load at start.
    Waits.untilPasses(() -> assertThat(app.get(paths.health())).contains("UP", "mappings"));
    assertThat(app.get(paths.meters())).containsPattern(paths.mappings());
    assertThat(app.get("/client")).isEqualTo(url + " configured");
    assertThat(app.get("/gadgets")).isEqualTo("[ours]");

    proxy.refuse(true);
    Waits.untilPasses(() -> assertThat(app.get(paths.health())).contains("lastError"));
    assertThat(app.get(paths.health())).contains("UP").doesNotContain("DOWN");
    assertThat(app.get("/plural")).isEqualTo("things");
    proxy.refuse(false);
    Waits.untilPasses(() -> assertThat(app.get(paths.health())).doesNotContain("lastError"));

    assertThat(app.get("/report-close")).isEmpty();
    assertThat(app.stop().lines())
        .containsOnlyOnce("The client is closed")
        // Closing a stock fabric8 8.0.0 client logs this now and then too.
        .filteredOn(line -> !line.contains("Failed to submit a listener notification task"))
        .noneMatch(line -> line.contains("WARN") || line.contains("ERROR"));
  }
}
