package dev.restmapper.testing;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;

@Tag("fabric8")
class MockContractTest
    implements ApplyContract,
        WriteContract,
        ReadContract,
        CollectionContract,
        MetadataContract,
        SchemaContract,
        CrdContract,
        RbacContract {
  @Override
  public void run(Consumer<Api> scenario) {
    runOnTheMock("contract", scenario);
  }

  /** Returns the transcript. */
  static List<String> runOnTheMock(String namespace, Consumer<Api> scenario) {
    try (DiscoveryMockServer server = DiscoveryMockServer.started();
        KubernetesClient client = client(server)) {
      server.setGarbageCollection(true);
      client.resource(Api.gizmoCrd()).create();
      Api api = new Api(client, namespace);
      scenario.accept(api);
      return api.transcript.lines;
    }
  }

  static KubernetesClient client(DiscoveryMockServer server) {
    return server.createClient(
        builder -> builder.editOrNewConfig().withRequestRetryBackoffLimit(0).endConfig());
  }
}
