package dev.restmapper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.ReplicationController;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.AppsAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.BatchAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.ExtensionsAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.V1BatchAPIGroupDSL;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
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
  @SuppressWarnings("deprecation") // Programs still pass items to delete.
  void norIsItByAnOperationThatHasItsOwnClassInFabric8() {
    ObjectMeta generated = new ObjectMetaBuilder().withGenerateName("x").withNamespace("a").build();
    ServiceAccount account = new ServiceAccountBuilder().withMetadata(generated).build();
    ServiceAccount created = client.serviceAccounts().resource(account).create();
    Pod pod = new PodBuilder().withMetadata(generated).build();
    Job job = new JobBuilder().withMetadata(generated).build();
    InputStream file = new ByteArrayInputStream("apiVersion: v1\nkind: Pod".getBytes(UTF_8));
    Stream.<Runnable>of(
            client.serviceAccounts().resource(account)::delete,
            client.pods().resource(pod)::delete,
            client.pods().inNamespace("a").resource(pod).withGracePeriod(0)::delete,
            client.pods().inAnyNamespace().resource(pod).dryRun(false)::delete,
            client.inNamespace("a").pods().load(file)::delete,
            () -> client.pods().delete(pod),
            () -> client.pods().dryRun(false).delete(pod),
            () -> client.serviceAccounts().delete(List.of(created, account)),
            client.resources(Pod.class).resource(pod)::delete,
            client.services().resource(new Service())::delete,
            client.replicationControllers().resource(new ReplicationController())::delete,
            client.apps().deployments().inNamespace("a").resource(new Deployment())::delete,
            client.apps().statefulSets().resource(new StatefulSet())::delete,
            client.batch().v1().jobs().resource(job)::delete,
            client.extensions().jobs().resource(job)::delete,
            client.adapt(AppsAPIGroupDSL.class).deployments().resource(new Deployment())::delete,
            client.adapt(BatchAPIGroupDSL.class).v1().jobs().resource(job)::delete,
            client.adapt(V1BatchAPIGroupDSL.class).jobs().resource(job)::delete,
            client.apps().adapt(ExtensionsAPIGroupDSL.class).jobs().resource(job)::delete,
            client
                    .certificates()
                    .v1()
                    .certificateSigningRequests()
                    .resource(new CertificateSigningRequest())
                ::delete)
        .forEach(
            delete ->
                assertThatThrownBy(delete::run)
                    .isInstanceOf(KubernetesClientException.class)
                    .hasMessageContaining("has no name"));

    assertThat(client.serviceAccounts().resource(created).delete()).hasSize(1);
    client.serviceAccounts().resource(account).create();
    client.serviceAccounts().inNamespace("a").delete();
    assertThat(other.serviceAccounts().inNamespace("a").list().getItems()).isEmpty();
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
