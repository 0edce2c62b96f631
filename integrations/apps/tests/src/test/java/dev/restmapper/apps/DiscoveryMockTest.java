package dev.restmapper.apps;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.Crds;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the applications' own tests as a developer would, in a JVM whose {@code KUBERNETES_MASTER}
 * names the developer's cluster. A server on loopback stands for that.
 */
class DiscoveryMockTest {
  private static final String MOCKED = "MockedCase";
  private static final String SECOND = "SecondMockedCase";

  @AutoClose private final DiscoveryMockServer cluster = DiscoveryMockServer.started();
  private final List<String> properties = new ArrayList<>();
  @TempDir private Path directory;
  private Path apps;

  /**
   * Below the library's own project, Quarkus would load the library from its build directory, and
   * not from the jar that users have.
   */
  @BeforeEach
  void copyTheApplications() throws IOException {
    Path integrations = Path.of("../..").toRealPath();
    Path copy = directory.resolve("integrations");
    try (Stream<Path> files = Files.walk(integrations)) {
      for (Path file : files.filter(f -> !f.toString().matches(".*\\.(jar|dat)")).toList()) {
        Files.copy(file, copy.resolve(integrations.relativize(file)));
      }
    }
    apps = copy.resolve("apps");
  }

  @ParameterizedTest
  @ValueSource(strings = {"quarkus", "spring/boot3", "spring/boot4"})
  void theClusterGetsNoRequest(String module) throws Exception {
    assertPassed(run(module, MOCKED, SECOND));
    assertThat(cluster.getRequestCount()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"spring/boot3-cloud", "spring/boot4-cloud"})
  void norDoesItIfSpringCloudImportsConfigurationFromIt(String module) throws Exception {
    Path file =
        Files.write(
            directory.resolve("application.properties"),
            List.of(
                "spring.main.cloud-platform=kubernetes",
                "spring.config.import=kubernetes:",
                "spring.cloud.kubernetes.client.master-url=" + cluster.url("/")));
    properties.add("spring.config.additional-location=" + file);
    assertPassed(run(module, MOCKED));
    assertThat(cluster.getRequestCount()).isZero();
  }

  /** It also shows that the cluster would get the requests. */
  @ParameterizedTest
  @ValueSource(strings = {"quarkus", "spring/boot4"})
  void aTestWithNoMockKeepsItsOwnApplicationOnTheCluster(String module) throws Exception {
    try (KubernetesClient client = cluster.createClient()) {
      client.resource(Crds.of("apps.example.com", "Gadget", "things", true, "v1")).create();
      assertPassed(run(module, MOCKED, "PlainCase", SECOND));
      assertThat(client.configMaps().inNamespace("developer").list().getItems())
          .extracting("metadata.name")
          .containsExactly("started");
    }
  }

  @Test
  void whatQuarkusCannotLeadToTheMockFailsBeforeItStarts() throws Exception {
    properties.add("quarkus.kubernetes-client.api-server-url=" + cluster.url("/"));
    assertThat(run("quarkus", "ExtensionOnlyCase", SECOND))
        .contains(
            "Put @DiscoveryMock on the class ExtensionOnlyCase",
            "would talk to the cluster in quarkus.kubernetes-client.api-server-url",
            " 0 tests successful");
    assertThat(cluster.getRequestCount()).isZero();
  }

  /** Such a class fails all tests of its module, so only this test's copy has it. */
  @Test
  void soDoesAnAnnotationThatIsOnlyOnAMethod() throws Exception {
    Path source =
        Files.writeString(
            directory.resolve("OnAMethodCase.java"),
            """
            package dev.restmapper.apps.quarkus;

            @io.quarkus.test.junit.QuarkusTest
            class OnAMethodCase {
              @org.junit.jupiter.api.Test
              @dev.restmapper.testing.DiscoveryMock
              void neverRuns() {}
            }
            """);
    Path classes = apps.resolve("quarkus/target/test-classes");
    String[] arguments = {
      "-proc:none", "-cp", classPath("quarkus"), "-d", classes.toString(), source.toString()
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    assertThat(run("quarkus", "OnAMethodCase"))
        .contains("Put @DiscoveryMock on the class dev.restmapper.apps.quarkus.OnAMethodCase");
    assertThat(cluster.getRequestCount()).isZero();
  }

  private String classPath(String module) throws IOException {
    Path target = apps.resolve(module).resolve("target");
    return String.join(
        File.pathSeparator,
        target.resolve("test-classes").toString(),
        target.resolve("classes").toString(),
        Files.readString(target.resolve("classpath.txt")));
  }

  private static void assertPassed(String output) {
    assertThat(output)
        .containsPattern("[1-9]\\d* tests successful")
        .contains(" 0 containers failed", " 0 tests failed", " 0 tests aborted");
  }

  /** Runs the classes, and returns what JUnit prints. */
  private String run(String module, String... classes) throws IOException, InterruptedException {
    List<String> command = App.java();
    command.addAll(List.of("-cp", classPath(module), "-Doperator=true"));
    properties.forEach(property -> command.add("-D" + property));
    command.addAll(List.of("org.junit.platform.console.ConsoleLauncher", "execute"));
    for (String name : classes) {
      command.add(
          "--select-class=dev.restmapper.apps." + module.replaceFirst("/.*", "") + "." + name);
    }
    Path log = directory.resolve("log");
    ProcessBuilder builder = new ProcessBuilder(command).directory(apps.resolve(module).toFile());
    builder.environment().put("KUBERNETES_MASTER", cluster.url("/"));
    builder.environment().put("KUBERNETES_NAMESPACE", "developer");
    builder.environment().put("KUBERNETES_AUTH_TRYKUBECONFIG", "false");
    builder.environment().put("KUBERNETES_AUTH_TRYSERVICEACCOUNT", "false");
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(3, MINUTES)).as("It has ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    return Files.readString(log);
  }
}
