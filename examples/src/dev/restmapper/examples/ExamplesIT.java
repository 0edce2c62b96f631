package dev.restmapper.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExamplesIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  @Test
  void theOperatorStartsBeforeItsCrdWithRightsInOneNamespace() {
    String user = server.newUser();
    server.grant(user, "default", "", "list", "watch");
    server.grant(user, "default", "monitoring.example.com", "list", "watch", "create");
    MonitoringOperatorTest.createService(server.admin(), "default");
    KubernetesClient stock = server.client(user);
    try (var mapper =
        DynamicRestMapper.builder(stock).pollInterval(Duration.ofMillis(500)).build()) {
      Operator operator =
          MonitoringOperator.start(MappedKubernetesClient.wrap(stock, mapper), "default");
      try {
        Waits.until(() -> mapper.status().misses() > 0);
        for (String plural : List.of("servicemonitors", "monitors")) {
          Crds.install(server.admin(), MonitoringOperatorTest.crd(plural));
          MonitoringOperatorTest.awaitMonitor(server.admin(), plural, "default");
          Crds.uninstall(server.admin(), MonitoringOperatorTest.crd(plural));
        }
        assertThat(operator.getRuntimeInfo().isStarted()).isTrue();
      } finally {
        operator.stop();
      }
    }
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
