package dev.restmapper.apply;

import static dev.restmapper.apply.ApplyResult.Action.CREATED;
import static dev.restmapper.apply.OnAServer.actions;
import static dev.restmapper.apply.OnAServer.stream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.apply.ApplyResult.Item;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Kubectl;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The life of the documented bundle on a real server, and its record beside kubectl's. */
class BundleIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final String SHOP = "src/examples/resources/shop.yaml";

  private final MappedKubernetesClient admin = MappedKubernetesClient.wrap(server.admin());

  /** A user with a role, once the server goes by it. */
  private KubernetesClient userWith(ClusterRole role) {
    String user = server.newUser();
    admin.resource(role).create();
    admin
        .resource(
            new ClusterRoleBindingBuilder()
                .withNewMetadata()
                .withName(user)
                .endMetadata()
                .withNewRoleRef(
                    "rbac.authorization.k8s.io", "ClusterRole", role.getMetadata().getName())
                .addNewSubject("rbac.authorization.k8s.io", "User", user, null)
                .build())
        .create();
    KubernetesClient client = server.client(user);
    Waits.untilPasses(() -> client.namespaces().list());
    return client;
  }

  private ClusterRole documentedRole() throws IOException {
    Matcher block =
        Pattern.compile("(?s)```yaml\n(.*?)```")
            .matcher(Files.readString(Path.of("docs/apply-sets.md")));
    assertThat(block.find()).isTrue();
    return (ClusterRole) admin.resource(block.group(1)).item();
  }

  private ClusterRole roleThatOnlyWaits() throws IOException {
    ClusterRole role = documentedRole();
    role.getMetadata().setName("waiter");
    role.getRules().removeIf(rule -> rule.getVerbs().equals(List.of("create")));
    role.getRules()
        .forEach(
            rule ->
                rule.setVerbs(
                    rule.getResourceNames().isEmpty() ? List.of("list", "watch") : List.of("get")));
    return role;
  }

  private void playTheDeploymentController() {
    var web = admin.apps().deployments().inNamespace("shop-front").withName("web");
    web.subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            """
            {"status": {"observedGeneration": 1, "replicas": 2, "updatedReplicas": 2, "readyReplicas": 2, "availableReplicas": 2,
              "conditions": [{"type": "Available", "status": "True"},
                {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]}}""");
  }

  @Test
  void aUserWithJustTheDocumentedRightsInstallsUpgradesShrinksAndDeletes() throws IOException {
    server.startGarbageCollection();
    String first = Files.readString(Path.of(SHOP));
    String second =
        first
            .replace(
                "size: {type: integer}",
                "size: {type: integer}\n                colour: {type: string}")
            .replace("{size: 3}", "{size: 3, colour: blue}");
    Traffic waiting = new Traffic();
    try (KubernetesClient client = userWith(documentedRole());
        KubernetesClient waiter = userWith(roleThatOnlyWaits());
        KubernetesClient watchedWaiter = Clients.intercepted(waiter.getConfiguration(), waiting)) {
      ApplySet shop = ApplySet.builder(client, "default", "shop").pruneNamespacesAndCrds().build();
      assertThat(shop.plan(stream(first)).items())
          .extracting(Item::action)
          .hasSize(6)
          .containsOnly(CREATED);
      assertThat(shop.apply(stream(first)).items())
          .extracting(Item::action)
          .hasSize(6)
          .containsOnly(CREATED);
      waiting.before(".*/deployments.*watch=true.*", this::playTheDeploymentController);
      ApplySet.builder(watchedWaiter, "default", "shop").build().awaitReady(Duration.ofMinutes(1));
      assertThat(waiting.allStepsRan()).isTrue();

      assertThat(actions(shop.apply(stream(second))))
          .filteredOn(action -> !action.startsWith("UNCHANGED"))
          .containsExactly("CHANGED blue", "CHANGED widgets.example.com");

      List<HasMetadata> frontOnly = new ArrayList<>(admin.load(stream(second)).items());
      frontOnly.removeIf(
          item -> List.of("red", "shop-back").contains(item.getMetadata().getName()));
      assertThat(actions(shop.apply(frontOnly)))
          .hasSize(6)
          .endsWith("PRUNED red", "PRUNED shop-back");

      assertThat(actions(shop.delete()))
          .contains("PRUNED blue", "PRUNED web", "PRUNED shop-front", "PRUNED widgets.example.com");
      assertThat(admin.configMaps().withName("shop").get()).isNull();
      Waits.untilPasses(
          () -> assertThat(admin.load(stream(first)).get()).hasSize(6).containsOnlyNulls());
    }
  }

  @Test
  void theIdLabelsAndAnnotationsAreKubectlsApartFromTheTooling() {
    Crds.install(admin, Crds.widgets("both.example.com"));
    assertSameRecordAsKubectl(
        ApplySet.builder(admin, "default", "both").build(),
        admin.configMaps().withName("both"),
        admin.configMaps().withName("both")::delete,
        """
        ---
        {apiVersion: v1, kind: Secret, metadata: {name: member}}
        ---
        {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: member}}
        ---
        {apiVersion: both.example.com/v1, kind: Widget, metadata: {name: member}}
        """,
        "--applyset=configmaps/both --namespace=default");
  }

  /** Only a cluster-scoped parent lets kubectl take items of several namespaces. */
  @Test
  void soAreThoseOfAClusterScopedParentWithMembersInTwoNamespaces() {
    CustomResourceDefinition crd = Crds.of("parents.example.com", "Site", "sites", false, "v1");
    crd.getMetadata().setLabels(Map.of("applyset.kubernetes.io/is-parent-type", "true"));
    Crds.install(admin, crd);
    HasMetadata site = Crds.object("parents.example.com/v1", "Site", null, "both");
    // kubectl does not make such a parent. It refuses one whose id is not the one that it computes.
    String id =
        SetRecord.idOf(new ObjectRef(new GroupKind("parents.example.com", "Site"), "", "both"));
    site.getMetadata().setLabels(Map.of("applyset.kubernetes.io/id", id));
    site.getMetadata().setAnnotations(Map.of(OnAServer.TOOLING, "kubectl/v1", OnAServer.KINDS, ""));
    admin.resource(site).create();
    site.getMetadata().setLabels(Map.of());
    site.getMetadata().setAnnotations(Map.of());
    assertSameRecordAsKubectl(
        ApplySet.builder(admin, site).build(),
        admin.resource(site),
        admin.resource(site).unlock()::update,
        """
        ---
        {apiVersion: v1, kind: Secret, metadata: {name: spread, namespace: kube-public}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: spread, namespace: default}}
        """,
        "--applyset=sites.parents.example.com/both");
  }

  private void assertSameRecordAsKubectl(
      ApplySet set,
      Resource<? extends HasMetadata> parent,
      Runnable removeRecord,
      String file,
      String flags) {
    Kubectl kubectl = new Kubectl(server);
    String[] apply = ("apply --server-side --force-conflicts --prune -f- " + flags).split(" ");
    kubectl.pipe(file.getBytes(UTF_8), apply).success();
    ObjectMeta theirs = parent.get().getMetadata();
    List<Map<String, String>> theirLabels = labelsOf(file);
    assertThatThrownBy(() -> set.apply(stream(file))).hasMessageContaining("another tool, kubectl");
    admin.load(stream(file)).delete();
    removeRecord.run();

    set.apply(stream(file));

    assertThat(theirs.getAnnotations().put(OnAServer.TOOLING, "restmapper/v0.3.0"))
        .startsWith("kubectl/");
    assertThat(parent.get().getMetadata().getAnnotations()).isEqualTo(theirs.getAnnotations());
    assertThat(parent.get().getMetadata().getLabels()).isEqualTo(theirs.getLabels());
    assertThat(labelsOf(file)).isEqualTo(theirLabels);
    assertThat(kubectl.pipe(file.getBytes(UTF_8), apply).output())
        .contains("managed by tooling \"restmapper\"");
  }

  private List<Map<String, String>> labelsOf(String file) {
    return admin.load(stream(file)).get().stream()
        .map(object -> object.getMetadata().getLabels())
        .toList();
  }
}
