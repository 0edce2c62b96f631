package dev.restmapper.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that must not reach further than they were asked to, and the client's own CRD writes. */
@Tag("fabric8")
@Tag("http")
class ScopeIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private final MappedKubernetesClient client =
      MappedKubernetesClient.wrap(Clients.recording(server.config("admin").build(), requests::add));
  private final KubernetesClient other = server.admin();
  private final String group = Crds.newGroup();

  @Group("wide.example.com")
  @Version("v1")
  @SuppressWarnings("serial")
  public static final class Lamp extends CustomResource<Void, Void> implements Namespaced {}

  @Group("rescoped.example.com")
  @Version("v1")
  @SuppressWarnings("serial")
  public static final class Desk extends CustomResource<Void, Void> implements Namespaced {}

  @BeforeAll
  static void createNamespaces() {
    List.of("a", "b").forEach(server::createNamespace);
  }

  @AfterEach
  void close() {
    client.close();
  }

  private static List<String> names(List<? extends HasMetadata> objects) {
    return objects.stream().map(object -> object.getMetadata().getName()).toList();
  }

  @Test
  void aCorrectionNeverWidensADelete() {
    CustomResourceDefinition crd = Crds.of("wide.example.com", "Lamp", "lamps", false, "v1");
    Crds.install(other, crd);
    List.of("x", "y").forEach(name -> Crds.put(other, crd, null, name));
    var lamps = client.resources(Lamp.class);
    Stream.<Runnable>of(
            lamps.inNamespace("a")::delete,
            lamps::delete,
            lamps.inNamespace("a").withoutLabel("kept").withGracePeriod(0)::delete,
            client.inNamespace("a").resources(Lamp.class)::delete,
            client.genericKubernetesResources("wide.example.com/v1", "Lamp").inNamespace("a")
                ::delete)
        .forEach(
            delete ->
                assertThatThrownBy(delete::run)
                    .isInstanceOf(KubernetesClientException.class)
                    .hasMessageContainingAll("lamps", "cluster-scoped", "inAnyNamespace"));
    assertThat(requests).noneMatch(request -> request.startsWith("DELETE"));
    assertThat(lamps.inNamespace("a").withName("x").delete()).hasSize(1);
    assertThat(lamps.inAnyNamespace().delete()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"list", "generic list", "informer", "watch"})
  void aClusterScopedKindThatComesBackNamespacedShowsNoOtherNamespace(String call)
      throws Exception {
    String desks = "rescoped.example.com";
    CustomResourceDefinition before = Crds.of(desks, "Desk", "desks", false, "v1");
    CustomResourceDefinition after = Crds.of(desks, "Desk", "desks", true, "v1");
    Crds.install(other, before);
    GroupKind kind = new GroupKind(desks, "Desk");
    assertThat(client.mapper().mappingFor(kind).isNamespaced()).isFalse();
    Crds.uninstall(other, before);
    Crds.install(other, after);
    try {
      Crds.put(other, after, "a", "theirs");
      Crds.put(other, after, "b", "ours");
      var typed = client.resources(Desk.class).inNamespace("b");
      List<String> seen =
          switch (call) {
            case "list" -> names(typed.list().getItems());
            case "generic list" ->
                names(
                    client
                        .genericKubernetesResources(desks + "/v1", "Desk")
                        .inNamespace("b")
                        .list()
                        .getItems());
            case "informer" -> {
              try (var informer = typed.inform()) {
                Waits.until(() -> names(informer.getStore().list()).contains("ours"));
                yield names(informer.getStore().list());
              }
            }
            default -> firstEventOf(typed, after);
          };
      assertThat(seen).containsExactly("ours");
      assertThat(client.mapper().mappingFor(kind).isNamespaced()).as("healed").isTrue();
    } finally {
      Crds.uninstall(other, after);
    }
  }

  private List<String> firstEventOf(
      NonNamespaceOperation<Desk, ?, ?> desks, CustomResourceDefinition crd) throws Exception {
    CompletableFuture<Desk> first = new CompletableFuture<>();
    Watcher<Desk> watcher =
        new Watcher<>() {
          @Override
          public void eventReceived(Action action, Desk desk) {
            first.complete(desk);
          }

          @Override
          public void onClose(WatcherException cause) {
            first.completeExceptionally(cause);
          }
        };
    var all = other.genericKubernetesResources(Crds.mapping(crd).toContext());
    String version = all.list().getMetadata().getResourceVersion();
    try (Watch watch = desks.withResourceVersion(version).watch(watcher)) {
      List.of("a", "b").forEach(namespace -> all.inNamespace(namespace).delete());
      return names(List.of(first.get()));
    }
  }

  @Test
  void anItemWithNoNameIsNotDeletedWithItsWholeCollection() {
    CustomResourceDefinition crd = Crds.widgets(group);
    Crds.install(other, crd);
    ObjectMeta generated = new ObjectMetaBuilder().withGenerateName("x").withNamespace("a").build();
    ConfigMap map = new ConfigMapBuilder().withMetadata(generated).build();
    assertThat(client.resource(map).create().getMetadata().getName()).startsWith("x");
    Stream.<Runnable>of(
            client.resource(map)::delete,
            client.resource(map).inNamespace("a").withGracePeriod(0)::delete,
            client.resource(new ConfigMap())::delete,
            client.resource("apiVersion: v1\nkind: Namespace")::delete,
            client.resource(new PodBuilder().withMetadata(generated).build())::delete,
            client.resource(Crds.object(group + "/v1", "Widget", "a", null))::delete,
            client.resource(Crds.object(group + "/v1", "Widget", "a", "/"))::delete,
            client.configMaps().resource(map)::delete,
            () -> client.resourceList(map).resources().forEach(each -> each.delete()))
        .forEach(delete -> assertThatThrownBy(delete::run).hasMessageContaining("has no name"));
    assertThat(requests).noneMatch(request -> request.startsWith("DELETE"));
  }

  @Test
  void theMapperAndACacheWaitForACrdThatTheClientHasCreated() {
    DynamicRestMapper mapper = client.mapper();
    mapper.snapshot();
    try (var cache = DynamicResourceCache.builder(client, mapper).build()) {
      List<Function<GroupKind, Object>> questions =
          List.of(
              mapper::mappingFor,
              cache::list,
              kind -> mapper.resolve("widgets." + kind.group()),
              kind -> mapper.findAsync(kind).join().orElseThrow(),
              kind -> mapper.snapshot().mappingFor(kind));
      for (int i = 0; i < 40; i++) {
        String own = Crds.newGroup();
        client.resource(Crds.widgets(own)).create();
        assertThat(questions.get(i % questions.size()).apply(new GroupKind(own, "Widget")))
            .isNotNull();
      }
    }
  }

  @Test
  void theObjectsOfARefusedCrdDoNotGoIntoTheCrdThatHasTheirKind() {
    CustomResourceDefinition holder = Crds.widgets(group);
    Crds.install(other, holder);
    CustomResourceDefinition rival = Crds.of(group, "Widget", "widgetry", true, "v1");
    GenericKubernetesResource widget = Crds.object(group + "/v1", "Widget", "a", "w");
    Stream.<Runnable>of(client.resourceList(rival, widget)::create, () -> client.resource(widget))
        .forEach(
            write ->
                assertThatThrownBy(write::run)
                    .isInstanceOf(NoKindMatchException.class)
                    .hasMessageContainingAll("widgetry." + group, "Conflict", "is already in use"));
    assertThat(client.mapper().status().reloads().get("await")).as("at once").isLessThan(8);
    assertThat(
            client
                .genericKubernetesResources(group + "/v1", "Widget")
                .inAnyNamespace()
                .list()
                .getItems())
        .isEmpty();
  }

  @Test
  void aVersionGoesOnceItsCrdIsReadAndAgrees() {
    CustomResourceDefinition crd = Crds.of(group, "Widget", "widgets", true, "v1", "v2");
    Crds.install(other, crd);
    GroupVersionKind retired = new GroupVersionKind(group, "v2", "Widget");
    assertThat(client.mapper().find(retired)).isPresent();
    other
        .resource(Crds.of(group, "Widget", "widgets", true, "v1", "-v2"))
        .forceConflicts()
        .serverSideApply();
    Waits.until(() -> client.mapper().refresh().find(retired).isEmpty());
    assertThat(requests)
        .anyMatch(request -> request.endsWith("/customresourcedefinitions/widgets." + group));
    assertThat(client.mapper().findProven(retired.groupKind())).isPresent();
  }
}
