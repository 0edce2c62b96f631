package dev.restmapper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("fabric8")
class OwnerOfIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final HasMetadata CHILD = Crds.object("v1", "ConfigMap", "default", "child");

  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private final String group = Crds.newGroup();

  /** Its own namespace is not the child's, and it learns of changes only through its own calls. */
  @AutoClose
  private final MappedKubernetesClient client =
      MappedKubernetesClient.wrap(
          Clients.recording(server.config("admin").withNamespace("other").build(), requests::add),
          options -> options.pollInterval(Duration.ZERO));

  /** Installs a CRD with one object, and returns a reference to it in the first version. */
  private static OwnerReference install(CustomResourceDefinition crd) {
    Crds.install(server.admin(), crd);
    var mapping = Crds.mapping(crd);
    Crds.put(server.admin(), crd, mapping.isNamespaced() ? "default" : null, "owner");
    return referenceTo(
        server.admin().genericKubernetesResources(mapping.toContext()).withName("owner").get());
  }

  private static OwnerReference referenceTo(HasMetadata owner) {
    return new OwnerReferenceBuilder()
        .withApiVersion(owner.getApiVersion())
        .withKind(owner.getKind())
        .withName(owner.getMetadata().getName())
        .withUid(owner.getMetadata().getUid())
        .build();
  }

  private static OwnerReference defaultNamespace() {
    return referenceTo(server.admin().namespaces().withName("default").get());
  }

  @Test
  void findsAnOwnerOfEitherScopeWithOneRequest() {
    OwnerReference namespaced = install(Crds.widgets(group));
    OwnerReference clusterScoped = defaultNamespace();
    client.mapper().snapshot();
    requests.clear();

    for (OwnerReference reference : List.of(namespaced, clusterScoped)) {
      assertThat(client.inNamespace("third").adapt(MappedKubernetesClient.class))
          .extracting(derived -> referenceTo(derived.ownerOf(CHILD, reference).orElseThrow()))
          .isEqualTo(reference);
    }
    assertThat(requests)
        .containsExactly(
            "GET /apis/" + group + "/v1/namespaces/default/widgets/owner",
            "GET /api/v1/namespaces/default");

    HasMetadata clusterScopedChild = Crds.object("v1", "Node", null, "child");
    assertThat(client.ownerOf(clusterScopedChild, clusterScoped)).isPresent();
    assertThat(client.ownerOf(clusterScopedChild, namespaced)).isEmpty();
  }

  @Test
  void prefersTheReferencesVersionAndOutlivesIt() {
    OwnerReference inV2 = install(Crds.of(group, "Widget", "widgets", true, "v2", "v1"));
    OwnerReference inV1 = inV2.edit().withApiVersion(group + "/v1").build();
    assertThat(client.ownerOf(CHILD, inV1).orElseThrow().getApiVersion()).endsWith("/v1");

    server.admin().resource(Crds.of(group, "Widget", "widgets", true, "v2", "-v1")).patch();
    Waits.until(() -> server.admin().getApiResources(group + "/v1") == null);
    Waits.untilPasses(
        () -> assertThat(referenceTo(client.ownerOf(CHILD, inV1).orElseThrow())).isEqualTo(inV2));

    long misses = client.mapper().status().misses();
    assertThat(client.ownerOf(CHILD, inV1)).isPresent();
    assertThat(client.mapper().status().misses()).isEqualTo(misses);
  }

  @Test
  void anOutdatedPluralOrScopeIsNotAMissingOwner() {
    CustomResourceDefinition first = Crds.widgets(group);
    OwnerReference old = install(first);
    assertThat(client.ownerOf(CHILD, old)).isPresent();
    Crds.uninstall(server.admin(), first);
    OwnerReference renewed = install(Crds.of(group, "Widget", "things", false, "v1"));

    assertThat(client.ownerOf(CHILD, renewed)).isPresent();
    assertThat(client.ownerOf(CHILD, old)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"widgets", "things"})
  void anOutdatedScopeDoesNotMakeAReferenceMalformed(String plural) {
    HasMetadata clusterScopedChild = Crds.object("v1", "Node", null, "child");
    assertThat(client.ownerOf(clusterScopedChild, install(Crds.widgets(group)))).isEmpty();
    try (var outdated = MappedKubernetesClient.wrap(server.client("admin"))) {
      outdated.mapper().snapshot();
      Crds.uninstall(server.admin(), Crds.widgets(group));
      OwnerReference renewed = install(Crds.of(group, "Widget", plural, false, "v1"));
      assertThat(outdated.ownerOf(clusterScopedChild, renewed)).isPresent();
    }
  }

  @Test
  void isEmptyForAnOwnerThatIsGoneAbsentOrMalformed() {
    OwnerReference good = defaultNamespace();
    assertThat(
            List.of(
                good.edit().withName("gone").build(),
                good.edit().withName("default?x=é#").build(),
                good.edit().withUid("another").build(),
                good.edit().withApiVersion(group + "/v1").build(),
                good.edit().withKind("Nothing").build()))
        .allSatisfy(reference -> assertThat(client.ownerOf(CHILD, reference)).isEmpty());

    requests.clear();
    assertThat(
            List.of(
                new OwnerReference(),
                good.edit().withApiVersion("a/b/c").build(),
                good.edit().withKind("").build(),
                good.edit().withUid(null).build(),
                good.edit().withName("").build(),
                good.edit().withName("..").build(),
                good.edit().withName("default/status").build()))
        .allSatisfy(reference -> assertThat(client.ownerOf(CHILD, reference)).isEmpty());
    assertThat(requests).isEmpty();
  }

  @Test
  void aMissThatTheLimitRefusesIsNotAnAbsence() {
    OwnerReference absent = defaultNamespace().edit().withApiVersion("absent.io/v1").build();
    try (var limited =
        MappedKubernetesClient.wrap(
            server.client("admin"),
            options -> options.reloadLimit(1, Duration.ofHours(1)).pollInterval(Duration.ZERO))) {
      limited.mapper().snapshot();
      assertThat(limited.ownerOf(CHILD, absent)).as("takes the only token").isEmpty();
      OwnerReference unseen = install(Crds.widgets(group));

      assertThatThrownBy(() -> limited.ownerOf(CHILD, unseen))
          .isInstanceOf(DiscoveryUnavailableException.class)
          .hasMessageContaining("reload limit");
      assertThat(limited.ownerOf(CHILD, absent)).as("proven before").isEmpty();
    }
  }

  @Test
  void manyAbsentOwnersWaitForTheirTurn() {
    OwnerReference absent = defaultNamespace().edit().withApiVersion(group + "/v1").build();
    try (var limited =
        MappedKubernetesClient.wrap(
            server.client("admin"), options -> options.reloadLimit(1, Duration.ofMillis(500)))) {
      for (String uid : List.of("a", "b", "c")) {
        assertThat(limited.ownerOf(CHILD, absent.edit().withUid(uid).build())).isEmpty();
      }
      assertThat(limited.mapper().status().throttledMisses()).isPositive();
    }
  }

  @Test
  void aRefusalOrAnOutageThrows() {
    OwnerReference owner = defaultNamespace();
    try (var nobody = MappedKubernetesClient.wrap(server.client(server.newUser()))) {
      assertThatThrownBy(() -> nobody.ownerOf(CHILD, owner))
          .isInstanceOfSatisfying(
              KubernetesClientException.class, e -> assertThat(e.getCode()).isEqualTo(403));
    }
    try (FaultProxy proxy = new FaultProxy(server.port());
        var cutOff =
            MappedKubernetesClient.wrap(
                Clients.of(
                    server
                        .config("admin")
                        .withMasterUrl("https://127.0.0.1:" + proxy.port())
                        .withRequestRetryBackoffLimit(0)))) {
      assertThat(cutOff.ownerOf(CHILD, owner)).isPresent();
      proxy.refuse(true);
      assertThatThrownBy(() -> cutOff.ownerOf(CHILD, owner))
          .isInstanceOf(KubernetesClientException.class);
      assertThatThrownBy(() -> cutOff.ownerOf(CHILD, owner.edit().withKind("Nothing").build()))
          .isInstanceOf(DiscoveryUnavailableException.class);
    }
  }

  @Test
  void aGatewaysNotFoundIsNotAMissingOwner() throws Exception {
    try (LoopbackServer gateway = new LoopbackServer(Map.of());
        var behind =
            MappedKubernetesClient.wrap(
                Clients.of(Clients.config(gateway.url())), client.mapper())) {
      gateway.fault = exchange -> LoopbackServer.send(exchange, 404, "<p>No route".getBytes(UTF_8));
      assertThatThrownBy(() -> behind.ownerOf(CHILD, defaultNamespace()))
          .hasMessageContaining("a 404 that names no object");
    }
  }
}
