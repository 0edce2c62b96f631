package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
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

@Tag("slow")
class MockContractIT implements ApplyContract, WriteContract, ReadContract, CollectionContract {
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
            String path =
                (kind.gvk().group().isEmpty() ? "/api/" : "/apis/")
                    + kind.gvk().apiVersion()
                    + "/"
                    + kind.gvr().resource();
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
