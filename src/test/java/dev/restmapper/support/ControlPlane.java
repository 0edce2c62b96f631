package dev.restmapper.support;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Three kube-apiservers on one etcd, for a test class. The last can be made to hear from it late,
 * or not at all.
 */
public final class ControlPlane implements BeforeAllCallback, AfterAllCallback {
  private final List<KubeApiServer> servers = new ArrayList<>(List.of(new KubeApiServer()));
  private FaultProxy wayToEtcd;

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    KubeApiServer first = servers.get(0);
    first.beforeAll(context);
    wayToEtcd = new FaultProxy(first.etcdPort());
    servers.add(first.startPeer(first.etcdPort()));
    servers.add(first.startPeer(wayToEtcd.port()));
    servers.forEach(KubeApiServer::awaitReady);
  }

  public List<KubeApiServer> servers() {
    return servers;
  }

  public KubeApiServer server(int index) {
    return servers.get(index);
  }

  public void setLagOfLast(Duration lag) {
    wayToEtcd.setLag(lag);
  }

  /** Keeps the last server from reaching etcd, until this is called with false. */
  public void cutOffLast(boolean cut) {
    wayToEtcd.refuse(cut);
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    for (KubeApiServer server : Lists.reverse(servers)) {
      server.close();
    }
    if (wayToEtcd != null) {
      wayToEtcd.close();
    }
  }
}
