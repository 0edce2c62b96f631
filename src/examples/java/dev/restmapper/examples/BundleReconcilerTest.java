package dev.restmapper.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMock;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.Operator;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The operator runs with nothing but its own Role, and what each test grants it later. */
@Tag("josdk")
@DiscoveryMock(crds = BundleReconcilerTest.CRD_FILE)
class BundleReconcilerTest {
  static final String CRD_FILE = "/bundle-crd.yaml";

  private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);
  private static final String SETTINGS =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {size: small}}";

  /** A server does not store the empty list, and so takes each apply for a change. */
  private static final String DENY_ALL =
      """
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata:
        name: deny-all
      spec:
        podSelector: {}
        policyTypes: [Ingress]
        ingress: []
      """;

  private final String group = Crds.newGroup();
  private KubernetesClient admin;
  private OperatorAccount account;
  private Operator operator;

  @BeforeEach
  void install(MappedKubernetesClient client) {
    admin = client;
    var rights = getClass().getResourceAsStream("/bundle-operator-rbac.yaml");
    account = new OperatorAccount(admin, admin.load(rights).items());
    start();
  }

  private void start() {
    operator =
        new Operator(
            options ->
                options
                    .withKubernetesClient(account.client)
                    .withCloseClientOnStop(false)
                    .withReconciliationTerminationTimeout(Duration.ofSeconds(5)));
    operator.register(
        new BundleReconciler(), controller -> controller.settingNamespace(admin.getNamespace()));
    operator.start();
  }

  @AfterEach
  void stop() {
    operator.stop();
    account.client.close();
  }

  @Test
  void comesToRestAndRepairsDrift() {
    put(SETTINGS, DENY_ALL);
    awaitStatus(true, "");
    awaitRest();

    var settings = admin.configMaps().withName("settings");
    settings.patch(MERGE, "{\"data\": {\"size\": \"huge\"}}");
    Waits.until(() -> settings.get().getData().get("size").equals("small"));
    // This hides the object from the operator's watch.
    settings.patch(MERGE, "{\"metadata\": {\"labels\": null, \"annotations\": null}}");
    Waits.until(() -> !settings.get().getMetadata().getLabels().isEmpty());
    assertIsRepaired(admin.network().v1().networkPolicies().withName("deny-all"));
    awaitRest();

    bundle().delete();
    Waits.until(() -> bundle().get() == null);
    assertThat(settings.get()).isNull();
    assertThat(admin.network().v1().networkPolicies().list().getItems()).isEmpty();
  }

  @Test
  void prunesWhatWasTakenOutWhileItWasDown() {
    put(SETTINGS, DENY_ALL);
    awaitStatus(true, "");

    operator.stop();
    put(SETTINGS.replace("settings", "options"));
    start();

    awaitStatus(true, "");
    assertThat(admin.configMaps().withName("settings").get()).isNull();
    assertThat(admin.network().v1().networkPolicies().list().getItems()).isEmpty();
    assertIsRepaired(admin.configMaps().withName("options"));
  }

  @Test
  void followsAKindThatIsLateForbiddenRetiredAndBackInAnotherScope() {
    put(SETTINGS, widget("v1"));
    awaitStatus(false, group);
    assertIsRepaired(admin.configMaps().withName("settings"));

    CustomResourceDefinition first = Crds.widgets(group);
    Crds.install(admin, first);
    awaitStatus(false, "orbidden");

    grantWidgets("Role");
    awaitStatus(true, "");
    assertIsRepaired(widgetOf(first));
    widgetOf(first)
        .subresource("status")
        .patch(
            MERGE,
            """
            {"status": {"conditions": [{"type": "Ready", "status": "False", "message": "Cold"}]}}
            """);
    awaitStatus(false, "Cold");

    CustomResourceDefinition second = Crds.of(group, "Widget", "widgets", true, "v2", "-v1");
    String uid = widgetOf(first).get().getMetadata().getUid();
    admin.resource(second).patch();
    awaitStatus(false, group + "/v1");
    put(SETTINGS, widget("v2"));
    awaitStatus(false, "Cold");
    assertThat(widgetOf(second).get().getMetadata().getUid()).isEqualTo(uid);
    assertIsRepaired(widgetOf(second));
    awaitStatus(true, "");

    Crds.uninstall(admin, second);
    awaitStatus(false, group);
    CustomResourceDefinition third = Crds.of(group, "Widget", "widgets", false, "v2");
    grantWidgets("ClusterRole");
    Crds.install(admin, third);
    awaitStatus(true, "");
    assertIsRepaired(widgetOf(third));
    awaitRest();

    bundle().delete();
    Waits.until(() -> bundle().get() == null);
    assertThat(widgetOf(third).get()).isNull();
  }

  private String widget(String version) {
    return "{apiVersion: %s/%s, kind: Widget, metadata: {name: w}}".formatted(group, version);
  }

  private Resource<GenericKubernetesResource> widgetOf(CustomResourceDefinition crd) {
    return admin.genericKubernetesResources(Crds.mapping(crd).toContext()).withName("w");
  }

  private void grantWidgets(String roleKind) {
    String rights =
        """
        apiVersion: rbac.authorization.k8s.io/v1
        kind: %1$s
        metadata: {name: %2$s}
        rules:
          - {apiGroups: [%2$s], resources: [widgets], verbs: [get, list, watch, create, patch, delete]}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: %1$sBinding
        metadata: {name: %2$s}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %1$s, name: %2$s}
        subjects:
          - {kind: ServiceAccount, name: bundle-operator, namespace: %3$s}
        """;
    admin.resourceList(rights.formatted(roleKind, group, admin.getNamespace())).create();
  }

  private Resource<Bundle> bundle() {
    return admin.resources(Bundle.class).withName("shop");
  }

  private void put(String... objects) {
    var serialization = admin.getKubernetesSerialization();
    List<GenericKubernetesResource> parsed =
        Stream.of(objects)
            .map(yaml -> serialization.unmarshal("---\n" + yaml, GenericKubernetesResource.class))
            .toList();
    Bundle bundle = Bundle.named(admin.getNamespace(), "shop");
    bundle.setSpec(new Bundle.Spec(parsed));
    admin.resource(bundle).serverSideApply();
  }

  private void awaitStatus(boolean ready, String inMessage) {
    Waits.untilPasses(
        () -> {
          Bundle bundle = bundle().get();
          Bundle.Status status = bundle.getStatus();
          assertThat(status).isNotNull();
          assertThat(status.message()).contains(inMessage);
          assertThat(status.ready()).as(status.message()).isEqualTo(ready);
          assertThat(status.observedGeneration()).isEqualTo(bundle.getMetadata().getGeneration());
        });
  }

  private static void assertIsRepaired(Resource<? extends HasMetadata> member) {
    Waits.until(() -> member.get() != null);
    assertThat(member.delete()).isNotEmpty();
    Waits.until(() -> member.get() != null);
  }

  /** Waits for two seconds with no write, which an operator in a loop would never allow. */
  private void awaitRest() {
    Waits.untilPasses(
        () -> {
          account.requests.clear();
          Waits.holds(
              Duration.ofSeconds(2),
              () -> assertThat(account.requests).noneMatch(request -> request.startsWith("PATCH")));
        });
  }
}
