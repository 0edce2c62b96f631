package dev.restmapper.client;

import static dev.restmapper.support.Recordings.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Kubectl;
import dev.restmapper.support.Recordings;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a real server stores from a file, against what it stores when kubectl sends that file. */
@Tag("fabric8")
class ManifestContentIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();
  private static final AtomicInteger TESTS = new AtomicInteger();
  private static final String CUSTOM = "example.com/v1";

  private final String ours = "ours-" + TESTS.incrementAndGet();
  private final String theirs = ours.replace("ours", "theirs");
  private final Kubectl kubectl = new Kubectl(server);
  private final MappedKubernetesClient client =
      MappedKubernetesClient.wrap(Clients.of(server.config("admin").withNamespace(ours)));

  @BeforeAll
  static void installCrds() {
    String widgets = file("widget-crd.yaml");
    String gizmos =
        widgets.replace("idget", "izmo").replace("wizmo", "gizmo").replace("Wizmo", "Gizmo");
    for (String crd : List.of(widgets, gizmos.replace("[wd]", "[]"))) {
      Crds.install(server.admin(), JSON.unmarshal(crd, CustomResourceDefinition.class));
    }
  }

  @BeforeEach
  void createNamespaces() {
    server.createNamespace(ours);
    server.createNamespace(theirs);
    client.getKubernetesSerialization().registerKubernetesResource(Gizmo.class);
  }

  @AfterEach
  void close() {
    client.close();
  }

  private static String file(String name) {
    return Recordings.text("yaml/" + name);
  }

  private void applyWithKubectl(String text) {
    kubectl
        .pipe(
            text.getBytes(UTF_8),
            "apply",
            "--server-side",
            "--field-manager=fabric8",
            "-n",
            theirs,
            "-f-")
        .success();
  }

  /** The objects of a manifest with the fields that each manager owns, less ids and times. */
  private List<Object> stored(String manifest, String namespace) {
    List<Object> objects = new ArrayList<>();
    for (HasMetadata item : client.resourceList(manifest).items()) {
      var resource = client.mapper().mappingFor(item.getApiVersion(), item.getKind()).gvr();
      String json =
          client.raw(
              "/%s/%s/namespaces/%s/%s/%s"
                  .formatted(
                      resource.group().isEmpty() ? "api" : "apis",
                      item.getApiVersion(),
                      namespace,
                      resource.resource(),
                      item.getMetadata().getName()));
      objects.add(
          JSON.unmarshal(
              json.replaceAll(
                  "\"(uid|resourceVersion|creationTimestamp|time|namespace)\":\"[^\"]*\"",
                  "\"$1\":0"),
              Map.class));
    }
    return objects;
  }

  static Stream<String> recordedFiles() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/yaml"))) {
      List<String> names = files.map(file -> file.getFileName().toString()).sorted().toList();
      return names.stream().filter(name -> name.endsWith(".json"));
    }
  }

  @ParameterizedTest
  @MethodSource("recordedFiles")
  void aFileIsStoredAsWhatKubectlMakesOfIt(String recording) {
    String text = file(recording.replace(".json", ".yaml"));
    client.load(new ByteArrayInputStream(text.getBytes(UTF_8))).serverSideApply();
    applyWithKubectl(file(recording));
    assertThat(stored(text, ours)).hasSize(1).isEqualTo(stored(text, theirs));
  }

  @ParameterizedTest
  @CsvSource({"env-number.yaml, 1.10", "env-sha.yaml, 1234e56"})
  void aNumberInATextFieldIsStoredAsItIsWritten(String name, String text) {
    Deployment stored = (Deployment) client.resource(file(name)).create();
    assertThat(
            stored
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getEnv()
                .get(0)
                .getValue())
        .isEqualTo(text);
  }

  @Test
  void aForcedDenyAllPolicyTakesAnotherManagersRuleAway() {
    String denyAll = file("deny-all.yaml");
    client.resource(denyAll.replace("[]", "[{}]")).fieldManager("other").serverSideApply();
    assertThat(
            client.resources(NetworkPolicy.class).withName("deny-all").get().getSpec().getIngress())
        .hasSize(1);
    HasMetadata applied = client.resourceList(denyAll).forceConflicts().serverSideApply().get(0);
    assertThat(((NetworkPolicy) applied).getSpec().getIngress()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Widget", "Gizmo"})
  void aJsonPatchWritesWhatTheFileSays(String kind) {
    String text =
        "--- {apiVersion: example.com/v1, kind: " + kind + ", metadata: {name: a}, spec: %s}";
    client.resource(text.formatted("{tags: [a], size: 1}")).create();
    client.resource(text.formatted("{tags: [], extra: 2}")).patch();
    assertThat(
            client.genericKubernetesResources(CUSTOM, kind).withName("a").get().<Object>get("spec"))
        .isEqualTo(Map.of("tags", List.of(), "extra", 2));
  }

  @Test
  void aJsonPatchLeavesTheStoredFieldsThatItsClassCannotSee() {
    String text = "--- {apiVersion: example.com/v1, kind: Gizmo, metadata: {name: a}, spec: %s}";
    client.resource(text.formatted("{size: 1, unseen: 1}")).create();
    client.resource(text.formatted("{size: 2}")).patch();
    assertThat(
            client
                .genericKubernetesResources(CUSTOM, "Gizmo")
                .withName("a")
                .get()
                .<Object>get("spec"))
        .isEqualTo(Map.of("size", 2, "unseen", 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void scalarsInAnySpellingAreWhatKubectlMakesOfThem(int seed) {
    RandomYaml random = new RandomYaml(seed);
    Map<String, String> written = new LinkedHashMap<>();
    for (int i = 0; i < 3000; i++) {
      written.put("v" + i, "  v" + i + ":" + random.scalar());
      written.put("k" + i, "  k" + i + ":\n    " + random.key() + ": 1");
    }
    String text =
        "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec:\n"
            + String.join("\n", written.values());
    String json =
        kubectl
            .pipe(text.getBytes(UTF_8), "patch", "--local", "-f-", "--type=json", "-p[]", "-ojson")
            .success();
    Map<String, Object> expected =
        JSON.unmarshal(json, GenericKubernetesResource.class).get("spec");
    Map<String, Object> actual =
        ((GenericKubernetesResource) client.resource(text).item()).get("spec");
    assertThat(actual).hasSameSizeAs(written);
    written.forEach(
        (key, line) -> {
          // Past int64 kubectl has a float64, which it writes with no point.
          Object value = expected.get(key);
          assertThat(actual.get(key)).as(line).isEqualTo(asFloat(value));
        });
  }

  private static Object asFloat(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(ManifestContentIT::asFloat).toList();
    }
    return value instanceof BigInteger large ? large.doubleValue() : value;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void generatedManifestsAreStoredAndOwnedAsWithKubectl(int seed) {
    RandomYaml random = new RandomYaml(seed);
    List<String> manifests =
        IntStream.range(0, 12).mapToObj(i -> random.manifest("m" + i, CUSTOM)).toList();
    applyWithKubectl(String.join("", manifests));
    for (String manifest : manifests) {
      client.resourceList(manifest).serverSideApply();
      assertThat(stored(manifest, ours))
          .as(manifest)
          .hasSize(6)
          .isEqualTo(stored(manifest, theirs));
    }
  }

  @Test
  void anApplyKeepsTheCharactersThatYamlTreatsSpecially() {
    String text =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: \"b \\u2028 c\\N\\x7F\"}}";
    assertThat(((ConfigMap) client.resource(text).serverSideApply()).getData())
        .containsEntry("a", "b \u2028 c\u0085\u007F");
  }

  @Test
  void whatKubectlPrintsLoadsAsItWasStored() {
    String awkward = "one\u2028two\n \t 😀 \\L -] \"'";
    Map<String, String> data =
        Map.of(
            "a",
            awkward,
            "b",
            "one\u2028two\n",
            "c",
            "on",
            "no",
            "1_000",
            "d",
            "x ".repeat(400_000));
    for (int i = 0; i < 6; i++) {
      ConfigMap map =
          new ConfigMapBuilder()
              .withNewMetadata()
              .withName("m" + i)
              .endMetadata()
              .withData(data)
              .build();
      client.resource(map).create();
    }
    for (String format : List.of("-oyaml", "-ojson")) {
      String text = kubectl.run("get", "configmaps", "-n", ours, format).success();
      assertThat(text.length()).isGreaterThan(4_000_000);
      assertThat(client.resourceList(text).items())
          .hasSize(6)
          .allMatch(item -> ((ConfigMap) item).getData().equals(data));
    }
  }
}
