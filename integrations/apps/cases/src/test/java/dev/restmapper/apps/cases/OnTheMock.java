package dev.restmapper.apps.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.testing.DiscoveryMock;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.junit.jupiter.api.RepeatedTest;

/** What must hold in each framework. Every test runs twice, so that it meets its own leavings. */
@DiscoveryMock(crds = "/gadget-crd.yaml")
public abstract class OnTheMock {
  protected DiscoveryMockServer server;

  protected abstract KubernetesClient applicationsClient();

  protected abstract DynamicRestMapper applicationsMapper();

  @RepeatedTest(2)
  public void theOperatorWorksAndOnlyWhatItMadeAtItsStartIsLeft(KubernetesClient own) {
    assertThat(applicationsClient().getMasterUrl()).hasToString(server.url("/"));
    assertThat(own.configMaps().list().getItems())
        .extracting("metadata.name")
        .containsExactly("started");
    own.resource("{apiVersion: apps.example.com/v1, kind: Gadget, metadata: {name: a}}").create();
    await().until(() -> own.configMaps().withName("a").get() != null);
    own.configMaps().withName("started").delete();
  }

  @RepeatedTest(2)
  public void theMapperForgetsTheKindsOfAnEarlierTest() {
    GroupKind bolt = new GroupKind("apps.example.com", "Bolt");
    assertThat(applicationsMapper().find(bolt)).isEmpty();
    CustomResourceDefinition crd =
        applicationsClient()
            .resources(CustomResourceDefinition.class)
            .load(OnTheMock.class.getResourceAsStream("/gadget-crd.yaml"))
            .item();
    crd.getMetadata().setName("bolts.apps.example.com");
    crd.getSpec().getNames().setKind("Bolt");
    crd.getSpec().getNames().setPlural("bolts");
    applicationsClient().resource(crd).create();
    assertThat(applicationsMapper().find(bolt)).isPresent();
  }
}
