package dev.restmapper.testing;

import static dev.restmapper.testing.Api.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.mapping.GroupKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.VersionInfo;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a test can make the mock do. */
@Tag("fabric8")
@DiscoveryMock(crds = "/mock/gizmo-crd.yaml")
class MockControlsTest {
  private static final GroupKind GIZMO = new GroupKind("example.com", "Gizmo");

  private DiscoveryMockServer server;
  private MappedKubernetesClient client;
  private Api api;

  /** The least that a real server takes of each kind of workload. */
  static JsonObject workload(String kind) {
    JsonObject object =
        yaml("metadata: {name: w}\n" + Contract.DEPLOYMENT)
            .withAt(List.of("spec", "replicas"), null);
    return kind.equals("Job")
        ? object
            .withAll(JsonObject.ofKind("batch/v1", kind))
            .withAt(List.of("spec", "selector"), null)
            .withAt(List.of("spec", "template", "spec", "restartPolicy"), "Never")
        : object.withAll(JsonObject.ofKind("apps/v1", kind));
  }

  @BeforeEach
  void connect() {
    api = new Api(MockContractTest.client(server), "test");
  }

  @AfterEach
  void disconnect() {
    api.client.close();
  }

  @Test
  void aPlannedFailureHitsOnlyItsVerbAndKindAndWritesNothing() {
    server.failNext(2, "create", GIZMO, 409);
    server.failNext(1, "*", GIZMO, 503);
    api.create("configmaps", "metadata: {name: a}").ok();
    assertThat(api.create("gizmos", "metadata: {name: a}").expect(409).text("reason"))
        .isEqualTo("AlreadyExists");
    api.get("/apis/example.com/v2/gizmos").expect(503);
    api.create("gizmos", "metadata: {name: a}").expect(409);
    assertThat(api.get("gizmos").names()).isEmpty();
    api.create("gizmos", "metadata: {name: a}").ok();

    server.failNext(1, "patch", GIZMO, 409);
    assertThatThrownBy(
            () ->
                client
                    .genericKubernetesResources("example.com/v1", "Gizmo")
                    .withName("a")
                    .subresource("status")
                    .patch("{}"))
        .isInstanceOfSatisfying(
            KubernetesClientException.class,
            e -> assertThat(e.getStatus().getReason()).isEqualTo("Conflict"));
    server.failNext(1, "watch", GIZMO, 403);
    api.get("gizmos").ok();
    api.get("gizmos?watch=true").expect(403);
  }

  @Test
  void eachOfFabric8sRetriesUsesUpOneFailure() {
    server.failNext(2, "list", new GroupKind("", "Pod"), 500);
    int before = server.getRequestCount();
    assertThat(client.pods().list().getItems()).isEmpty();
    assertThat(server.getRequestCount()).isEqualTo(before + 3);
  }

  @Test
  void aPlanThatCannotWorkIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> server.failNext(0, "get", GIZMO, 500))
        .withMessageContaining("times");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> server.failNext(1, "POST", GIZMO, 500))
        .withMessageContaining("create");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> server.failNext(1, "get", GIZMO, 200))
        .withMessageContaining("400");
    for (String group : List.of("", "apps/v1", "app", "example.com/v1")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> server.failNext(1, "get", new GroupKind(group, "Deployment"), 500))
          .withMessageContaining("There is no kind Deployment");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Deployment", "StatefulSet", "ReplicaSet"})
  void aWorkloadIsReadyAtEachGenerationOnlyOnRequest(String kind) {
    Resource<HasMetadata> workload = client.resource(Json.write(workload(kind)));
    workload.create();
    assertThat(workload.isReady()).isFalse();
    server.setReadyWorkloads(true);
    assertThat(workload.isReady()).isTrue();

    String version = workload.get().getMetadata().getResourceVersion();
    assertThat(workload.update().getMetadata().getResourceVersion()).isEqualTo(version);

    workload.scale(3);
    JsonObject status =
        yaml(client.getKubernetesSerialization().asJson(workload.get())).object("status");
    assertThat(status).containsEntry("observedGeneration", 2L).containsEntry("readyReplicas", 3L);
  }

  @Test
  @DiscoveryMock(readyWorkloads = true)
  void aStatusThatTheTestWritesStaysUntilTheNextGeneration() {
    api.create("deployments", workload("Deployment")).ok();
    api.patch("deployments/w/status", "merge", "{status: {readyReplicas: 0}}").ok();
    assertThat(api.get("deployments/w").ok().number("status", "readyReplicas")).isZero();
    api.patch("deployments/w", "merge", "{spec: {minReadySeconds: 1}}").ok();
    assertThat(api.get("deployments/w").ok().number("status", "readyReplicas")).isOne();
  }

  @Test
  @DiscoveryMock(readyWorkloads = true)
  void aJobCompletesUnlessItIsSuspendedAndADaemonSetHasOneNode() {
    String jobs = "/apis/batch/v1/namespaces/NS/jobs";
    api.create(jobs, workload("Job").withAt(List.of("spec", "suspend"), true)).ok();
    assertThat(api.get(jobs + "/w").ok().object("status")).isEmpty();
    api.patch(jobs + "/w", "merge", "{spec: {suspend: false, completions: 2}}").ok();
    JsonObject status = api.get(jobs + "/w").ok().object("status");
    assertThat(status.number("succeeded")).isEqualTo(2);
    assertThat(status.objects("conditions")).extracting(c -> c.text("type")).contains("Complete");

    String daemonSets = "/apis/apps/v1/namespaces/NS/daemonsets";
    api.create(daemonSets, workload("DaemonSet")).ok();
    assertThat(api.get(daemonSets + "/w").ok().object("status"))
        .containsAllEntriesOf(
            Map.of("observedGeneration", 1L, "desiredNumberScheduled", 1L, "numberReady", 1L));
  }

  @Test
  void theVersionCanBeOverridden() {
    server
        .expect()
        .get()
        .withPath("/version")
        .andReturn(200, Map.of("major", "1", "minor", "20"))
        .once();
    assertThat(client.getKubernetesVersion().getMinor()).isEqualTo("20");
    assertThat(client.getKubernetesVersion().getMinor()).isEqualTo("34");
    server.setVersionInfo(new VersionInfo.Builder().withMajor("1").withMinor("21").build());
    assertThat(client.getKubernetesVersion().getMinor()).isEqualTo("21");
  }

  @Test
  void aResetRestoresTheDefaultsAndTheMapperForgetsWhatWent() {
    assertThat(client.mapper().find(GIZMO)).isPresent();
    server.setReadyWorkloads(true);
    server.failNext(1, "*", new GroupKind("apps", "Deployment"), 500);
    server.reset();
    assertThat(client.mapper().find(GIZMO)).isEmpty();
    assertThat(api.get("/api/v1/namespaces").names()).containsExactly("default");
    api.create("deployments", workload("Deployment")).ok();
    assertThat(api.get("deployments/w").ok().object("status")).isEmpty();
  }

  @Test
  void anOperatorThatHasYetToSeeAResetCannotUndoIt() {
    String uid = api.create("secrets", "metadata: {name: owner}").ok().meta("uid");
    String finalizer = "metadata: {finalizers: [x.io/a]}";
    api.apply("secrets/held?fieldManager=a", finalizer).ok();
    server.reset();
    String child =
        "metadata: {name: c, ownerReferences: [{apiVersion: v1, kind: Secret, name: owner, uid: %s}]}";
    api.create("configmaps", child.formatted(uid)).expect(409);
    api.apply("secrets/owner?fieldManager=a", finalizer).expect(409);

    api.create("configmaps", child.formatted("other")).expect(201);
    api.apply("secrets/held?fieldManager=a", finalizer).expect(201);
    api.apply("secrets/owner?fieldManager=a", finalizer + "\ntype: Opaque").expect(201);
  }

  @Test
  void unknownFieldsWithAnyNameAndInAnyNumberStillFitInTheHeaders() {
    JsonObject spec = JsonObject.EMPTY.with("\r\nSet-Cookie: ü", 1);
    for (int i : IntStream.range(0, 100).toArray()) {
      spec = spec.with("\"".repeat(500) + i, 1);
    }
    Api.Reply reply = api.create("gizmos", yaml("metadata: {name: g}").with("spec", spec));
    assertThat(reply.ok().object("spec")).isEmpty();
    assertThat(reply.warnings()).hasSize(16).allMatch(warning -> warning.matches("[ -~]+"));
  }
}
