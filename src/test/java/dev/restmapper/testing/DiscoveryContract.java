package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.mock.BuiltInKinds;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/** What the mock server and a real one must agree on. */
abstract class DiscoveryContract {
  private final String group = Crds.newGroup();

  abstract KubernetesClient client();

  private static int statusOf(Runnable call) {
    return catchThrowableOfType(KubernetesClientException.class, call::run).getCode();
  }

  private HttpResponse<String> aggregated(String etag) {
    HttpClient http = client().getHttpClient();
    HttpRequest.Builder request =
        http.newHttpRequestBuilder()
            .uri(client().getMasterUrl() + "apis")
            .header(
                "Accept", "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList")
            .header("If-None-Match", etag);
    return http.sendAsync(request.build(), String.class).join();
  }

  @Test
  void theBuiltInKindsAreTheRecordedOnes() {
    try (var mapper = DynamicRestMapper.create(client())) {
      assertThat(mapper.snapshot().mappings())
          .hasSizeGreaterThan(60)
          .startsWith(BuiltInKinds.all().toArray(RestMapping[]::new));
    }
  }

  @Test
  void aCrdIsEstablishedListedInBothFormsAndRemovedWithItsObjects() {
    CustomResourceDefinition crd = Crds.of(group, "Mouse", "mice", true, "v1beta1", "-v2", "v1");
    crd.getSpec().getNames().setShortNames(List.of("ms"));
    crd.getSpec().getNames().setCategories(List.of("pets"));
    Crds.install(client(), crd);
    assertThat(client().resource(crd).get().getStatus().getConditions())
        .anyMatch(c -> c.getType().equals("Established") && c.getStatus().equals("True"));
    try (var mapper = DynamicRestMapper.create(client())) {
      assertThat(mapper.mappingsFor(new GroupKind(group, "Mouse")))
          .extracting(m -> m.gvk().version())
          .containsExactly("v1", "v1beta1");
      assertThat(mapper.category("pets")).contains(mapper.resolve("ms." + group));
    }
    Waits.untilPasses(
        () ->
            assertThat(client().getApiGroup(group).getVersions())
                .extracting("version")
                .containsExactly("v1", "v1beta1"));
    assertThat(client().getApiGroup(group).getPreferredVersion().getVersion()).isEqualTo("v1");
    assertThat(client().getApiResources(group + "/v1").getResources())
        .extracting("name")
        .containsExactly("mice", "mice/status");
    assertThat(client().getApiResources(group + "/v2")).isNull();

    var mice = client().genericKubernetesResources(group + "/v1", "Mouse").inNamespace("default");
    mice.resource(Crds.object(group + "/v1", "Mouse", "default", "jerry")).create();
    Crds.uninstall(client(), crd);
    Waits.until(
        () ->
            catchThrowable(mice::list) instanceof KubernetesClientException gone
                && gone.getCode() == 404);
    Crds.install(client(), crd);
    assertThat(mice.list().getItems()).isEmpty();
  }

  @Test
  void theEtagChangesWithDiscovery() {
    String etag = aggregated("none").header("ETag");
    assertThat(etag).matches("\"[0-9A-F]{128}\"");
    assertThat(aggregated(etag).code()).isEqualTo(304);
    Crds.install(client(), Crds.widgets(group));
    assertThat(aggregated(etag).body()).contains("APIGroupDiscoveryList", group);
  }

  @Test
  void aWrongPluralOrScopeIsNotServed() {
    Crds.install(client(), Crds.of(group, "Widget", "widgets", false, "v1"));
    BiFunction<String, Boolean, Runnable> list =
        (plural, namespaced) ->
            client()
                    .genericKubernetesResources(
                        CustomResourceDefinitionContext.fromCrd(
                            Crds.of(group, "Widget", plural, namespaced, "v1")))
                    .inNamespace("default")
                ::list;
    list.apply("widgets", false).run();
    assertThat(statusOf(list.apply("widgets", true))).isEqualTo(404);
    assertThat(statusOf(list.apply("widgetry", false))).isEqualTo(404);
  }

  @Test
  void anInvalidCrdIsRefused() {
    CustomResourceDefinition misnamed = Crds.widgets(group);
    misnamed.getMetadata().setName("other." + group);
    assertThat(statusOf(client().resource(misnamed)::create)).isEqualTo(422);
    assertThat(client().resource(misnamed).get()).isNull();
    CustomResourceDefinition unscoped = Crds.widgets(group);
    unscoped.getSpec().setScope("Everywhere");
    assertThat(catchThrowable(client().resource(unscoped)::create))
        .hasMessageContainingAll("widgets." + group, "spec.scope");
  }
}
