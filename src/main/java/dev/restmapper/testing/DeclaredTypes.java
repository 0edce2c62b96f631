package dev.restmapper.testing;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.isNullOrEmpty;

import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads from a class's annotations how the server should serve its kind. */
final class DeclaredTypes {
  private DeclaredTypes() {}

  /** A class that has a status writes it through the subresource, as with a generated CRD. */
  static RestMapping mappingOf(Class<? extends HasMetadata> type) {
    checkArgument(
        !isNullOrEmpty(HasMetadata.getGroup(type)) && !isNullOrEmpty(HasMetadata.getVersion(type)),
        "@DiscoveryMock cannot serve %s: it needs @Group and @Version",
        type.getName());
    boolean hasStatus = Stream.of(type.getMethods()).anyMatch(m -> m.getName().equals("getStatus"));
    return RestMapping.builder(
            GroupVersionKind.of(type),
            HasMetadata.getPlural(type),
            Namespaced.class.isAssignableFrom(type))
        .singular(HasMetadata.getSingular(type))
        .shortNames(List.of(CustomResource.getShortNames(type)))
        .verbs(ModelKinds.VERBS)
        .subresources(hasStatus ? Set.of("status") : Set.of())
        .build();
  }
}
