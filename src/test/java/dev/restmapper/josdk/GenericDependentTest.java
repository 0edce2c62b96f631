package dev.restmapper.josdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A generic dependent in one controller with an {@link AnyKindEventSource}. */
@Tag("josdk")
class GenericDependentTest extends OnTheMock {
  @Workflow(
      explicitInvocation = true,
      dependents = @Dependent(type = DependentOperators.Generic.class))
  private static final class ReadingEverySource extends AnyKindOperator {}

  public static final class OwnSource extends DependentOperators.Generic {
    @Override
    public Optional<GenericKubernetesResource> getSecondaryResource(
        Shop primary, Context<Shop> context) {
      return selectTargetSecondaryResource(
          eventSource().orElseThrow().getSecondaryResources(primary), primary, context);
    }
  }

  @Workflow(
      dependents = {
        @Dependent(type = OwnSource.class),
        @Dependent(type = DependentOperators.Account.class)
      })
  private static final class ReadingItsOwn extends AnyKindOperator {}

  @Test
  void oneThatWouldTakeATrackedObjectForItsOwnIsRefused() {
    try (var operator = new ReadingEverySource()) {
      assertThatThrownBy(() -> operator.start(stock()))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll(
              DependentOperators.Generic.class.getName(), "getSecondaryResource");
    }
  }

  @Test
  void oneThatReadsItsOwnSourceIgnoresATrackedObjectOfTheSameName() {
    CustomResourceDefinition widgets = admin.resource(Widget.crd("widgets")).create();
    putConfigMap("a", Shop.create(admin, "default", "a"), "1");
    var widget =
        admin
            .genericKubernetesResources(Crds.mapping(widgets).toContext())
            .inNamespace("default")
            .withName("a");
    AnyKindOperator operator = new ReadingItsOwn();
    operator.kinds.put("a", Set.of(new GroupKind("", "ConfigMap")));
    try (var running = operator.start(watching())) {
      operator.awaitSeen("a", List.of("a", "a"));
      assertThat(widget.delete()).hasSize(1);
      Waits.until(() -> widget.get() != null);
      assertThat(operator.errors).isEmpty();
    }
  }
}
