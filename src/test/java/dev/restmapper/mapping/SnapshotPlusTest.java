package dev.restmapper.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.Snapshots;
import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SnapshotPlusTest {
  private static final DiscoverySnapshot BUILT_IN = Snapshots.builtIn("1.34");

  private static DiscoverySnapshot of(CustomResourceDefinition... crds) {
    return DiscoverySnapshot.fromCrds(List.of(crds));
  }

  @Test
  void aCategoryHasTheMembersOfBoth() {
    CustomResourceDefinition crd = Crds.widgets("example.com");
    crd.getSpec().getNames().setCategories(List.of("all"));
    assertThat(BUILT_IN.plus(of(crd)).category("all"))
        .hasSize(11)
        .startsWith(BUILT_IN.category("all").toArray(RestMapping[]::new))
        .endsWith(Crds.mapping(crd));
  }

  @Test
  void theFirstSnapshotsGroupsComeFirstAndStayTogether() {
    DiscoverySnapshot both =
        of(Crds.widgets("m.io"), Crds.widgets("z.io"))
            .plus(of(Crds.widgets("a.io"), Crds.of("m.io", "Cat", "cats", true, "v1")));
    assertThat(both.mappings())
        .map(mapping -> mapping.gvr().toString())
        .containsExactly("m.io/v1 widgets", "m.io/v1 cats", "z.io/v1 widgets", "a.io/v1 widgets");
    assertThat(BUILT_IN.plus(BUILT_IN)).isEqualTo(BUILT_IN);
  }

  @Test
  void forOneResourceTheSecondWinsAndNoOtherIsAffected() {
    DiscoverySnapshot base =
        of(
            Crds.of("a.io", "Cat", "cats", true, "v1", "v2"),
            Crds.of("a.io", "Dog", "dogs", true, "v1", "v2"));
    DiscoverySnapshot both = base.plus(of(Crds.of("a.io", "Dog", "dogs", false, "v1")));
    assertThat(both.mappingsFor(new GroupKind("a.io", "Dog")))
        .map(RestMapping::toString)
        .containsExactly(
            "a.io/v1 Dog -> dogs (cluster-scoped)", "a.io/v2 Dog -> dogs (namespaced)");
    assertThat(both.preferred())
        .map(mapping -> mapping.gvr().toString())
        .containsExactly("a.io/v2 cats", "a.io/v1 dogs");
  }

  @Test
  void whatEitherCouldNotReadStaysUnavailable() {
    DiscoverySnapshot both =
        DiscoverySnapshot.of(List.of(), Set.of("a.io/v1"))
            .plus(of(Crds.widgets("a.io")))
            .plus(DiscoverySnapshot.of(List.of(), Set.of("b.io/v1")));
    assertThat(both.unavailableGroupVersions()).containsExactly("a.io/v1", "b.io/v1");
    assertThat(both.find(new GroupKind("a.io", "Widget"))).isPresent();
  }
}
