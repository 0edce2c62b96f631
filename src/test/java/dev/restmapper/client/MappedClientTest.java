package dev.restmapper.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.WatchState;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Heap;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockExtension;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.builder.TypedVisitor;
import io.fabric8.kubernetes.api.model.APIServiceBuilder;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesList;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.NamespacedKubernetesClient;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.server.mock.EnableKubernetesMockClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.openshift.client.OpenShiftClient;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("fabric8")
class MappedClientTest {
  private static final String API = "example.com/v1";

  @Nested
  @ExtendWith(DiscoveryMockExtension.class)
  class WithDiscovery {
    DiscoveryMockServer server;
    MappedKubernetesClient client;

    @Test
    void everyDerivedClientGoesThroughTheMapper() {
      try (NamespacedKubernetesClient stock = server.createClient()) {
        RequestConfig requestConfig =
            new RequestConfigBuilder(stock.getConfiguration().getRequestConfig())
                .withRequestTimeout(5000)
                .build();
        List<KubernetesClient> clients =
            List.of(
                client.inNamespace("a"),
                client.inAnyNamespace(),
                client.newClient(requestConfig).adapt(KubernetesClient.class),
                client.withRequestConfig(requestConfig).call(derived -> derived),
                MappedKubernetesClient.wrap(stock.inNamespace("a")),
                MappedKubernetesClient.wrap(client),
                MappedKubernetesClient.wrap(client, client.mapper()),
                MappedKubernetesClient.wrap(stock.adapt(OpenShiftClient.class)));
        GenericKubernetesResource mistyped = Crds.object("apps/v1", "Deploymnet", "a", "x");
        for (KubernetesClient each : clients) {
          List<Runnable> calls =
              List.of(
                  () -> each.resource(mistyped),
                  () -> each.resourceList(mistyped).inNamespace("b").create(),
                  () -> each.genericKubernetesResources("apps/v1", "Deploymnet"));
          calls.forEach(
              call ->
                  assertThatThrownBy(call::run)
                      .isInstanceOf(NoKindMatchException.class)
                      .hasMessageContaining("Deployment"));
          assertThat(each.supports("apps/v1", "Scale")).isFalse();
        }
        assertThat(MappedKubernetesClient.wrap(stock.inNamespace("a")).getNamespace())
            .isEqualTo("a");
        assertThat(MappedKubernetesClient.wrap(client).mapper()).isSameAs(client.mapper());
      }
    }

    @Test
    void closingEitherSideClosesBothAndOnlyAnOwnedMapper() {
      for (boolean closeStock : List.of(true, false)) {
        KubernetesClient stock = server.createClient();
        MappedKubernetesClient wrapped = MappedKubernetesClient.wrap(stock);
        (closeStock ? stock : wrapped).close();
        assertThat(stock.getHttpClient().isClosed()).isTrue();
        assertThat(wrapped.getHttpClient().isClosed()).isTrue();
        assertThatIllegalStateException().isThrownBy(wrapped.mapper()::snapshot);
      }
      MappedKubernetesClient.wrap(server.createClient(), client.mapper()).close();
      assertThat(client.mapper().resolve("po")).isNotNull();
    }

    @Test
    void aClientHasOneDefaultMapperHoweverOftenItIsWrapped() {
      try (NamespacedKubernetesClient stock = server.createClient()) {
        for (int i = 0; i < 100; i++) {
          if (i == 50) {
            Heap.live();
          }
          KubernetesClient each = i % 2 == 0 ? stock : stock.inNamespace("n" + i);
          assertThat(MappedKubernetesClient.wrap(each).supports("apps/v1", "Deployment")).isTrue();
        }
        assertThat(server.getDiscoveryRequestCount()).isEqualTo(2);
        DynamicRestMapper first = MappedKubernetesClient.wrap(stock).mapper();
        RequestConfig tenant = new RequestConfigBuilder().withImpersonateUsername("tenant").build();
        Supplier<DynamicRestMapper> ofTenant =
            () ->
                MappedKubernetesClient.wrap(stock.newClient(tenant).adapt(KubernetesClient.class))
                    .mapper();
        assertThat(ofTenant.get()).isNotSameAs(first).isSameAs(ofTenant.get());
        first.close();
        assertThat(MappedKubernetesClient.wrap(stock).supports("apps/v1", "Deployment")).isTrue();
      }
    }

    @Test
    void onlyA404CanSayThatATypeIsNotServed() {
      client.mapper().snapshot();
      String pod = "/api/v1/namespaces/test/pods/a";
      server.expect().withPath(pod + "/log").andReturn(200, "404 page not found\n").always();
      server.expect().withPath(pod + "/proxy/x").andReturn(404, "404 page not found\n").always();
      assertThat(client.raw(pod + "/log")).startsWith("404");
      assertThat(client.raw(pod + "/proxy/x")).isNull();
      client.mapper().resolve("pods");
      assertThat(server.getDiscoveryRequestCount()).isEqualTo(2);
    }

    @Test
    void aManifestsObjectsDoNotGoIntoAnotherCrdThoughItsOwnCannotBeRead() {
      client.resource(Crds.widgets("example.com")).create();
      CustomResourceDefinition rival = Crds.of("example.com", "Widget", "widgetry", true, "v1");
      // A reply with no uid is not waited for.
      server
          .expect()
          .post()
          .withPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
          .andReturn(201, rival)
          .once();
      assertThatThrownBy(
              client.resourceList(rival, Crds.object(API, "Widget", "test", "a"))::create)
          .hasMessageContainingAll("widgetry.example.com", "widgets.example.com has that kind");
      var theirs = client.resource(Crds.object(API, "Widget", "test", "a"));
      assertThat(theirs.get()).isNull();
      theirs.create();
      assertThat(client.resourceList(rival, theirs.item()).delete()).isEmpty();
      assertThat(theirs.get()).isNotNull();
    }

    @Test
    void aMapperMadeFromOptionsHasThemAndClosesWithTheClient() {
      MappedKubernetesClient wrapped =
          MappedKubernetesClient.wrap(
              server.createClient(), options -> options.loadOnStart().watchCrds());
      Waits.until(
          () ->
              wrapped.mapper().current().isPresent()
                  && wrapped.mapper().status().watchState() == WatchState.ACTIVE);
      assertThat(MappedKubernetesClient.wrap(wrapped, options -> {}).mapper())
          .isNotSameAs(wrapped.mapper());
      wrapped.close();
      assertThatIllegalStateException().isThrownBy(wrapped.mapper()::snapshot);
    }

    @Test
    void theWaitForItsOwnCrdDoesNotNeedTheUsersExecutor() {
      Executor neverRuns = task -> {};
      try (var wrapped =
          MappedKubernetesClient.wrap(
              server.createClient(), options -> options.executor(neverRuns))) {
        wrapped.resource(Crds.widgets("example.com")).create();
        assertThat(wrapped.resource(Crds.object(API, "Widget", "test", "a")).create()).isNotNull();
      }
    }

    @Test
    void theMockIsOneServerSoWhatItDropsGoesAtOnce() {
      assertThat(client.supports("batch/v1", "Job")).isTrue();
      server.setUnsupported("batch");
      assertThat(client.mapper().refresh().find(new GroupKind("batch", "Job"))).isEmpty();
      client.resource(Crds.widgets("example.com")).create();
      assertThat(client.supports(API, "Widget")).isTrue();
      server.setUnsupported("example.com");
      assertThat(client.mapper().refresh().find(new GroupKind("example.com", "Widget"))).isEmpty();
    }

    @Test
    void aClientThatFabric8DidNotMakeIsRefused() {
      var fake =
          (KubernetesClient)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {KubernetesClient.class},
                  (proxy, method, args) -> null);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> MappedKubernetesClient.wrap(fake))
          .withMessageContaining("KubernetesClientBuilder");
    }

    @Test
    void builtInClassesNeverAskDiscovery() {
      ConfigMap map = new ConfigMapBuilder().withNewMetadata().withName("a").endMetadata().build();
      client.resourceList(map).create();
      assertThat(client.resource(map).get())
          .isEqualTo(client.configMaps().withName("a").get())
          .isNotNull();
      assertThat(client.apps().deployments().withName("absent").get()).isNull();
      assertThat(server.getDiscoveryRequestCount()).isZero();
    }

    @Test
    void inAnOutageClassesAreFollowedAndNothingIsGuessed() {
      server.expectCustomResource(
          CustomResourceDefinitionContext.fromCrd(Crds.widgets(OrdinaryCalls.GROUP)));
      server.expect().get().withPath("/apis").andReturn(503, "").always();
      assertThat(client.resources(OrdinaryCalls.Widget.class).list().getItems()).isEmpty();
      assertThat(client.genericKubernetesResources("v1", "ConfigMap").list().getItems()).isEmpty();
      List<Runnable> unknown =
          List.of(
              () -> client.genericKubernetesResources(API, "Widget"),
              () -> client.supports(API, "Widget"),
              () -> client.hasApiGroup("example.com", true));
      unknown.forEach(
          call -> assertThatThrownBy(call::run).isInstanceOf(DiscoveryUnavailableException.class));
    }

    @Test
    void hasApiGroupSeesAnotherClientsCrdAndIsFreeWhenWarm() {
      assertThat(client.hasApiGroup("example.com", false)).isFalse();
      assertThat(client.hasApiGroup("a/b", true)).isFalse();
      try (var other = server.createClient()) {
        other.resource(Crds.widgets("sub.example.com")).create();
      }
      assertThat(client.hasApiGroup("example.com", true)).isFalse();
      int requests = server.getDiscoveryRequestCount();
      assertThat(client.hasApiGroup("example.com", false)).isTrue();
      assertThat(client.hasApiGroup("sub.example.com", true)).isTrue();
      assertThat(server.getDiscoveryRequestCount()).isEqualTo(requests);
    }

    @Test
    void aManifestCanBeVisitedReadAndDeletedBeforeItsCrdExists() {
      var manifest =
          client.resourceList(Crds.object(API, "Widget", "test", "a"), Crds.widgets("example.com"));
      assertThat(manifest.get()).containsExactly(null, null);
      assertThat(manifest.delete()).isEmpty();
      List<HasMetadata> created =
          manifest
              .accept(
                  new TypedVisitor<ObjectMetaBuilder>() {
                    @Override
                    public void visit(ObjectMetaBuilder metadata) {
                      metadata.addToLabels("visited", "yes");
                    }
                  })
              .create();
      assertThat(created)
          .extracting(HasMetadata::getKind)
          .containsExactly("Widget", "CustomResourceDefinition");
      assertThat(created).allMatch(item -> item.getMetadata().getLabels().containsKey("visited"));
    }

    @Test
    void aTypeThatIsListedButNeverServedCausesNoStorm() {
      server.expectCustomResource(
          CustomResourceDefinitionContext.fromCrd(Crds.widgets("example.com")));
      server
          .expect()
          .get()
          .withPath("/apis/example.com/v1/namespaces/test/widgets/a")
          .andReturn(404, "404 page not found\n")
          .always();
      long start = System.nanoTime();
      for (int i = 0; i < 500; i++) {
        assertThat(client.genericKubernetesResources(API, "Widget").withName("a").get()).isNull();
      }
      long invalidations = 3 + NANOSECONDS.toSeconds(System.nanoTime() - start) / 10;
      assertThat(server.getDiscoveryRequestCount()).isBetween(3, (int) (2 + 8 * invalidations));
    }

    @Test
    void writingAnApiServiceInvalidatesItsGroup() {
      client.mapper().snapshot();
      server.expectCustomResource(
          CustomResourceDefinitionContext.fromCrd(Crds.widgets("example.com")));
      assertThat(client.mapper().snapshot().find(new GroupKind("example.com", "Widget"))).isEmpty();
      client
          .resource(
              new APIServiceBuilder()
                  .withNewMetadata()
                  .withName("v1.example.com")
                  .endMetadata()
                  .build())
          .create();
      assertThat(client.mapper().snapshot().find(new GroupKind("example.com", "Widget")))
          .isPresent();
    }
  }

  @Nested
  @EnableKubernetesMockClient(https = false)
  class OnTheScriptedMock {
    KubernetesMockServer server;
    KubernetesClient client;

    @Test
    void aScriptedCrdIsNotWaitedForAndMissesHideNoKind() {
      MappedKubernetesClient wrapped = MappedKubernetesClient.wrap(client);
      CustomResourceDefinition crd = Crds.widgets(OrdinaryCalls.GROUP);
      server
          .expect()
          .post()
          .withPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
          .andReturn(201, crd)
          .once();
      wrapped.resource(crd).create();
      IntStream.range(0, 30).forEach(i -> wrapped.resources(OrdinaryCalls.Widget.class));
      assertThat(wrapped.mapper().status().reloads()).containsEntry("await", 0L);
      server.expectCustomResource(
          CustomResourceDefinitionContext.fromCrd(Crds.widgets("example.com")));
      assertThat(wrapped.supports(API, "Widget")).isTrue();
    }
  }

  @Nested
  @EnableKubernetesMockClient(crud = true, https = false)
  class OnThePlainMock {
    KubernetesMockServer server;
    KubernetesClient client;

    @Test
    void ordinaryCallsAreUnchanged() {
      client.resource(Crds.widgets(OrdinaryCalls.GROUP)).create();
      OrdinaryCalls.assertSame(Clients.config("http://127.0.0.1:" + server.getPort()).build());
    }

    @Test
    void theMocksPredicateStillAnswers() {
      KubernetesClient wrapped = MappedKubernetesClient.wrap(client);
      server.setUnsupported("apps");
      assertThat(wrapped.supports(Deployment.class)).isFalse();
      assertThat(wrapped.hasApiGroup("apps", true)).isFalse();
      assertThat(wrapped.hasApiGroup("anything.example.com", true)).isTrue();
    }

    @Test
    void aCrdWriteIsFollowedByNoBackgroundRequest() throws InterruptedException {
      KubernetesClient wrapped = MappedKubernetesClient.wrap(client);
      for (String group : List.of("cold.example.com", "warm.example.com")) {
        wrapped.resource(Crds.widgets(group)).create();
        wrapped.resource(Crds.object(group + "/v1", "Widget", "test", "a")).create();
        int requests = server.getRequestCount();
        Waits.holds(
            Duration.ofSeconds(1), () -> assertThat(server.getRequestCount()).isEqualTo(requests));
        assertThat(server.getLastRequest().getPath())
            .isEqualTo("/apis/" + group + "/v1/namespaces/test/widgets");
      }
    }

    @Test
    void aNewClientFindsAManifestsObjectsAndSkipsTheKindsThatAreGone() {
      GenericKubernetesResource widget = Crds.object(API, "Widget", "test", "a");
      client.resource(Crds.widgets("example.com")).create();
      client.resource(widget).create();
      var manifest =
          MappedKubernetesClient.wrap(client)
              .resourceList(widget, Crds.object("gone.example.com/v1", "Lamp", "test", "a"));
      assertThat(manifest.delete()).hasSize(1);
    }

    @Test
    void aCustomClassNeedsNoCrd() {
      OrdinaryCalls.Widget widget = new OrdinaryCalls.Widget();
      widget.setMetadata(new ObjectMetaBuilder().withName("a").build());
      KubernetesClient wrapped = MappedKubernetesClient.wrap(client);
      var list = wrapped.resourceList(new KubernetesList("v1", List.of(widget), "List", null));
      list.create();
      assertThat(wrapped.resources(OrdinaryCalls.Widget.class).list().getItems()).hasSize(1);
      assertThat(list.delete()).hasSize(1);
    }
  }
}
