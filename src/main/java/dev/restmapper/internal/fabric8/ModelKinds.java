package dev.restmapper.internal.fabric8;

import static com.google.common.base.Strings.isNullOrEmpty;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.utils.KubernetesVersionPriority;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** The kinds of fabric8's model classes, for a mock server that does not list them. */
public final class ModelKinds {
  /** The verbs to assume where nothing lists them. */
  public static final ImmutableSet<String> VERBS =
      ImmutableSet.of(
          "create", "delete", "deletecollection", "get", "list", "patch", "update", "watch");

  /** These have model classes, but are only the bodies of subresources or of other replies. */
  private static final ImmutableSet<String> NOT_RESOURCES =
      ImmutableSet.of(
          "Scale", "Eviction", "TokenRequest", "PartialObjectMetadata", "APIGroupDiscovery");

  private static final Supplier<List<RestMapping>> ALL = Suppliers.memoize(ModelKinds::load);

  private ModelKinds() {}

  public static List<RestMapping> all() {
    return ALL.get();
  }

  private static List<RestMapping> load() {
    Map<GroupVersionResource, RestMapping> found = new LinkedHashMap<>();
    ServiceLoader.load(KubernetesResource.class, KubernetesResource.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::type)
        .filter(ModelKinds::isBuiltInResource)
        .sorted(Comparator.comparing(Class::getName))
        .map(
            type ->
                RestMapping.builder(
                        GroupVersionKind.of(type),
                        HasMetadata.getPlural(type),
                        Namespaced.class.isAssignableFrom(type))
                    .verbs(VERBS)
                    .build())
        .forEach(mapping -> found.putIfAbsent(mapping.gvr(), mapping));
    // The retired "extensions" group goes last, so that it wins no name.
    return KubernetesVersionPriority.sortByPriority(
            List.copyOf(found.values()), m -> m.gvk().version())
        .stream()
        .sorted(
            Comparator.comparing((RestMapping m) -> m.gvk().group().equals("extensions"))
                .thenComparing(m -> m.gvk().group()))
        .toList();
  }

  /** Whether the class is one of fabric8's own, for Kubernetes or OpenShift. */
  public static boolean isModelClass(Class<?> type) {
    return type.getName().startsWith("io.fabric8.kubernetes.api.model.")
        || type.getName().startsWith("io.fabric8.openshift.api.model.");
  }

  private static boolean isBuiltInResource(Class<?> type) {
    return HasMetadata.class.isAssignableFrom(type)
        && isModelClass(type)
        && HasMetadata.getGroup(type) != null
        && !isNullOrEmpty(HasMetadata.getVersion(type))
        && !NOT_RESOURCES.contains(HasMetadata.getKind(type));
  }
}
