package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the mock does with objects where a real server has no counterpart, or cannot be made to. */
@Tag("fabric8")
@DiscoveryMock(crds = "/mock/gizmo-crd.yaml")
class MockObjectsTest {
  private static final String JSON = "application/json";

  private DiscoveryMockServer server;
  private Api api;

  @BeforeEach
  void connect() {
    api = new Api(MockContractTest.client(server), "one");
  }

  @AfterEach
  void disconnect() {
    api.client.close();
  }

  @Test
  void withNoGarbageCollectionADeleteTakesNothingWithIt() {
    String uid = api.create("gizmos", "metadata: {name: owner}").ok().meta("uid");
    String reference = "{apiVersion: example.com/v1, kind: Gizmo, name: owner, uid: " + uid + "}";
    api.create("gizmos", "metadata: {name: child, ownerReferences: [" + reference + "]}").ok();
    api.create("gizmos", "metadata: {name: other}").ok();
    api.delete("gizmos/owner", "propagationPolicy: Foreground").ok();
    api.delete("/api/v1/namespaces/NS").ok();
    api.get("/api/v1/namespaces/NS").expect(404);
    assertThat(api.get("gizmos").names()).containsExactly("child", "other");

    server.setGarbageCollection(true);
    assertThat(api.get("gizmos").names()).containsExactly("other");
  }

  @Test
  void aWatchOrAPageThatIsTooFarBehindHasExpired() {
    api.create("configmaps", "metadata: {name: a}").ok();
    api.create("configmaps", "metadata: {name: b}").ok();
    JsonObject page = api.get("configmaps?limit=1").ok();
    String next = "configmaps?continue=" + page.meta("continue");
    IntStream.range(0, 1_000)
        .forEach(i -> api.patch("configmaps/a", "merge", "{data: {n: n" + i + "}}").ok());
    api.delete("configmaps/b").ok();
    assertThat(api.get(next).names()).containsExactly("b");
    api.create("configmaps", "metadata: {name: c}").ok();
    IntStream.range(0, 100).forEach(i -> api.get("configmaps?limit=1").ok());
    api.get(next).expect(410);
    try (var events =
        api.watch("configmaps?resourceVersion=" + page.meta("resourceVersion"), JSON)) {
      assertThat(events.expect("ERROR").number("code")).isEqualTo(410);
      events.expect("END");
    }
    api.get("configmaps?resourceVersion=1000000").expect(504);
  }

  @Test
  void aWatchCanBeginWithAListAndEndsWithABookmark() {
    api.create("gizmos", "metadata: {name: a}").ok();
    try (var events =
        api.watch(
            "gizmos?sendInitialEvents=true&allowWatchBookmarks=true&timeoutSeconds=1", JSON)) {
      assertThat(events.expect("ADDED a", "BOOKMARK").object("metadata", "annotations"))
          .containsEntry("k8s.io/initial-events-end", "true");
      assertThat(events.expect("BOOKMARK").meta("resourceVersion"))
          .isEqualTo(api.get("gizmos").ok().meta("resourceVersion"));
      events.expect("END");
    }
  }

  @Test
  void anInformerThatCannotUseWebSocketsFollowsToo() {
    try (KubernetesClient plain =
            server.createClient(b -> b.editOrNewConfig().withOnlyHttpWatches(true).endConfig());
        var informer = plain.configMaps().inNamespace("one").inform()) {
      api.create("configmaps", "metadata: {name: a}").ok();
      Waits.until(() -> informer.getStore().list().size() == 1);
      api.delete("configmaps/a").ok();
      Waits.until(() -> informer.getStore().list().isEmpty());
    }
  }

  @Test
  void aResetDeletesEverythingAndWatchesSeeIt() {
    api.create("configmaps", "metadata: {name: a, finalizers: [x.io/hold]}").ok();
    api.create("gizmos", "metadata: {name: g}").ok();
    try (var configMaps = api.watch("configmaps", JSON);
        var gizmos = api.watch("gizmos", JSON)) {
      configMaps.expect("ADDED a");
      gizmos.expect("ADDED g");
      server.reset();
      api.create("configmaps", "metadata: {name: b}").ok();
      configMaps.expect("DELETED a", "ADDED b");
      gizmos.expect("DELETED g", "END");
    }
    api.get("gizmos").expect(404);
  }

  /** Sending an event waits for the server's thread, which a request may need the store for. */
  @Test
  @Timeout(25)
  void aResetWhileRequestsComeInNeitherHangsNorLosesEvents() {
    List<String> names = IntStream.range(100, 300).mapToObj(i -> "c" + i).toList();
    names.forEach(name -> api.create("configmaps", "metadata: {name: " + name + "}").ok());
    try (var events = api.watch("configmaps", JSON)) {
      names.forEach(name -> events.expect("ADDED " + name));
      CompletableFuture<Void> reset = CompletableFuture.runAsync(server::reset);
      while (!reset.isDone()) {
        api.get("secrets").ok();
      }
      reset.join();
      names.forEach(name -> events.expect("DELETED " + name));
    }
  }

  @Test
  void aCrdWithValuesOfTheWrongTypeIsRefusedAndBreaksNothing() {
    JsonObject crd = api.thingCrd(Api.yaml("type: object"));
    JsonObject numbered = crd.objects("spec", "versions").get(0).with("name", 1);
    api.create(Api.CRDS, crd.withAt(List.of("spec", "versions"), List.of(numbered))).expect(422);
    api.create(Api.CRDS, crd.withAt(List.of("spec", "versions"), "v1")).expect(400);
    api.create(Api.CRDS, crd.with("spec", null)).expect(422);
    api.get("gizmos").ok();
  }

  @Test
  void aDeleteThatIsRefusedHalfWayIsStillCollected() {
    server.setGarbageCollection(true);
    String uid = api.create("secrets", "metadata: {name: a}").ok().meta("uid");
    api.create("secrets", "metadata: {name: b}").ok();
    api.create(
            "gizmos",
            "metadata: {name: g, ownerReferences: [{apiVersion: v1, kind: Secret, name: a, uid: "
                + uid
                + "}]}")
        .ok();
    api.delete("secrets", "preconditions: {uid: " + uid + "}").expect(409);
    api.get("gizmos/g").expect(404);
  }

  @Test
  void aRequestThatTheMockCannotServeIsAnswered() {
    server
        .expect()
        .withPath("/broken")
        .andReply(
            200,
            request -> {
              throw new AssertionError("from the test");
            })
        .always();
    assertThat(api.get("/broken").expect(500).text("message")).contains("from the test");
    assertThat(api.get("pods/a/log").expect(405).text("message")).contains("pods/log", "expect()");
    api.send("POST", "configmaps", JSON, "").expect(400);
    api.send("POST", "configmaps", JSON, "{\"a\":" + "[".repeat(100_000)).expect(400);
    api.send("OPTIONS", "configmaps", JSON, "").expect(405);
  }

  @Test
  void anObjectThatNobodyAppliesComesBackAsItWasSent() {
    Service sent =
        new ServiceBuilder()
            .withNewMetadata()
            .withName("s")
            .endMetadata()
            .withNewSpec()
            .addNewPort()
            .withPort(80)
            .endPort()
            .endSpec()
            .build();
    assertThat(api.client.resource(sent).create().getSpec()).isEqualTo(sent.getSpec());
  }

  @Test
  void aRequestsBodyCanStillBeRead() throws InterruptedException {
    api.create("configmaps", "metadata: {name: kept}").ok();
    assertThat(server.getLastRequest().getUtf8Body()).contains("kept");
  }

  @Test
  void aDeclaredKindHasAStatusAndCanBeApplied() {
    var crd = Crds.widgets("example.com");
    crd.getSpec().getVersions().get(0).setSubresources(null);
    server.expectCustomResource(CustomResourceDefinitionContext.fromCrd(crd));
    String widget = "/apis/example.com/v1/namespaces/NS/widgets/w";
    api.send(
            "PATCH",
            widget + "?fieldManager=a",
            "application/apply-patch+yaml",
            "{\"apiVersion\": \"example.com/v1\", \"kind\": \"Widget\"}")
        .expect(201);
    assertThat(
            api.patch(widget + "/status", "merge", "{status: {up: true}}")
                .ok()
                .isTrue("status", "up"))
        .isTrue();
  }
}
