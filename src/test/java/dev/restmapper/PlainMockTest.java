package dev.restmapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.policy.v1beta1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.server.mock.EnableKubernetesMockClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** fabric8's own mock server, which has no discovery. */
class PlainMockTest {
  private static final GroupVersionKind WIDGET = GroupVersionKind.of("example.com/v1", "Widget");

  @Nested
  @EnableKubernetesMockClient(crud = true, https = false)
  class Crud {
    KubernetesClient client;

    @Test
    void builtInsComeFromTheModelAndCustomKindsFromCrds() {
      try (var mapper = DynamicRestMapper.create(client)) {
        assertThat(mapper.resolve("deployments").gvk())
            .isEqualTo(GroupVersionKind.of(Deployment.class));
        assertThat(mapper.mappingFor("v1", "Node").isNamespaced()).isFalse();
        assertThat(mapper.find(GroupVersionKind.of(PodDisruptionBudget.class))).isPresent();
        assertThat(mapper.find(new GroupKind("autoscaling", "Scale"))).isEmpty();
        assertThat(mapper.find(WIDGET)).isEmpty();
        CustomResourceDefinition crd =
            Crds.of("example.com", "Widget", "widgetry", false, "v1", "v2");
        client.resource(crd).create();
        assertThat(mapper.mappingsFor(WIDGET.groupKind()))
            .isEqualTo(DiscoverySnapshot.fromCrds(List.of(crd)).mappings());
        client.resource(crd).delete();
        assertThat(mapper.refresh().find(WIDGET.groupKind())).isEmpty();
      }
    }

    @Test
    void theWatchWorksThoughNoCrdBecomesEstablished() {
      try (var mapper =
          DynamicRestMapper.builder(client).pollInterval(Duration.ZERO).watchCrds().build()) {
        mapper.snapshot();
        Waits.untilOnlyEventsCauseReads(mapper);
        client.resource(Crds.widgets("example.com")).create();
        Waits.until(() -> mapper.snapshot().find(WIDGET).isPresent());
        client.resource(Crds.widgets("example.com")).delete();
        Waits.until(() -> mapper.snapshot().find(WIDGET).isEmpty());
      }
    }
  }

  @Nested
  @EnableKubernetesMockClient(https = false)
  class Expectations {
    KubernetesMockServer server;
    KubernetesClient client;

    @Test
    void aKindThatIsAnsweredOnceIsKept() {
      server.expectCustomResource(
          CustomResourceDefinitionContext.fromCrd(Crds.widgets("example.com")));
      try (var mapper = DynamicRestMapper.create(client)) {
        assertThat(mapper.mappingFor("v1", "Pod").isNamespaced()).isTrue();
        assertThat(mapper.mappingFor(WIDGET).gvr().resource()).isEqualTo("widgets");
        assertThat(mapper.refresh().find(WIDGET)).isPresent();
        assertThat(mapper.find(GroupVersionKind.of("example.com/v1", "Other"))).isEmpty();
      }
    }

    @Test
    void unsafeNamesReachNoUrl() throws InterruptedException {
      try (var mapper =
          DynamicRestMapper.builder(client).reloadLimit(100, Duration.ofMillis(1)).build()) {
        for (String bad : List.of("a/b", "..", "a?b", "a b", "a\nb")) {
          assertThatThrownBy(() -> mapper.kindFor(new GroupVersionResource(bad, "v1", "things")))
              .isInstanceOf(NoMatchException.class);
          assertThatThrownBy(() -> mapper.resolve("things." + bad + ".apps"))
              .isInstanceOf(NoMatchException.class);
          assertThatThrownBy(() -> mapper.kindFor(new GroupVersionResource("apps", bad, "things")))
              .isInstanceOf(NoMatchException.class);
        }
      }
      for (int i = server.getRequestCount(); i > 0; i--) {
        assertThat(server.takeRequest().getPath()).isIn("/api", "/apis");
      }
    }
  }
}
