package dev.restmapper.apply;

import static dev.restmapper.apply.OnAServer.actions;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.KubeApiServer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A set as a release has stored it. Every later release has to find all of its members. */
class SavedRecordIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final MappedKubernetesClient client = MappedKubernetesClient.wrap(server.admin());

  /**
   * A create makes its sender the manager of every field, so the managers are put back after it.
   */
  private void restore(HasMetadata saved) {
    var managers = Map.of("managedFields", saved.getMetadata().getManagedFields());
    saved.getMetadata().setResourceVersion(null);
    client.resource(saved).create();
    client
        .resource(saved)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            client.getKubernetesSerialization().asJson(Map.of("metadata", managers)));
  }

  @Test
  void theSetOf030IsPrunedWhole() throws IOException {
    List<HasMetadata> saved =
        client.load(new FileInputStream("src/test/resources/saved/apply-set-0.3.0.yaml")).items();
    saved.forEach(this::restore);

    ApplyResult result =
        ApplySet.builder(client, "default", "shop")
            .build()
            .apply(List.of(OnAServer.configMap("new")));

    assertThat(actions(result))
        .containsExactlyInAnyOrder(
            "CREATED new",
            "PRUNED web",
            "PRUNED blue",
            "PRUNED red",
            "KEPT shop-front",
            "KEPT shop-back",
            "KEPT widgets.example.com");
  }
}
