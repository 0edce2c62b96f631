package dev.restmapper.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.Arguments;

class ExamplesIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  @BeforeAll
  static void installTheOperatorsCrd() {
    Crds.install(server.admin(), ownCrd());
  }

  static CustomResourceDefinition ownCrd() {
    return Recordings.JSON.unmarshal(
        ExamplesIT.class.getResourceAsStream(MonitoringOperatorTest.CRD_FILE),
        CustomResourceDefinition.class);
  }

  @Test
  @Tag("slow")
  void theOperatorsUnitTestPassesUnchanged() throws Exception {
    try (KubeApiServer fresh = new KubeApiServer()) {
      fresh.start();
      Crds.install(fresh.admin(), ownCrd());
      Crds.install(fresh.admin(), MonitoringOperatorTest.monitorCrd("servicemonitors"));
      fresh.startGarbageCollection();
      inNewNamespace(fresh, new MonitoringOperatorTest()::undoesDriftWithNoLoopAndCleansUp);
      for (Arguments right : MonitoringOperatorTest.shippedVerbs().toList()) {
        inNewNamespace(
            fresh,
            client ->
                new MonitoringOperatorTest()
                    .failsWithoutAnyOneOfItsRights(
                        (String) right.get()[0], (String) right.get()[1], client));
      }
    }
  }

  private static void inNewNamespace(KubeApiServer on, Consumer<MappedKubernetesClient> test) {
    String namespace = on.newUser();
    on.createNamespace(namespace);
    try (var client =
        MappedKubernetesClient.wrap(Clients.of(on.config("admin").withNamespace(namespace)))) {
      test.accept(client);
    }
  }

  @Test
  void theOperatorStartsBeforeItsCrdWithRightsInOneNamespace() {
    String user = server.newUser();
    server.grant(user, "default", "example.com", "get", "list", "watch", "patch");
    server.grant(user, "default", "monitoring.example.com", "list", "watch", "create", "patch");
    MonitoringOperatorTest.createService(server.admin());
    KubernetesClient stock = server.client(user);
    try (var mapper =
        DynamicRestMapper.builder(stock).pollInterval(Duration.ofMillis(500)).build()) {
      Operator operator =
          MonitoringOperator.start(
              MappedKubernetesClient.wrap(stock, mapper), new ConcurrentHashMap<>());
      try {
        Waits.until(() -> mapper.status().misses() > 0);
        for (String plural : List.of("servicemonitors", "monitors")) {
          Crds.install(server.admin(), MonitoringOperatorTest.monitorCrd(plural));
          Waits.until(() -> MonitoringOperatorTest.monitor(server.admin(), plural).get() != null);
          Crds.uninstall(server.admin(), MonitoringOperatorTest.monitorCrd(plural));
        }
        assertThat(operator.getRuntimeInfo().isStarted()).isTrue();
      } finally {
        operator.stop();
      }
    }
  }

  @Test
  void theDemoAppliesAndPrunesOnARealServer(@TempDir Path folder) throws Exception {
    String config = server.kubeconfig("admin").toString();
    Path extra =
        Files.writeString(
            folder.resolve("extra.yaml"), "apiVersion: v1\nkind: Secret\nmetadata: {name: extra}");
    assertThat(
            DemoTest.run("--kubeconfig", config, "--apply", DemoTest.SHOP, extra.toString())
                .status())
        .isZero();
    var secret = server.admin().secrets().withName("extra");

    assertThat(DemoTest.run("--kubeconfig", config, "--plan", "--apply", DemoTest.SHOP).out())
        .contains("PRUNED");
    assertThat(secret.get()).isNotNull();
    assertThat(DemoTest.run("--kubeconfig", config, "--apply", DemoTest.SHOP).out())
        .contains("PRUNED");
    assertThat(secret.get()).isNull();
  }

  @Test
  void theDemoResolvesNamesOnARealServer() throws Exception {
    DemoTest.Run run =
        DemoTest.run(
            "--kubeconfig",
            server.kubeconfig(server.newUser()).toString(),
            "po",
            "deploy.apps",
            "nodse");
    assertThat(run.out().lines())
        .containsExactly(
            "NAME          SHORTNAMES   APIVERSION   NAMESPACED   KIND",
            "pods          po           v1           true         Pod",
            "deployments   deploy       apps/v1      true         Deployment");
    assertThat(run.err()).contains("Did you mean v1 nodes?");
    assertThat(run.status()).isEqualTo(1);
  }
}
