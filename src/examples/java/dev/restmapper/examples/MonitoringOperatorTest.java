package dev.restmapper.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Logs;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMock;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.Operator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The operator's unit test. {@link ExamplesIT} runs its first two methods on a real server. */
@DiscoveryMock(crds = MonitoringOperatorTest.CRD_FILE, garbageCollection = true)
class MonitoringOperatorTest {
  static final String CRD_FILE = "/monitored-service-crd.yaml";

  private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

  private final Map<String, String> dashboards = new ConcurrentHashMap<>();

  static CustomResourceDefinition monitorCrd(String plural) {
    return Crds.of("monitoring.example.com", MonitoringOperator.KIND, plural, true, "v1");
  }

  static Resource<MonitoredService> createService(KubernetesClient client) {
    MonitoredService service = MonitoredService.named(client.getNamespace(), "web");
    service.setSpec(new MonitoredService.Spec("30s", "shop"));
    return client.resource(client.resource(service).create());
  }

  static Resource<GenericKubernetesResource> monitor(KubernetesClient client, String plural) {
    return client
        .genericKubernetesResources(CustomResourceDefinitionContext.fromCrd(monitorCrd(plural)))
        .withName("web");
  }

  private static Callable<Boolean> hasStatus(
      Resource<MonitoredService> service, boolean monitored, long generation) {
    return () ->
        new MonitoredService.Status(monitored, generation).equals(service.get().getStatus());
  }

  @Test
  void undoesDriftWithNoLoopAndCleansUp(MappedKubernetesClient client) {
    runWith(OperatorAccount.shippedRights(client), client);
  }

  static Stream<Arguments> shippedVerbs() {
    try (KubernetesClient parser = Clients.of(Clients.config("http://127.0.0.1:1"))) {
      return ((Role) OperatorAccount.shippedRights(parser).get(1))
          .getRules().stream()
              .flatMap(
                  rule ->
                      rule.getVerbs().stream()
                          .map(verb -> Arguments.of(verb, rule.getResources().get(0))));
    }
  }

  @ParameterizedTest
  @MethodSource("shippedVerbs")
  void failsWithoutAnyOneOfItsRights(String verb, String resource, MappedKubernetesClient client) {
    List<HasMetadata> rights = OperatorAccount.shippedRights(client);
    List<PolicyRule> rules = ((Role) rights.get(1)).getRules();
    rules.stream()
        .filter(rule -> rule.getResources().contains(resource))
        .forEach(rule -> rule.getVerbs().remove(verb));
    rules.removeIf(rule -> rule.getVerbs().isEmpty());
    assertThatThrownBy(() -> runWith(rights, client))
        .hasStackTraceContaining("orbidden")
        .hasStackTraceContaining(resource.replaceFirst("/.*", ""));
  }

  private void runWith(List<HasMetadata> rights, MappedKubernetesClient client) {
    client.resource(monitorCrd("servicemonitors")).serverSideApply();
    OperatorAccount account = new OperatorAccount(client, rights);
    try (account.client) {
      // The SDK would otherwise end the JVM if it may list a kind and not watch it.
      Operator operator =
          MonitoringOperator.start(
              account.client,
              dashboards,
              options -> options.withInformerStoppedHandler((informer, error) -> {}));
      try {
        exercise(account, client);
      } finally {
        operator.stop();
      }
    }
  }

  private void exercise(OperatorAccount account, KubernetesClient client) {
    List<String> requests = account.requests;
    Resource<MonitoredService> service = createService(client);
    Resource<GenericKubernetesResource> monitor = monitor(client, "servicemonitors");
    account.await(hasStatus(service, true, 1));
    assertThat(service.get().getFinalizers())
        .containsExactly("monitoredservices.example.com/finalizer");

    // Somebody changes one of the operator's fields, and adds one of their own.
    monitor.patch(MERGE, "{\"spec\": {\"interval\": \"1h\", \"team\": \"a\"}}");
    Map<String, String> repaired = Map.of("service", "web", "interval", "30s", "team", "a");
    account.await(() -> repaired.equals(monitor.get().get("spec")));

    // The next reconcile finds that the monitor matches, and then all is quiet.
    service.patch(MERGE, "{\"spec\": {\"dashboard\": \"front\"}}");
    account.await(hasStatus(service, true, 2));
    assertThat(dashboards).isEqualTo(Map.of("web", "front"));
    Waits.holds(
        Duration.ofSeconds(1),
        () -> {
          assertThat(requests).filteredOn(r -> r.matches("PATCH .*/servicemonitors/.*")).hasSize(2);
          assertThat(requests).filteredOn(r -> r.matches("PATCH .*/status.*")).hasSizeBetween(3, 4);
        });

    service.delete();
    account.await(() -> service.get() == null && monitor.get() == null);
    assertThat(dashboards).isEmpty();
  }

  @Test
  void makesTheMonitorOnceItsKindIsInstalledAndAgainAfterAReinstall(MappedKubernetesClient client) {
    Resource<MonitoredService> service = createService(client);
    Operator operator = MonitoringOperator.start(client, dashboards);
    try {
      for (String plural : List.of("servicemonitors", "monitors")) {
        Waits.until(hasStatus(service, false, 1));
        // A removal is left out: the monitor goes before its kind, so the SDK may try to remake it.
        try (Logs logs = new Logs()) {
          client.resource(monitorCrd(plural)).create();
          Waits.until(hasStatus(service, true, 1));
          Waits.until(() -> monitor(client, plural).get() != null);
          assertThat(logs.warnings()).noneMatch(warning -> warning.contains("error"));
        }
        client.resource(monitorCrd(plural)).delete();
      }
    } finally {
      operator.stop();
    }
  }
}
