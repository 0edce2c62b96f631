package dev.restmapper.examples;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;

/** Objects of any kinds that are managed as a whole. Its CRD is in bundle-crd.yaml. */
@Group("example.com")
@Version("v1")
@SuppressWarnings("serial")
public final class Bundle extends CustomResource<Bundle.Spec, Bundle.Status> implements Namespaced {
  /** An object with no namespace takes the bundle's, unless its kind is cluster-scoped. */
  public record Spec(List<GenericKubernetesResource> objects) {}

  /** The message says what is not ready, and why. */
  public record Status(boolean ready, String message, long observedGeneration) {}

  public static Bundle named(String namespace, String name) {
    Bundle bundle = new Bundle();
    bundle.setMetadata(new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
    return bundle;
  }

  /** A patch that has nothing but the status. It is ready if there is no problem. */
  Bundle withProblems(List<String> problems) {
    Bundle patch = named(getMetadata().getNamespace(), getMetadata().getName());
    patch.setStatus(
        new Status(problems.isEmpty(), String.join("; ", problems), getMetadata().getGeneration()));
    return patch;
  }
}
