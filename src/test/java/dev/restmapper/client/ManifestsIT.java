package dev.restmapper.client;

import static io.fabric8.kubernetes.api.model.DeletionPropagation.ORPHAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Kubectl;
import dev.restmapper.support.Recordings;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.NamespaceListVisitFromServerGetDeleteRecreateWaitApplicable;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Manifests on a real server. The client works in one namespace, and kubectl in another. */
@Tag("fabric8")
class ManifestsIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();
  private static final AtomicInteger TESTS = new AtomicInteger();

  private final String ours = "ours-" + TESTS.incrementAndGet();
  private final String theirs = ours.replace("ours", "theirs");
  private final Kubectl kubectl = new Kubectl(server);
  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private final MappedKubernetesClient client =
      MappedKubernetesClient.wrap(
          Clients.recording(server.config("admin").withNamespace(ours).build(), requests::add));

  @BeforeEach
  void createNamespaces() {
    server.createNamespace(ours);
    server.createNamespace(theirs);
  }

  @AfterEach
  void close() {
    client.close();
  }

  private static String file(String name) {
    return Recordings.text("manifests/" + name);
  }

  private NamespaceListVisitFromServerGetDeleteRecreateWaitApplicable<HasMetadata> load(
      String text) {
    return client.load(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }

  private Kubectl.Result kubectl(String verb, String text) {
    return kubectl.pipe(text.getBytes(UTF_8), verb, "-n", theirs, "-f-");
  }

  private List<String> names(String resource, String namespace) {
    return kubectl.run("get", resource, "-n", namespace, "-oname").success().lines().toList();
  }

  private List<String> writes() {
    return requests.stream().filter(request -> !request.startsWith("GET")).toList();
  }

  @Test
  void anUninstallGoesOnWhenAKindIsGone() {
    String text = file("kind-is-gone.yaml");
    String configMap = text.substring(0, text.indexOf("---"));
    load(configMap).create();
    assertThat(load(text).get()).map(Objects::isNull).containsExactly(false, true);
    assertThat(load(text).withTimeout(60, SECONDS).delete())
        .map(StatusDetails::getName)
        .containsExactly("left-over");
    assertThat(load(text).waitUntilCondition(Objects::isNull, 60, SECONDS))
        .containsExactly(null, null);

    kubectl("create", configMap).success();
    assertThat(kubectl("delete", text).output()).contains("no matches for kind", "deleted");
    assertThat(names("configmaps", ours)).isEqualTo(names("configmaps", theirs)).isEmpty();
  }

  @Test
  void aWaitEndsWhenTheCrdHasGoneBehindTheMappersBack() {
    String group = Crds.newGroup();
    var manifest = client.resourceList(Crds.object(group + "/v1", "Widget", null, "a"));
    Crds.install(server.admin(), Crds.widgets(group));
    assertThat(manifest.get()).containsOnlyNulls();
    Crds.uninstall(server.admin(), Crds.widgets(group));
    assertThat(manifest.waitUntilCondition(Objects::isNull, 60, SECONDS)).containsOnlyNulls();
  }

  @Test
  void anObjectIsFoundAndDeletedThoughTheManifestsVersionIsRetired() {
    String budget = "{kind: PodDisruptionBudget, metadata: {name: a}, apiVersion: policy/";
    load("--- " + budget + "v1}").create();
    var old = load("--- " + budget + "v1beta1}");
    assertThat(old.get()).map(HasMetadata::getApiVersion).containsExactly("policy/v1");
    assertThat(old.withTimeout(60, SECONDS).delete()).hasSize(1);
    assertThat(names("poddisruptionbudgets", ours)).isEmpty();
  }

  /** No garbage collector runs, so an object that was deleted with the policy keeps its mark. */
  @Test
  void everyObjectKeepsThePolicyOfAnOrphaningDelete() {
    String text = file("orphans.yaml");
    load(text).serverSideApply();
    assertThat(load(text).withPropagationPolicy(ORPHAN).delete()).hasSize(9);
    assertThat(writes().subList(9, 18)).last().asString().endsWith("nests.orphans.example.com");
    assertThat(
            client.genericKubernetesResources("orphans.example.com/v1", "Nest").list().getItems())
        .hasSize(8)
        .allMatch(nest -> nest.getFinalizers().equals(List.of("orphan")));
  }

  @Test
  void aNamespaceIsWrittenFirstAndDeletedLast() {
    String text = file("namespace-last.yaml");
    assertThat(load(text).serverSideApply())
        .map(HasMetadata::getKind)
        .containsExactly("ConfigMap", "Namespace");
    List<HasMetadata> items = load(text).items();
    requests.clear();
    assertThat(client.resourceList(items.get(1), items.get(0)).delete())
        .map(StatusDetails::getName)
        .containsExactly("late", "settings");
    assertThat(writes())
        .containsExactly(
            "DELETE /api/v1/namespaces/late/configmaps/settings", "DELETE /api/v1/namespaces/late");

    String other = text.replace("{name: late}", "{name: later}");
    assertThat(load(other).inNamespace("later").create()).hasSize(2);
    // kubectl keeps the file's order, and so needs a second run.
    assertThat(kubectl.pipe(text.replace("late", "x").getBytes(UTF_8), "apply", "-f-").output())
        .contains("namespaces \"x\" not found");
  }

  @Test
  void aTypedListIsItsItemsAndASavedListCanBeRestored() {
    String text = file("typed-list.yaml");
    assertThat(load(text).serverSideApply())
        .map(HasMetadata::getKind)
        .containsExactly("CustomResourceDefinition", "Plum");
    kubectl("apply", text).success();
    assertThat(names("plums", ours)).isEqualTo(names("plums", theirs)).hasSize(1);

    load(file("stream.json")).create();
    for (var kind :
        List.of(
            client.genericKubernetesResources("fruit.example.com/v1", "Plum"),
            client.genericKubernetesResources("v1", "ConfigMap"))) {
      var list = kind.list();
      String saved = client.getKubernetesSerialization().asYaml(list);
      assertThat(client.resourceList(list).delete()).hasSameSizeAs(list.getItems());
      assertThat(load(client.getKubernetesSerialization().asYaml(kind.list())).create()).isEmpty();
      assertThat(load(saved).create()).isNotEmpty().hasSameSizeAs(kind.list().getItems());
    }
  }

  @Test
  void whatKubectlSavedIsRestoredAsKubectlRestoresIt() {
    kubectl("create", file("stream.json")).success();
    String saved = kubectl.run("get", "configmaps", "-n", theirs, "-oyaml").success();
    kubectl("delete", saved).success();
    kubectl("create", saved).success();
    assertThat(load(saved).inNamespace(ours).create()).hasSize(2);
    assertThat(names("configmaps", ours)).isEqualTo(names("configmaps", theirs)).hasSize(2);
  }

  @Test
  void aKindWhoseNameEndsInListStaysAKind() {
    String group = Crds.newGroup();
    Crds.install(client, Crds.of(group, "GuestList", "guestlists", true, "v1"));
    String text = "--- {apiVersion: %s/v1, kind: GuestList, metadata: {name: a}, guests: [b]}";
    assertThat(load(text.formatted(group)).serverSideApply())
        .map(HasMetadata::getKind)
        .containsExactly("GuestList");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s\n%s",
        "%s%s",
        "\uFEFF%s\r\n%s\r\n",
        "%s\n---\n%s\n",
        "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[%s]} %s"
      })
  void aStreamOfJsonIsAppliedWhole(String form) {
    String text = form.formatted(file("stream.json").lines().toArray());
    assertThat(load(text).serverSideApply()).hasSize(2);
    kubectl("apply", text).success();
    assertThat(names("configmaps", ours))
        .isEqualTo(names("configmaps", theirs))
        .containsExactly("configmap/one", "configmap/two");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          model-class-without-crd.yaml | ^ | '' | k8s.io/v1 HTTPRoute | no matches for kind "HTTPRoute"
          model-class-without-crd.yaml | gateway.*\\n.*Route | 'batch/v1beta1\nkind: CronJob' | It is served in batch/v1. | no matches for kind "CronJob"
          bad-crd.yaml | ^ | '' | spec.scope must be Namespaced or Cluster | spec.scope: Unsupported value
          bad-crd.yaml | NAMESPACED(\\n.*), plural: cups | Cluster$1 | plural is empty | spec.names.plural: Required value
          bad-crd.yaml | k8s.io/v1 | k8s.io/v1beta1 | It is served in apiextensions.k8s.io/v1. | no matches for kind "CustomResourceDefinition"
          no-kind.yaml | ^ | '' | document 2 ("nameless-kind") has no kind | kind not set
          no-kind.yaml | (?s)---.* | '---\n{}' | document 2 has no apiVersion and no kind | kind not set
          """)
  void aMistakeWritesNothingAndIsNamed(
      String name, String pattern, String replacement, String cause, String kubectlsCause) {
    String text = file(name).replaceFirst(pattern, replacement);
    var manifest = load(text);
    Stream.<Runnable>of(
            manifest::serverSideApply, manifest::create, manifest::update, manifest::updateStatus)
        .forEach(
            verb ->
                assertThatThrownBy(verb::run)
                    .isInstanceOf(KubernetesClientException.class)
                    .hasMessageContaining(cause));
    assertThat(writes()).isEmpty();
    assertThat(kubectl("apply", text).output()).contains(kubectlsCause);
  }

  @Test
  void aNameConflictIsReportedWithTheServersReason() {
    var manifest = load(file("name-conflict.yaml"));
    List<HasMetadata> items = manifest.items();
    Stream.<Runnable>of(
            manifest::serverSideApply,
            client.resourceList(items.get(3), items.get(2), items.get(1), items.get(0))
                ::serverSideApply,
            () -> client.resource(items.get(2)))
        .forEach(
            call ->
                assertThatThrownBy(call::run)
                    .isInstanceOf(NoKindMatchException.class)
                    .hasMessageContainingAll(
                        "pencils.clash.example.com",
                        "ShortNamesConflict",
                        "\"pen\" is already in use"));
    assertThat(writes()).allMatch(write -> write.contains("customresourcedefinitions"));
    assertThat(client.supports("clash.example.com/v1", "Pencil")).isFalse();
    assertThat(kubectl("apply", file("name-conflict.yaml")).output())
        .contains("no matches for kind \"Pencil\"");

    String mended = file("name-conflict.yaml").replace("[pen]", "[pcl]");
    assertThat(load(mended).forceConflicts().serverSideApply()).hasSize(4);
  }

  @Test
  void anItemWithoutANameNeverDeletesItsWholeCollection() {
    load(file("stream.json")).create();
    String text = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a}}";
    assertThat(load(text).create()).hasSize(1);
    assertThatThrownBy(load(text)::delete).hasMessageContaining("1 (v1 ConfigMap) has no name");
    assertThat(names("configmaps", ours)).hasSize(3);
    assertThat(kubectl("delete", text).output()).contains("resource name may not be empty");
  }
}
