package dev.restmapper.mapping;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionNames;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionSpec;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionVersion;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out what a server would list for some CRDs. */
final class CrdMappings {
  private static final ImmutableSet<String> VERBS =
      ImmutableSet.of(
          "delete", "deletecollection", "get", "list", "patch", "create", "update", "watch");
  private static final ImmutableSet<String> TERMINATING_VERBS =
      ImmutableSet.of("delete", "deletecollection", "get", "list", "watch");
  private static final Pattern KUBE_VERSION = Pattern.compile("v(\\d+)(?:(alpha|beta)(\\d+))?");

  /** The names that are not like {@code v1beta2} have the lowest stability. */
  private record Rank(int stability, BigInteger major, BigInteger minor) {
    static final Comparator<Rank> BEST_FIRST =
        Comparator.comparingInt(Rank::stability)
            .thenComparing(Rank::major)
            .thenComparing(Rank::minor)
            .reversed();

    static Rank of(RestMapping mapping) {
      Matcher parts = KUBE_VERSION.matcher(mapping.gvk().version());
      if (!parts.matches()) {
        return new Rank(0, BigInteger.ZERO, BigInteger.ZERO);
      }
      BigInteger major = new BigInteger(parts.group(1));
      return parts.group(2) == null
          ? new Rank(3, major, BigInteger.ZERO)
          : new Rank(parts.group(2).equals("beta") ? 2 : 1, major, new BigInteger(parts.group(3)));
    }
  }

  private CrdMappings() {}

  static List<RestMapping> of(Collection<CustomResourceDefinition> crds) {
    return crds.stream()
        .flatMap(crd -> mappings(crd).stream())
        .sorted(
            Comparator.comparing((RestMapping m) -> m.gvk().group())
                .thenComparing(Rank::of, Rank.BEST_FIRST)
                .thenComparing(m -> m.gvk().version())
                .thenComparing(m -> m.gvr().resource()))
        .toList();
  }

  private static List<RestMapping> mappings(CustomResourceDefinition crd) {
    try {
      return hasCondition(crd, "NamesAccepted", "False")
              && !hasCondition(crd, "Established", "True")
          ? List.of()
          : servedVersions(crd);
    } catch (IllegalArgumentException e) {
      String name = crd.getMetadata() == null ? "" : nullToEmpty(crd.getMetadata().getName());
      throw new IllegalArgumentException(
          "Invalid CRD " + Names.quote(name) + ": " + e.getMessage(), e);
    }
  }

  private static List<RestMapping> servedVersions(CustomResourceDefinition crd) {
    CustomResourceDefinitionSpec spec = crd.getSpec();
    checkArgument(spec != null && spec.getNames() != null, "spec.names is missing");
    checkArgument(!isNullOrEmpty(spec.getGroup()), "spec.group is missing");
    boolean namespaced = "Namespaced".equals(spec.getScope());
    checkArgument(
        namespaced || "Cluster".equals(spec.getScope()),
        "spec.scope must be Namespaced or Cluster");
    checkArgument(!orEmpty(spec.getVersions()).isEmpty(), "spec.versions is missing");
    CustomResourceDefinitionNames names = names(crd);
    boolean terminating = crd.getMetadata() != null && crd.isMarkedForDeletion();
    List<RestMapping> mappings = new ArrayList<>();
    for (CustomResourceDefinitionVersion version : spec.getVersions()) {
      if (Boolean.TRUE.equals(version.getServed())) {
        var gvk =
            new GroupVersionKind(
                spec.getGroup(), nullToEmpty(version.getName()), nullToEmpty(names.getKind()));
        mappings.add(
            RestMapping.builder(gvk, nullToEmpty(names.getPlural()), namespaced)
                .singular(nullToEmpty(names.getSingular()))
                .shortNames(orEmpty(names.getShortNames()))
                .categories(orEmpty(names.getCategories()))
                .verbs(terminating ? TERMINATING_VERBS : VERBS)
                .subresources(subresources(version))
                .build());
      }
    }
    return mappings;
  }

  /** A server lists the names that it accepted, which differ from the spec's after a conflict. */
  private static CustomResourceDefinitionNames names(CustomResourceDefinition crd) {
    CustomResourceDefinitionNames accepted =
        hasCondition(crd, "NamesAccepted", "False") ? crd.getStatus().getAcceptedNames() : null;
    return accepted == null ? crd.getSpec().getNames() : accepted;
  }

  private static List<String> subresources(CustomResourceDefinitionVersion version) {
    List<String> names = new ArrayList<>();
    if (version.getSubresources() != null && version.getSubresources().getStatus() != null) {
      names.add("status");
    }
    if (version.getSubresources() != null && version.getSubresources().getScale() != null) {
      names.add("scale");
    }
    return names;
  }

  private static boolean hasCondition(CustomResourceDefinition crd, String type, String status) {
    return crd.getStatus() != null
        && orEmpty(crd.getStatus().getConditions()).stream()
            .anyMatch(c -> type.equals(c.getType()) && status.equals(c.getStatus()));
  }

  private static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}
