package dev.restmapper.client;

import static dev.restmapper.support.Recordings.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Recordings;
import dev.restmapper.testing.DiscoveryMockExtension;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.builder.TypedVisitor;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The body that is sent for a file, whichever way the file is given and written. */
@Tag("fabric8")
@ExtendWith(DiscoveryMockExtension.class)
class ManifestContentTest {
  private static final String POD =
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: a, finalizers: []}
      spec: {nodeName: null, containers: [{name: a, args: []}, {name: b, env: []}]}
      """;
  private static final String POLICY = Recordings.text("yaml/deny-all.yaml");

  DiscoveryMockServer server;
  private final List<String> bodies = new CopyOnWriteArrayList<>();
  private MappedKubernetesClient client;

  @BeforeEach
  void connect() {
    Interceptor recorder =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest sent, RequestTags tags) {
            if (!sent.method().equals("GET")) {
              bodies.add(sent.bodyString());
            }
          }
        };
    try (KubernetesClient stock = server.createClient()) {
      client = MappedKubernetesClient.wrap(Clients.intercepted(stock.getConfiguration(), recorder));
    }
    client.getKubernetesSerialization().registerKubernetesResource(Gizmo.class);
  }

  @AfterEach
  void close() {
    client.close();
  }

  private GenericKubernetesResource sent() {
    return JSON.unmarshal(Iterables.getLast(bodies), GenericKubernetesResource.class);
  }

  private void assertSentSpec(String yaml) {
    assertThat(sent().<Object>get("spec")).isEqualTo(JSON.unmarshal("--- " + yaml, Map.class));
  }

  private static InputStream stream(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  @SuppressWarnings("unchecked") // The collection is only given items of its own class.
  private static MixedOperation<HasMetadata, ?, Resource<HasMetadata>> collection(
      KubernetesClient client, String text) {
    return client.resources((Class<HasMetadata>) client.resource(text).item().getClass());
  }

  /** Returns the file's item in the client's namespace, under another name if one is given. */
  private static HasMetadata item(KubernetesClient client, String text, String name) {
    HasMetadata item = client.resource(text).item();
    item.getMetadata().setNamespace(client.getNamespace());
    if (name != null) {
      item.getMetadata().setName(name);
    }
    return item;
  }

  @SuppressWarnings("deprecation") // Users still call these.
  static Stream<Named<BiConsumer<KubernetesClient, String>>> writes() {
    return Stream.of(
        Named.of("create", (c, text) -> c.load(stream(text)).inNamespace("other").create()),
        Named.of("apply", (c, text) -> c.resourceList(text).forceConflicts().serverSideApply()),
        Named.of("update", (c, text) -> c.resourceList(text).update()),
        Named.of("replace", (c, text) -> c.resourceList(text).dryRun().replace()),
        Named.of("createOrReplace", (c, text) -> c.resourceList(text).createOrReplace()),
        Named.of(
            "resources", (c, text) -> c.resourceList(text).resources().forEach(Resource::update)),
        Named.of(
            "restore",
            (c, text) ->
                c.resourceList(text.replace("name: deny-all", "name: b\n  resourceVersion: '1'"))
                    .inNamespace("other")
                    .create()),
        Named.of("one from text", (c, text) -> c.resource(text).unlock().serverSideApply()),
        Named.of(
            "one from a stream",
            (c, text) -> c.resource(stream(text)).inNamespace("other").create()),
        Named.of("createOr", (c, text) -> c.resource(text).createOr(old -> old.update())),
        Named.of(
            "merge patch",
            (c, text) -> c.resource(text).patch(PatchContext.of(PatchType.JSON_MERGE))),
        Named.of("an item", (c, text) -> c.resource(c.resourceList(text).items().get(0)).update()),
        Named.of("the items", (c, text) -> c.resourceList(c.resourceList(text).items()).update()),
        Named.of(
            "a collection's create", (c, text) -> collection(c, text).create(item(c, text, "b"))),
        Named.of(
            "a collection's replace",
            (c, text) -> collection(c, text).replace(item(c, text, null))),
        Named.of(
            "an item that a collection has moved",
            (c, text) ->
                c.resource(
                        collection(c, text)
                            .inNamespace("other")
                            .resource(item(c, text, "b"))
                            .item())
                    .create()),
        Named.of(
            "an item that inNamespace has moved",
            (c, text) ->
                c.resource(c.resource(item(c, text, "b")).inNamespace("other").item()).create()),
        Named.of("a typed load", (c, text) -> collection(c, text).load(stream(text)).update()));
  }

  @ParameterizedTest
  @MethodSource("writes")
  void everyWriteKeepsEmptyListsAndNulls(BiConsumer<KubernetesClient, String> write) {
    // fabric8 has an operation of its own for Pods, and the plain one for policies.
    for (String text : List.of(POD, POLICY)) {
      client.resource(text).create();
      bodies.clear();
      write.accept(client, text);
      assertThat(sent().<Object>get("spec")).isEqualTo(JSON.unmarshal(text, Map.class).get("spec"));
    }
  }

  @Test
  void aWriteOfTheStatusKeepsThemToo() {
    client.pods().load(stream(POD)).create();
    assertThat(Iterables.getLast(bodies)).contains("\"args\":[]");
    client.resourceList(POD + "status: {conditions: []}").updateStatus();
    assertThat(sent().<Object>get("status")).isEqualTo(Map.of("conditions", List.of()));
  }

  @Test
  @SuppressWarnings("deprecation") // Users still call this.
  void soDoesACollectionsPatchOfTheStatus() {
    String claim =
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, status: {conditions: []}}";
    for (String text : List.of(POD + "status: {conditions: []}", claim)) {
      client.resource(text).create();
      collection(client, text).patchStatus(item(client, text, null));
      assertThat(sent().<Object>get("status")).isEqualTo(Map.of("conditions", List.of()));
    }
  }

  @Test
  void aVisitorsChangeIsSentWithWhatTheClassDrops() {
    client
        .resourceList(POD)
        .accept(
            new TypedVisitor<PodSpecBuilder>() {
              @Override
              public void visit(PodSpecBuilder spec) {
                spec.addToContainers(0, new ContainerBuilder().withName("first").build())
                    .editMatchingContainer(container -> container.getName().equals("b"))
                    .withImage("b:2")
                    .endContainer();
              }
            })
        .create();
    assertSentSpec(
        "{nodeName: null, containers: [{name: first}, {name: a, args: []}, {name: b, env: [], image: 'b:2'}]}");
  }

  @Test
  void aChangeToAnItemItselfIsSentAndTheClassesDefaultsAreNot() {
    client.resource(Crds.of("example.com", "Gizmo", "gizmos", true, "v1")).create();
    var manifest = client.resourceList(gizmo("size: 1, tags: [], extra: {a: on}"));
    ((Gizmo) manifest.items().get(0)).getSpec().size = 2L;
    assertThat(manifest.create()).singleElement().isInstanceOf(Gizmo.class);
    assertSentSpec("{size: 2, tags: [], extra: {a: true}}");
  }

  private static String gizmo(String spec) {
    return "--- {apiVersion: example.com/v1, kind: Gizmo, metadata: {name: a}, spec: {"
        + spec
        + "}}";
  }

  @Test
  void theFieldsOfAUsersClassDecideWhatAScalarIs() {
    client.resource(Crds.of("example.com", "Gizmo", "gizmos", true, "v1")).create();
    client
        .resource(
            gizmo(
                "size: '2', tags: [no, 010], power: OFF, image-version: 1.10, text: 1e3, other: 1.10"))
        .create();
    assertSentSpec(
        "{size: 2, tags: ['no', '010'], power: 'OFF', image-version: '1.10', text: '1e3', other: 1.1}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          hostname: 8080 | hostname: '8080'
          nodeSelector: {a: no, b: 1.10, c: .inf, d: 0x1} | nodeSelector: {a: 'no', b: '1.10', c: '.inf', d: '0x1'}
          priority: '2', activeDeadlineSeconds: 2.0, hostPID: 'true' | priority: 2, activeDeadlineSeconds: 2, hostPID: true
          overhead: {a: {amount: 1, format: Gi}} | overhead: {a: 1Gi}
          priority: '010', hostPID: 1 | priority: 10, hostPID: true
          priority: '' | priority: null
          volumes: [{secret: {defaultMode: '0644'}}] | volumes: [{secret: {defaultMode: 420}}]
          overhead: {a: 010, b: .5, c: 1e3} | overhead: {a: 8, b: '0.5', c: 1000}
          containers: [{startupProbe: {tcpSocket: {port: on}}}] | containers: [{startupProbe: {tcpSocket: {port: 'on'}}}]
          """)
  void soDoThoseOfFabric8sClasses(String written, String expected) {
    client
        .resource("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {" + written + "}}")
        .create();
    assertSentSpec("{" + expected + "}");
  }

  @Test
  void theMetadataOfAnyKindAndTheSchemasInACrdHaveTextFields() {
    HasMetadata widget =
        client
            .resourceList(
                "{apiVersion: a.io/v1, kind: Widget, metadata: {name: 007, labels: {v: 1.10}}}")
            .items()
            .get(0);
    assertThat(widget.getMetadata().getName()).isEqualTo("007");
    assertThat(widget.getMetadata().getLabels()).containsExactly(Map.entry("v", "1.10"));

    client
        .resource(
            Recordings.text("yaml/widget-crd.yaml")
                .replace(
                    "type: object,",
                    "type: object, required: [x, y], properties: {a: {type: boolean, default: y}},"))
        .create();
    assertThat(Iterables.getLast(bodies))
        .contains("\"required\":[\"x\",\"y\"]", "\"default\":true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          priority: 2.5 | a field for a whole number has a fraction
          activeDeadlineSeconds: 2.5 | a field for a whole number has a fraction
          activeDeadlineSeconds: "2.5" | of the field activeDeadlineSeconds
          priority: 4294967296 | of the field priority
          priority: hunter2 | of the field priority
          nodeSelector: {hunter2: [hunter2]} | of the field nodeSelector
          containers: [{stdin: hunter2}] | of the field stdin
          other: .inf | JSON has no infinity
          """)
  void aValueThatDoesNotFitIsNamedByItsLineAndNotQuoted(String field, String cause) {
    String text = POLICY + "---\napiVersion: v1\nkind: Pod\nspec:\n  hostname: a\n  " + field;
    assertThatThrownBy(() -> client.resourceList(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("document 2", "at line 14", cause)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void oneResourceIsNeverTakenFromSeveral() {
    String json = Recordings.text("yaml/deny-all.json");
    for (String text :
        List.of(
            POD + "---\n" + POD,
            json + json,
            "{apiVersion: v1, kind: List, items: []}",
            "[" + json + "]",
            "# empty")) {
      assertThatThrownBy(() -> client.resource(text))
          .isInstanceOf(KubernetesClientException.class)
          .hasMessageMatching(".*(has to be one object|holds no object).*");
    }
    assertThatThrownBy(() -> client.pods().load(stream(POD + "---\n" + POD)))
        .hasMessageContaining("document 2 (line 6)");
    assertThat(client.resource("---\n# note\n---\n" + POD + "---\n").item().getKind())
        .isEqualTo("Pod");
  }

  @Test
  void anEditSendsOnlyItsChange() {
    client.resource(POLICY).create();
    client.resource(POLICY).accept(policy -> policy.getMetadata().setLabels(Map.of("a", "b")));
    assertThat(Iterables.getLast(bodies)).contains("/metadata/labels").doesNotContain("spec");
  }

  @Test
  void theElementsOfASetKeepTheirOwnValues() {
    client.resource(Crds.of("example.com", "Gizmo", "gizmos", true, "v1")).create();
    String grants = "grants: [{user: b, admin: true, x: 1}, {user: a, admin: 'false', x: 2}]";
    Resource<HasMetadata> gizmo = client.resource(gizmo(grants));
    gizmo.create();
    assertSentSpec("{grants: [{user: b, admin: true, x: 1}, {user: a, admin: false, x: 2}]}");
    ((Gizmo) gizmo.item()).getSpec().grants.pollFirst();
    gizmo.update();
    assertSentSpec("{grants: [{user: b, admin: true, x: 1}]}");
  }

  @Test
  void aPatchOfTheCallersOwnGetsNothingFromTheFile() {
    for (String text : List.of(POD, POLICY)) {
      Resource<HasMetadata> resource = client.resource(text);
      resource.create();
      String patch =
          "{\"kind\":\"%s\",\"metadata\":{},\"spec\":{}}".formatted(resource.item().getKind());
      resource.patch(PatchContext.of(PatchType.JSON_MERGE), patch);
      assertThat(Iterables.getLast(bodies)).isEqualTo(patch);
    }
  }
}
