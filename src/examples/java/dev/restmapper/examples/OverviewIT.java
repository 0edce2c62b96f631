package dev.restmapper.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OverviewIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final ExecutorService thread = Executors.newSingleThreadExecutor();

  @BeforeAll
  static void fill() {
    for (String namespace : List.of("a", "b")) {
      server.createNamespace(namespace);
      HasMetadata owner = create("ConfigMap", namespace, "root", null);
      create("ConfigMap", namespace, "leaf", create("Secret", namespace, "middle", owner));
    }
  }

  private static HasMetadata create(String kind, String namespace, String name, HasMetadata owner) {
    GenericKubernetesResource object = Crds.object("v1", kind, namespace, name);
    if (owner != null) {
      object.addOwnerReference(owner);
    }
    return server.admin().resource(object).create();
  }

  private void start(String user) throws IOException {
    List<String> args =
        List.of("--kubeconfig", server.kubeconfig(user).toString(), "--overview", "a", "b");
    PrintStream out = new PrintStream(printed, true, UTF_8);
    var unused = thread.submit(() -> Demo.run(args, out, out));
    awaitLine("TIMELINE");
  }

  private void awaitLine(String part) {
    Waits.untilPasses(() -> assertThat(printed.toString(UTF_8)).contains(part));
  }

  @AfterEach
  void interrupt() {
    thread.shutdownNow();
    Waits.until(thread::isTerminated);
  }

  @Test
  void anAdministratorSeesEverythingAndAKindThatComesLater() throws IOException {
    start("admin");
    assertThat(printed.toString(UTF_8).lines())
        .contains("       2  Secret", "Empty kinds are left out. 0 kinds may not be read.")
        .containsSequence("  ConfigMap b/root", "    Secret b/middle", "      ConfigMap b/leaf");
    var crd = Crds.widgets(Crds.newGroup());
    Crds.install(server.admin(), crd);
    Crds.put(server.admin(), crd, "b", "late");
    awaitLine("ADDED Widget b/late");
    assertThat(printed.toString(UTF_8)).doesNotContain("ADDED ConfigMap a/root");
  }

  @Test
  void aUserWithRightsInOneNamespaceSeesThatOne() throws IOException {
    String user = server.newUser();
    server.grant(user, "a", "", "list", "watch");
    start(user);
    create("ConfigMap", "b", "hidden", null);
    server.admin().resource(create("ConfigMap", "a", "brief", null)).delete();
    awaitLine("DELETED ConfigMap a/brief");
    assertThat(printed.toString(UTF_8).lines())
        .contains("       2  ConfigMap in [a]")
        .containsSequence("  ConfigMap a/root", "    Secret a/middle", "      ConfigMap a/leaf")
        .anyMatch(line -> line.matches(".* [1-9]\\d+ kinds may not be read."))
        .noneMatch(line -> line.contains(" b/"));
  }
}
