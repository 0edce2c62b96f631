package dev.restmapper.cache;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import java.util.function.UnaryOperator;

/** One object, kept as JSON: that is compact, and no reader can change it. */
final class Stored {
  /** Empty for a cluster-scoped object. */
  final String namespace;

  final String name;
  final String uid;
  final String resourceVersion;
  final String apiVersion;
  final Map<String, String> labels;
  private final String json;

  /** Takes the identity and labels before the transform, which may drop them. */
  Stored(
      GenericKubernetesResource object,
      UnaryOperator<GenericKubernetesResource> transform,
      KubernetesSerialization serialization) {
    ObjectMeta metadata = object.getMetadata();
    namespace = nullToEmpty(metadata.getNamespace());
    name = metadata.getName();
    uid = nullToEmpty(metadata.getUid());
    resourceVersion = nullToEmpty(metadata.getResourceVersion());
    apiVersion = object.getApiVersion();
    labels =
        ImmutableMap.copyOf(
            Maps.transformValues(
                requireNonNullElse(metadata.getLabels(), Map.of()), Strings::nullToEmpty));
    json =
        serialization.asJson(
            requireNonNull(transform.apply(object), "the transform returned null"));
    // The informer goes on to read these from the same object.
    object.setMetadata(stub().getMetadata());
  }

  GenericKubernetesResource copy(KubernetesSerialization serialization) {
    return serialization.unmarshal(json, GenericKubernetesResource.class);
  }

  /** All that an informer needs to know of an object that it has handed over. */
  GenericKubernetesResource stub() {
    ObjectMeta metadata = new ObjectMeta();
    metadata.setNamespace(namespace);
    metadata.setName(name);
    metadata.setResourceVersion(resourceVersion);
    GenericKubernetesResource stub = new GenericKubernetesResource();
    stub.setMetadata(metadata);
    return stub;
  }
}
