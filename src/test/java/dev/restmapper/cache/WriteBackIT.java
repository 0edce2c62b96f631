package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Kubectl;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Objects that kubectl has applied, read from a cache. */
class WriteBackIT extends OnARealServer {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final GroupKind SECRET = new GroupKind("", "Secret");

  WriteBackIT() {
    super(server);
  }

  private void kubectlApply(String name, String data) {
    String manifest =
        "{apiVersion: v1, kind: Secret, metadata: {namespace: a, name: %s}, data: {%s}}";
    byte[] input = ("---\n" + manifest.formatted(name, data)).getBytes(UTF_8);
    new Kubectl(server).pipe(input, "apply", "-f-").success();
  }

  @Test
  void aCopyThatIsWrittenBackLeavesKubectlAbleToRemoveAKey() {
    kubectlApply("written", "kept: YQ==, removed: Yg==");
    open("admin", options -> options);
    GenericKubernetesResource copy = cache.get(SECRET, "a", "written").orElseThrow();
    copy.getMetadata().setLabels(Map.of("seen", "yes"));
    assertThat(client.resource(copy).update().getMetadata().getManagedFields())
        .anyMatch(entry -> entry.getManager().startsWith("kubectl"));
    kubectlApply("written", "kept: YQ==");
    assertThat(admin.secrets().inNamespace("a").withName("written").get().getData())
        .containsOnlyKeys("kept");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void metadataOnlyHoldsNoneOfASecretsData(boolean keepManagedFields) {
    kubectlApply("private", "password: aHVudGVyMg==");
    open(
        "admin",
        options ->
            (keepManagedFields ? options.keepManagedFields() : options)
                .everyKind(KindOptions::metadataOnly));
    assertThat(cache.view(SECRET).get("a", "private").orElseThrow().json())
        .doesNotContain("aHVudGVyMg");
  }
}
