package dev.restmapper.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Logs;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a caller learns from a real server's replies to the writes of a manifest. */
class ManifestRepliesIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();
  private static final AtomicInteger TESTS = new AtomicInteger();
  private static final String MAP =
      "--- {apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, %s}\n";

  private final String namespace = "test-" + TESTS.incrementAndGet();
  private final String group = Crds.newGroup();
  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private final MappedKubernetesClient client =
      MappedKubernetesClient.wrap(
          Clients.recording(
              server.config("admin").withNamespace(namespace).build(), requests::add));

  @BeforeEach
  void createNamespace() {
    server.createNamespace(namespace);
  }

  @AfterEach
  void close() {
    client.close();
  }

  @Test
  @Tag("fabric8")
  void eachDistinctWarningIsLoggedOnce() {
    server
        .admin()
        .namespaces()
        .withName(namespace)
        .edit(
            old ->
                old.edit()
                    .editMetadata()
                    .addToLabels("pod-security.kubernetes.io/warn", "restricted")
                    .endMetadata()
                    .build());
    String text =
        MAP.formatted("a", "dta: {}")
            + MAP.formatted("b", "dta: {}")
            + "--- {apiVersion: v1, kind: Endpoints, metadata: {name: a}}\n"
            + "--- {apiVersion: v1, kind: PodTemplate, metadata: {name: a}, template: {spec: {containers: [{name: a, image: a}]}}}\n";
    try (Logs logs = new Logs()) {
      client.resourceList(text).create();
      client.resource(MAP.formatted("c", "other: 1")).create();
      Waits.untilPasses(
          () ->
              assertThat(logs.warnings())
                  .satisfiesExactlyInAnyOrder(
                      line -> assertThat(line).endsWith("/configmaps: unknown field \"dta\""),
                      line -> assertThat(line).contains("v1 Endpoints is deprecated"),
                      line ->
                          assertThat(line)
                              .contains("would violate PodSecurity")
                              .endsWith("\"Localhost\")"),
                      line -> assertThat(line).endsWith("unknown field \"other\"")));
    }
  }

  @Test
  @Tag("fabric8")
  void aFailedWriteNamesItsItemAndKeepsWhatCallersLookAt() {
    String text =
        MAP.formatted("a", "")
            + MAP.formatted("b", "data: {'not valid': x}")
            + MAP.formatted("c", "");
    assertThatThrownBy(client.resourceList(text)::serverSideApply)
        .isExactlyInstanceOf(KubernetesClientException.class)
        .hasMessageStartingWith(
            "Cannot write item 2 (v1 ConfigMap b), and stopped with 1 of 3 items written.")
        .hasMessageContaining("a valid config key")
        .extracting("code", "status.reason", "name", "namespace")
        .containsExactly(422, "Invalid", "b", namespace);
    assertThat(client.configMaps().list().getItems()).hasSize(1);
  }

  @Test
  void aFailedDeleteNamesItsItem() {
    String user = server.newUser();
    try (var limited = MappedKubernetesClient.wrap(server.client(user))) {
      assertThatThrownBy(
              limited.resourceList(MAP.formatted("a", "")).inNamespace(namespace)::delete)
          .hasMessageStartingWith(
              "Cannot delete item 1 (v1 ConfigMap a), and stopped with 0 of 1 items done.")
          .hasFieldOrPropertyWithValue("code", 403);
    }
  }

  @Test
  void aWriteToAnotherObjectThatIsBeingDeletedWarns() {
    var manifest = client.resourceList(MAP.formatted("a, finalizers: [example.com/hold]", ""));
    manifest.create();
    manifest.delete();
    try (Logs logs = new Logs()) {
      manifest.serverSideApply();
      assertThat(logs.warnings())
          .containsExactly("Wrote item 1 (v1 ConfigMap a), but the object is being deleted");
    }
  }

  /** Leaves the CRD terminating, and returns the object that holds it. */
  private Resource<GenericKubernetesResource> holdTheCrd() {
    GenericKubernetesResource held = Crds.object(group + "/v1", "Widget", namespace, "old");
    held.addFinalizer("example.com/hold");
    client.resourceList(Crds.widgets(group), held).create();
    server.admin().resource(Crds.widgets(group)).delete();
    Resource<GenericKubernetesResource> old = client.resource(held);
    old.waitUntilCondition(HasMetadata::isMarkedForDeletion, 60, SECONDS);
    requests.clear();
    return old;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTerminatingCrdIsWrittenAgainWhenItHasGone(boolean create) throws Exception {
    var old = holdTheCrd();
    var manifest =
        client.resourceList(Crds.widgets(group), Crds.object(group + "/v1", "Widget", null, "new"));
    var writing =
        CompletableFuture.supplyAsync(create ? manifest::create : manifest::serverSideApply);
    Waits.until(
        () -> requests.stream().anyMatch(request -> request.matches("GET .*/widgets\\." + group)));
    assertThat(writing).isNotDone();
    old.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\": {\"finalizers\": null}}");
    writing.get();
    assertThat(manifest.get())
        .hasSize(2)
        .noneMatch(stored -> stored == null || stored.isMarkedForDeletion());
    assertThat(requests)
        .filteredOn(request -> request.matches("(POST|PATCH) .*definitions.*"))
        .hasSize(2);
  }

  @Test
  void anUpdateOfATerminatingCrdSaysWhyItDidNotLast() {
    holdTheCrd();
    // The item has no finalizer, so the update itself lets the CRD go.
    assertThatThrownBy(client.resourceList(Crds.widgets(group))::update)
        .hasMessageContaining("was being deleted, and has now gone")
        .hasFieldOrPropertyWithValue("code", 404);
  }

  @Test
  @Tag("slow")
  void aCrdThatStaysTerminatingFailsTheWrite() {
    holdTheCrd();
    assertThatThrownBy(client.resourceList(Crds.widgets(group))::serverSideApply)
        .isInstanceOf(KubernetesClientException.class)
        .hasMessageContainingAll(
            "item 1", "is being deleted, and has not gone within 20 s", "finalizers");
    assertThat(requests)
        .filteredOn(request -> request.contains("definitions"))
        .hasSizeBetween(2, 42);
  }
}
