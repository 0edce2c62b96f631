package dev.restmapper.testing;

import dev.restmapper.support.KubeApiServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.junit.jupiter.api.extension.RegisterExtension;

class DiscoveryContractIT extends DiscoveryContract {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  @Override
  KubernetesClient client() {
    return server.admin();
  }
}
