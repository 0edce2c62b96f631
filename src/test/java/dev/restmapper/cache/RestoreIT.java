package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.KubeApiServer;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A control plane whose etcd goes back in time. */
@Tag("slow")
class RestoreIT extends OnARealServer {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  RestoreIT() {
    super(server);
  }

  @Test
  void theCacheIsNotSyncedWithObjectsThatTheBackupLacks() throws IOException {
    installWithObjects();
    String backup = server.backUp();
    // A server that starts writes too, and would otherwise pass the cache's version again.
    for (int i = 0; i < 100; i++) {
      int size = i;
      apply("a", "later", object -> object.setAdditionalProperty("size", size));
    }
    open("admin", options -> options);
    assertThat(cache.count(widget)).isEqualTo(4);
    server.crash();
    awaitState(CacheState.STALLED);
    server.restore(backup);
    awaitState(CacheState.SYNCED);
    assertThat(cache.get(widget, "a", "later")).isEmpty();
    assertThat(cache.count(widget)).isEqualTo(3);
  }
}
