package dev.restmapper.testing;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;

import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionStatusBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionVersion;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.mockwebserver.crud.AttributeSet;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * fabric8's CRUD store, plus what a server does with CRDs: it checks, establishes and cleans up.
 */
final class CrdStore extends KubernetesCrudDispatcher {
  private static final String CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  private final Map<String, CustomResourceDefinition> crds = new ConcurrentHashMap<>();

  /** What the stored CRDs serve, in a server's order. */
  List<RestMapping> mappings() {
    return DiscoverySnapshot.fromCrds(List.copyOf(crds.values())).mappings();
  }

  @Override
  public MockResponse dispatch(RecordedRequest request) {
    try {
      return super.dispatch(request);
    } catch (InvalidCrd e) {
      return new MockResponse()
          .setResponseCode(422)
          .setBody(
              JSON.asJson(
                  new StatusBuilder()
                      .withStatus("Failure")
                      .withReason("Invalid")
                      .withCode(422)
                      .withMessage(e.getMessage())
                      .build()));
    }
  }

  @Override
  public void processEvent(
      String path,
      AttributeSet pathAttributes,
      @Nullable AttributeSet oldAttributes,
      @Nullable GenericKubernetesResource resource,
      @Nullable String newState) {
    if (!path.startsWith(CRDS)) {
      super.processEvent(path, pathAttributes, oldAttributes, resource, newState);
    } else if (newState == null) {
      CustomResourceDefinition crd =
          JSON.unmarshal(
              requireNonNull(getMap().get(oldAttributes)), CustomResourceDefinition.class);
      for (CustomResourceDefinitionVersion version : crd.getSpec().getVersions()) {
        handleDelete(
            "/apis/"
                + crd.getSpec().getGroup()
                + "/"
                + version.getName()
                + "/"
                + crd.getSpec().getNames().getPlural());
      }
      crds.remove(crd.getMetadata().getName());
      super.processEvent(path, pathAttributes, oldAttributes, null, null);
    } else {
      CustomResourceDefinition crd =
          establish(JSON.unmarshal(newState, CustomResourceDefinition.class));
      crds.put(crd.getMetadata().getName(), crd);
      super.processEvent(path, pathAttributes, oldAttributes, resource, JSON.asJson(crd));
      // fabric8 registers only one version, and so knows only that one's status subresource.
      DiscoverySnapshot.fromCrds(List.of(crd))
          .mappings()
          .forEach(mapping -> expectCustomResource(context(mapping)));
    }
  }

  private static CustomResourceDefinition establish(CustomResourceDefinition crd) {
    crd.setStatus(null);
    try {
      DiscoverySnapshot.fromCrds(List.of(crd));
    } catch (IllegalArgumentException e) {
      throw new InvalidCrd(nullToEmpty(e.getMessage()));
    }
    String name = crd.getSpec().getNames().getPlural() + "." + crd.getSpec().getGroup();
    if (!name.equals(crd.getMetadata().getName())) {
      throw new InvalidCrd("The CRD's metadata.name must be " + name);
    }
    crd.setStatus(
        new CustomResourceDefinitionStatusBuilder()
            .withAcceptedNames(crd.getSpec().getNames())
            .addNewCondition()
            .withType("NamesAccepted")
            .withStatus("True")
            .withReason("NoConflicts")
            .endCondition()
            .addNewCondition()
            .withType("Established")
            .withStatus("True")
            .withReason("InitialNamesAccepted")
            .endCondition()
            .build());
    return crd;
  }

  private static CustomResourceDefinitionContext context(RestMapping mapping) {
    return new CustomResourceDefinitionContext.Builder()
        .withGroup(mapping.gvk().group())
        .withVersion(mapping.gvk().version())
        .withKind(mapping.gvk().kind())
        .withPlural(mapping.gvr().resource())
        .withScope(mapping.isNamespaced() ? "Namespaced" : "Cluster")
        .withStatusSubresource(mapping.subresources().contains("status"))
        .build();
  }

  @Override
  public MockResponse handleWatch(String path) {
    MockResponse response = super.handleWatch(path);
    return response.withWebSocketUpgrade(new NonBlockingClose(response.getWebSocketListener()));
  }

  @Override
  public void reset() {
    super.reset();
    crds.clear();
  }

  private static final class InvalidCrd extends RuntimeException {
    private static final long serialVersionUID = 1L;

    InvalidCrd(String message) {
      super(message);
    }
  }
}
