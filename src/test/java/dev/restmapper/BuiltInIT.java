package dev.restmapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Kubectl;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** CI runs this on every release that is recorded. */
@Tag("any-server")
class BuiltInIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final DiscoverySnapshot recorded =
      Snapshots.builtIn(server.admin().getKubernetesVersion().getGitVersion());

  @Test
  void theRecordingIsWhatTheServerLists() {
    try (var mapper = DynamicRestMapper.create(server.admin())) {
      assertThat(mapper.snapshot().mappings()).isEqualTo(recorded.mappings());
      assertThat(mapper.snapshot()).isEqualTo(recorded);
    }
  }

  @Test
  void itsPreferredResourcesAreTheRowsOfKubectl() {
    assertThat(recorded.preferred())
        .hasSizeGreaterThan(50)
        .map(Kubectl::row)
        .isEqualTo(new Kubectl(server).apiResources());
  }
}
