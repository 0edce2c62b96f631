package dev.restmapper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.collect.Lists;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Logs;
import dev.restmapper.support.Mirror;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.policy.v1beta1.PodDisruptionBudgetBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("fabric8")
class MappedClientIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private final MappedKubernetesClient client =
      MappedKubernetesClient.wrap(Clients.recording(server.config("admin").build(), requests::add));
  private final KubernetesClient other = server.admin();
  private final String group = Crds.newGroup();

  @AfterEach
  void close() {
    client.close();
  }

  private static GenericKubernetesResource widget(String group) {
    return Crds.object(group + "/v1", "Widget", null, "a");
  }

  @Test
  void aManifestWithACrdAndItsInstanceWorksTwentyTimes() throws Exception {
    AtomicInteger rounds = new AtomicInteger();
    // In parallel, because the server stalls each first create for 2 s.
    Waits.together(
        20,
        () -> {
          int round = rounds.getAndIncrement();
          String own = Crds.newGroup();
          List<HasMetadata> items =
              round % 2 == 0
                  ? List.of(Crds.widgets(own), widget(own))
                  : List.of(widget(own), Crds.widgets(own));
          String yaml =
              items.stream()
                  .map(client.getKubernetesSerialization()::asYaml)
                  .collect(Collectors.joining());
          var manifest = client.load(new ByteArrayInputStream(yaml.getBytes(UTF_8)));
          assertThat(round % 4 < 2 ? manifest.create() : manifest.serverSideApply())
              .extracting(HasMetadata::getKind)
              .isEqualTo(Lists.transform(items, HasMetadata::getKind));
          assertThat(manifest.get()).doesNotContainNull();
          assertThat(manifest.withTimeout(60, SECONDS).delete()).isNotEmpty();
          assertThat(manifest.get()).containsOnlyNulls();
        });
  }

  @Test
  void twoCallsWithNoWaitWorkTwentyTimes() {
    for (int i = 0; i < 20; i++) {
      String own = Crds.newGroup();
      client.resource(Crds.widgets(own)).create();
      assertThat(
              i < 3
                  ? client.resource(widget(own)).create()
                  : client.resource(widget(own)).serverSideApply())
          .isNotNull();
    }
  }

  @Test
  void aKindWithOneOfFabric8sOwnClassesIsWaitedForToo() {
    CustomResourceDefinition crd =
        Crds.of("gateway.networking.k8s.io", "GatewayClass", "gatewayclasses", false, "v1");
    crd.getMetadata()
        .setAnnotations(Map.of("api-approved.kubernetes.io", "unapproved, for a test"));
    var gatewayClass =
        new io.fabric8.kubernetes.api.model.gatewayapi.v1.GatewayClassBuilder()
            .withNewMetadata()
            .withName("a")
            .endMetadata()
            .build();
    assertThat(client.resourceList(crd, gatewayClass).serverSideApply()).hasSize(2);
    assertThat(requests).contains("GET /apis");
  }

  @Test
  void aMistypedKindOrADryRunWritesNothing() {
    assertThatThrownBy(
            client.resourceList(
                    Crds.widgets(group),
                    widget(group),
                    Crds.object(group + "/v1", "Wigdet", null, "b"))
                ::create)
        .isInstanceOf(NoKindMatchException.class)
        .hasMessageContainingAll("Wigdet", "this list define " + group + "/v1 Widget.");
    assertThatThrownBy(client.resourceList(Crds.widgets(group), widget(group)).dryRun()::create)
        .hasMessageContainingAll("dry run", "Widget", "Apply the CRD first");
    assertThat(requests).allMatch(Clients::isDiscovery);
    client.resource(Crds.widgets(group)).dryRun().create();
    assertThat(client.supports(group + "/v1", "Widget")).isFalse();
    assertThat(client.mapper().status().reloads())
        .containsEntry("await", 0L)
        .containsEntry("invalidate", 0L);
  }

  private List<CustomResourceDefinition> lives() {
    return List.of(
        Crds.of(group, "Widget", "widgets", false, "v1"),
        Crds.widgets(group),
        Crds.of(group, "Widget", "widgetry", true, "v1"),
        Crds.of(group, "Widget", "widgetry", false, "v1"),
        Crds.widgets(group),
        Crds.of(group, "Widget", "widgets", false, "v1"));
  }

  @Test
  void afterItsOwnRecreationTheNextCallIsRight() {
    for (CustomResourceDefinition crd : lives()) {
      client.resource(crd).create();
      assertThat(client.resource(widget(group)).serverSideApply().getMetadata().getNamespace())
          .isEqualTo(crd.getSpec().getScope().equals("Cluster") ? null : "default");
      client.resource(crd).delete();
      Waits.until(() -> client.resource(crd).get() == null);
    }
  }

  @Test
  void afterAnothersRecreationTheCallAfterOneFailureIsRight() {
    boolean first = true;
    for (CustomResourceDefinition crd : lives()) {

      Crds.install(other, crd);
      Crds.put(other, crd, crd.getSpec().getScope().equals("Cluster") ? null : "default", "a");
      GenericKubernetesResource found = client.resource(widget(group)).get();
      assertThat(first ? found : client.resource(widget(group)).get()).isNotNull();
      first = false;
      Crds.uninstall(other, crd);
    }
  }

  @Test
  void withTheWatchOnNoCallHasToFail() {
    try (var mapper = DynamicRestMapper.builder(other).watchCrds().build()) {
      KubernetesClient watching = MappedKubernetesClient.wrap(other, mapper);
      Mirror mirror = Mirror.of(mapper);
      server.createNamespace("elsewhere");
      for (CustomResourceDefinition crd : lives()) {
        boolean namespaced = crd.getSpec().getScope().equals("Namespaced");
        Crds.install(other, crd);
        Crds.put(other, crd, namespaced ? "elsewhere" : null, "a");
        mirror.awaitExactly(group, crd);
        assertThat(
                watching
                    .genericKubernetesResources(group + "/v1", "Widget")
                    .inNamespace("default")
                    .list()
                    .getItems())
            .hasSize(namespaced ? 0 : 1);
        Crds.uninstall(other, crd);
      }
    }
  }

  /** The server has it as "mice", and namespaced. */
  @Group("zoo.example.com")
  @Version("v1")
  @io.fabric8.kubernetes.model.annotation.Plural("mouses")
  public static final class Mouse extends CustomResource<Void, Void> {
    private static final long serialVersionUID = 1L;
  }

  @Test
  void aClassWithTheWrongPluralAndScopeWorksWithOneWarning() throws Exception {
    Crds.install(other, Crds.of("zoo.example.com", "Mouse", "mice", true, "v1"));
    Mouse mouse = new Mouse();
    mouse.setMetadata(new ObjectMetaBuilder().withName("jerry").build());
    try (Logs logs = new Logs()) {
      assertThat(client.resource(mouse).serverSideApply().getMetadata().getNamespace())
          .isEqualTo("default");
      assertThat(client.inNamespace("default").resources(Mouse.class).list().getItems()).hasSize(1);
      try (SharedIndexInformer<Mouse> informer =
          client.informers().sharedIndexInformerFor(Mouse.class, 0).run()) {
        Waits.until(() -> informer.getStore().listKeys().equals(List.of("default/jerry")));
      }
      assertThat(logs.warnings()).singleElement().asString().contains("Mouse", "mouses", "mice");
    }
  }

  @Test
  void warmSupportsAndMissingObjectsCostNoDiscovery() {
    Crds.install(other, Crds.widgets(group));
    assertThat(client.supports(Pod.class)).isTrue();
    requests.clear();
    assertThat(IntStream.range(0, 1000))
        .allMatch(i -> client.supports(Pod.class) && client.supports(group + "/v1", "Widget"));
    assertThat(requests).isEmpty();
    assertThat(client.resource(widget(group)).get()).isNull();
    assertThat(client.pods().withName("absent").get()).isNull();
    assertThatThrownBy(client.resource(widget(group)).inNamespace("absent")::serverSideApply)
        .hasMessageContaining("not found");
    client.mapper().snapshot();
    assertThat(requests).hasSize(3).noneMatch(Clients::isDiscovery);
  }

  @Test
  void builtInTypedCallsWorkWhileDiscoveryIsDown() {
    try (var stranger = server.client("stranger");
        var refused = DynamicRestMapper.create(stranger)) {
      KubernetesClient blind = MappedKubernetesClient.wrap(client, refused);
      ConfigMap map =
          new ConfigMapBuilder().withNewMetadata().withName(group).endMetadata().build();
      assertThatThrownBy(() -> blind.supports(group + "/v1", "Widget"))
          .isInstanceOf(DiscoveryUnavailableException.class);
      blind.resourceList(map).create();
      assertThat(blind.resource(map).get()).isNotNull();
      assertThat(blind.resources(ConfigMap.class).withName(group).delete()).hasSize(1);
      assertThat(blind.configMaps().withName(group).get()).isNull();
      assertThat(requests).hasSize(4).noneMatch(Clients::isDiscovery);
    }
  }

  @Test
  void aRetiredBuiltInVersionSaysWhatIsServed() {
    var retired =
        new PodDisruptionBudgetBuilder().withNewMetadata().withName("a").endMetadata().build();
    var e = catchThrowableOfType(KubernetesClientException.class, client.resource(retired)::create);
    assertThat(e).hasMessageContaining("Did you mean policy/v1 poddisruptionbudgets");
    assertThat(e.getCode()).isEqualTo(404);
    assertThat(client.resource(retired).get()).isNull();
  }

  @Test
  void ordinaryCallsAreUnchanged() {
    Crds.install(other, Crds.widgets(OrdinaryCalls.GROUP));
    Waits.untilPasses(() -> other.resources(OrdinaryCalls.Widget.class).inform().close());
    OrdinaryCalls.assertSame(server.config("admin").build());
  }
}
