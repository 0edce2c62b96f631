package dev.restmapper.internal.manifest;

import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.internal.text.Text;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;

/**
 * What a CRD's spec asks for, whether or not a server will grant it.
 *
 * @param kind the kind, with {@code ""} for a part that the CRD leaves out
 * @param fault why it can serve nothing; empty if it can
 */
public record DeclaredCrd(GroupKind kind, List<RestMapping> served, String fault) {
  /** Reads a CRD of any class, or as a map. */
  public static DeclaredCrd of(Object given, KubernetesSerialization serialization) {
    GroupKind kind = new GroupKind("", "");
    try {
      CustomResourceDefinition crd =
          given instanceof CustomResourceDefinition typed
              ? typed
              : serialization.convertValue(given, CustomResourceDefinition.class);
      kind = kindOf(crd);
      CustomResourceDefinition withoutStatus = new CustomResourceDefinition();
      withoutStatus.setMetadata(crd.getMetadata());
      withoutStatus.setSpec(crd.getSpec());
      List<RestMapping> served = DiscoverySnapshot.fromCrds(List.of(withoutStatus)).mappings();
      return new DeclaredCrd(
          kind, served, served.isEmpty() ? "None of its versions is served" : "");
    } catch (RuntimeException invalid) {
      return new DeclaredCrd(kind, List.of(), Text.oneLine(String.valueOf(invalid.getMessage())));
    }
  }

  /** A CRD's name is its plural and its group, which helps where the spec lacks the group. */
  private static GroupKind kindOf(CustomResourceDefinition crd) {
    CustomResourceDefinitionSpec spec = crd.getSpec();
    String name = crd.getMetadata() == null ? "" : nullToEmpty(crd.getMetadata().getName());
    return new GroupKind(
        spec == null || spec.getGroup() == null
            ? name.substring(name.indexOf('.') + 1)
            : spec.getGroup(),
        spec == null || spec.getNames() == null ? "" : nullToEmpty(spec.getNames().getKind()));
  }
}
