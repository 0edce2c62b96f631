package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.BuiltInKinds;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class MockContractIT
    implements ApplyContract,
        WriteContract,
        ReadContract,
        CollectionContract,
        MetadataContract,
        SchemaContract,
        CrdContract,
        RbacContract {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final AtomicInteger namespaces = new AtomicInteger();
  private static KubernetesClient real;

  @BeforeAll
  static void install() throws IOException {
    real = Clients.of(server.config("admin").withRequestRetryBackoffLimit(0));
    Crds.install(real, Api.gizmoCrd());
    server.startGarbageCollection();
  }

  @AfterAll
  static void close() {
    if (real != null) {
      real.close();
    }
  }

  @Override
  public void run(Consumer<Api> scenario) {
    Api api = new Api(real, "contract" + namespaces.incrementAndGet());
    scenario.accept(api);
    List<String> mocked = MockContractTest.runOnTheMock(api.namespace, scenario);
    Transcript.assertSame(mocked, api.transcript.lines);
  }

  @Test
  void theTableOfTypesIsWhatThisServerDeclares() {
    assertThat(TypeTable.FILE).hasContent(TypeTable.recordFrom(real));
  }

  @Test
  void theDefaultRolesAreThisServers() {
    assertThat(DefaultRoles.FILE).hasContent(DefaultRoles.recordFrom(real));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Deployment", "StatefulSet", "ReplicaSet", "DaemonSet", "Job"})
  void theStatusOfAReadyWorkloadIsOneThatThisServerTakesWhole(String kind) {
    JsonObject workload = MockControlsTest.workload(kind);
    String path =
        "/apis/%s/namespaces/NS/%ss"
            .formatted(workload.text("apiVersion"), Ascii.toLowerCase(kind));
    Api api = new Api(real, "contract" + namespaces.incrementAndGet());
    JsonObject created = api.create(path, workload).ok();
    try (DiscoveryMockServer mock = DiscoveryMockServer.started();
        KubernetesClient mocked = mock.createClient()) {
      mock.setReadyWorkloads(true);
      Api onMock = new Api(mocked, api.namespace);
      onMock.create(path, workload).ok();
      JsonObject status = onMock.get(path + "/w").ok().object("status");
      JsonObject stored =
          api.update(path + "/w/status?fieldValidation=Strict", created.with("status", status))
              .ok();
      assertThat(stored.object("status").keySet()).isNotEmpty().isEqualTo(status.keySet());
    }
  }

  private static String collectionOf(RestMapping kind, String namespace) {
    return (kind.gvk().group().isEmpty() ? "/api/" : "/apis/")
        + kind.gvk().apiVersion()
        + (kind.isNamespaced() && !namespace.isEmpty() ? "/namespaces/" + namespace : "")
        + "/"
        + kind.gvr().resource();
  }

  /** The objects have no spec, so a real server finds more; only the metadata is compared. */
  @Test
  void everyBuiltInKindHasTheSameRulesForItsMetadata() {
    List<String> metadata =
        List.of(
            "name: a",
            "name: a.b",
            "name: 1a",
            "name: 'A_b:c'",
            "name: " + "a".repeat(64),
            "name: a, finalizers: [bare]",
            "name: a, labels: {a: '-'}");
    run(
        api -> {
          for (RestMapping kind : BuiltInKinds.all()) {
            // These have rules of their own, which go by their other fields.
            boolean special =
                kind.gvk().groupKind().toString().matches("Event|(APIService|IPAddress)\\..*");
            if (kind.verbs().contains("update") && !special) {
              String path = collectionOf(kind, "NS");
              List<String> refused =
                  metadata.stream()
                      .filter(
                          fields ->
                              api
                                  .unrecorded(
                                      "POST", path + "?dryRun=All", "metadata: {" + fields + "}")
                                  .causes()
                                  .stream()
                                  .anyMatch(
                                      cause -> cause.matches("Invalid metadata.(name|fin|lab).*")))
                      .toList();
              int put = api.unrecorded("PUT", path + "/a?dryRun=All", "metadata: {name: a}").code();
              api.transcript.lines.add(path + " " + refused + (put == 404 ? "" : " PUT creates"));
            }
          }
        });
  }

  @Test
  void everyBuiltInKindAcceptsTheSameFieldSelectors() {
    String fields =
        """
        involvedObject.apiVersion involvedObject.fieldPath involvedObject.kind involvedObject.name
        involvedObject.namespace involvedObject.resourceVersion involvedObject.uid metadata.name
        metadata.namespace reason regarding.apiVersion regarding.fieldPath regarding.kind regarding.name
        regarding.namespace regarding.resourceVersion regarding.uid reportingComponent reportingController
        source spec.clusterIP spec.driver spec.hostNetwork spec.nodeName spec.replicas spec.restartPolicy
        spec.schedulerName spec.serviceAccountName spec.signerName spec.type spec.unschedulable
        status.nominatedNodeName status.phase status.podIP status.replicas status.successful type
        """;
    run(
        api -> {
          for (RestMapping kind : BuiltInKinds.all()) {
            String path = collectionOf(kind, "");
            List<String> accepted =
                Splitter.onPattern("\\s")
                    .omitEmptyStrings()
                    .splitToStream(fields)
                    .filter(
                        field ->
                            api.unrecorded("GET", path + "?fieldSelector=" + field + "%3Dx", "")
                                    .code()
                                == 200)
                    .toList();
            api.transcript.lines.add(path + " " + accepted);
          }
        });
  }
}
