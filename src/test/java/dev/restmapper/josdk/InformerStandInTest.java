package dev.restmapper.josdk;

import static dev.restmapper.josdk.SourceOperator.putWidget;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.ResourceOperations;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import io.javaoperatorsdk.operator.health.Status;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.CRUDKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A {@link DynamicEventSource} in the places where the SDK expects its own informer. */
@Tag("josdk")
class InformerStandInTest extends OnTheMock {
  private static final String SOURCE = "widgets";

  private final CustomResourceDefinition widgets = Widget.crd("widgets");
  private final CustomResourceDefinition onlyV2 =
      Crds.of(Widget.GROUP, "Widget", "widgets", true, "v2", "-v1");

  private static Widget widgetOf(Shop shop, int size) {
    Widget widget = new Widget();
    widget.setMetadata(new ObjectMetaBuilder().withNamespace("default").withName("w").build());
    widget.addOwnerReference(shop);
    widget.setSpec(new Widget.Spec(size, null));
    return widget;
  }

  private abstract static class WithNamedSource extends ShopOperator {
    @Override
    public List<EventSource<?, Shop>> prepareEventSources(EventSourceContext<Shop> context) {
      return List.of(DynamicEventSource.builder(Widget.class, context).name(SOURCE).build());
    }

    @Override
    Object look(Context<Shop> context) {
      return context.getSecondaryResource(Widget.class).map(w -> w.getSpec().size()).orElse(0);
    }
  }

  /** It wants another size each time, so each of its own writes would cause the next. */
  public static final class Restless extends CRUDKubernetesDependentResource<Widget, Shop>
      implements OnAnySdk<Widget, Shop> {
    private final AtomicInteger size = new AtomicInteger();

    public Restless() {
      super(Widget.class);
    }

    @Override
    protected ResourceID targetSecondaryResourceID(Shop shop, Context<Shop> context) {
      return new ResourceID("w", "default");
    }

    @Override
    public Widget desired(Shop shop, Context<Shop> context) {
      Widget widget = widgetOf(shop, size.incrementAndGet());
      widget.getMetadata().getOwnerReferences().clear();
      return widget;
    }
  }

  @Workflow(dependents = @Dependent(type = Restless.class, useEventSourceWithName = SOURCE))
  private static final class ByName extends WithNamedSource {}

  @Workflow(
      dependents =
          @Dependent(
              name = SOURCE,
              type = Restless.class,
              useEventSourceWithName = SOURCE,
              reconcilePrecondition = KindServedCondition.class))
  private static final class ByNameIfServed extends WithNamedSource {}

  private static final class Writing extends WithNamedSource {
    @Override
    Object look(Context<Shop> context) {
      for (int size = 1; size <= 30; size++) {
        context.resourceOperations().serverSideApply(widgetOf(context.getPrimaryResource(), size));
        if (!super.look(context).equals(size)) {
          return "an old size";
        }
      }
      return "every size";
    }
  }

  private static final class WritingElsewhere extends WithNamedSource {
    @Override
    Object look(Context<Shop> context) {
      Widget widget = widgetOf(context.getPrimaryResource(), 1);
      widget.setMetadata(
          new ObjectMetaBuilder().withNamespace("kube-system").withName("w").build());
      return context.resourceOperations().serverSideApply(widget).getSpec().size();
    }
  }

  private static void assumeResourceOperations() {
    assumeTrue(
        Arrays.stream(Context.class.getMethods())
            .anyMatch(method -> method.getName().equals("resourceOperations")),
        "The SDK has resourceOperations() from 5.3 on");
  }

  @Test
  void aReadSeesWhatResourceOperationsWroteAndTheWriteCausesNoReconcile() {
    assumeResourceOperations();
    admin.resource(widgets).create();
    Shop.create(admin, "default", "a");
    try (var operator = new Writing().start(stock())) {
      operator.awaitSeen("a", "every size");
      staysTrue(() -> assertThat(requests).filteredOn(r -> r.startsWith("PATCH")).hasSize(30));
    }
  }

  @Test
  void aWriteOutsideTheControllersNamespacesFailsOnlyWhereTheSdkReadsFirst() {
    assumeResourceOperations();
    // SDK 5.5 has these options, and by default compares a write with the cached object.
    boolean readsFirst =
        Arrays.stream(ResourceOperations.class.getClasses())
            .anyMatch(nested -> nested.getSimpleName().equals("Options"));
    admin.resource(widgets).create();
    Shop.create(admin, "default", "a");
    try (var operator = new WritingElsewhere().start(stock())) {
      if (readsFirst) {
        operator.awaitError("a");
        assertThat(operator.errors.get(0)).hasMessageContaining("leaves out kube-system");
      } else {
        operator.awaitSeen("a", 1);
      }
      assertThat(requests).filteredOn(r -> r.startsWith("PATCH")).hasSize(readsFirst ? 0 : 1);
    }
  }

  @Test
  void aDependentWritesThroughItWithNoLoopAndRepairsDrift() {
    admin.resource(widgets).create();
    Shop shop = Shop.create(admin, "default", "a");
    try (var operator = new ByName().start(stock())) {
      operator.awaitSeen("a", 1);
      staysTrue(() -> assertThat(operator.reconciles).hasSize(1));

      Shop.label(admin, shop, "again");
      operator.awaitSeen("a", 2);
      staysTrue(() -> assertThat(operator.reconciles).hasSize(2));

      var widget = admin.resources(Widget.class).inNamespace("default").withName("w");
      widget.edit(
          drifting -> {
            drifting.setSpec(new Widget.Spec(100, null));
            return drifting;
          });
      operator.awaitSeen("a", 3);
      widget.delete();
      operator.awaitSeen("a", 4);
      staysTrue(() -> assertThat(operator.reconciles).hasSize(4));
      assertThat(operator.errors).isEmpty();
    }
  }

  @Test
  void aDependentWithAPreconditionKeepsItAndWaitsForTheCrd() {
    Shop.create(admin, "default", "a");
    try (var operator = new ByNameIfServed().start(watching())) {
      operator.awaitSeen("a", 0);
      admin.resource(widgets).create();
      // The condition and the source each ask for a reconcile, which the SDK may merge.
      Waits.untilPasses(() -> assertThat(operator.lastSeenBy("a")).isIn(1, 2));
      assertThat(operator.errors).isEmpty();
      assertThat(requests).filteredOn(r -> r.matches(".*/widgets\\?.*watch=.*")).hasSize(1);
    }
  }

  @Test
  void aSecondaryThatDoesNotFitAndHasNoOwnerFailsOnlyThePrimaryThatItNames() {
    admin.resource(widgets).create();
    Shop a = Shop.create(admin, "default", "a");
    Shop.create(admin, "default", "b");
    Shop.create(admin, "default", "c");
    Map<String, Object> bad = Map.of("shop", "b", "size", "x");
    SourceOperator operator =
        new SourceOperator(
            context ->
                DynamicEventSource.builder(Widget.class, context)
                    .secondaryToPrimary(w -> Set.of(new ResourceID(w.getSpec().shop(), "default")))
                    .build());
    putWidget(admin, widgets, "good", a, w -> disown(w, Map.of("shop", "a")));
    putWidget(admin, widgets, "bad", a, w -> disown(w, bad));
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of("good"));
      operator.awaitSeen("c", List.of());
      operator.awaitError("b");
      assertThat(operator.errors.get(0)).hasStackTraceContaining("Widget default/bad");

      putWidget(admin, widgets, "late", a, w -> disown(w, Map.of("shop", "c", "size", "x")));
      operator.awaitError("c");
      putWidget(admin, widgets, "bad", a, w -> disown(w, Map.of("shop", "b")));
      operator.awaitSeen("b", List.of("bad"));
      assertThat(operator.reconciles.count("a")).isEqualTo(1);
      assertThat(operator.isHealthy()).isTrue();
    }
  }

  private static void disown(GenericKubernetesResource widget, Map<String, ?> spec) {
    widget.getMetadata().getOwnerReferences().clear();
    widget.setAdditionalProperty("spec", spec);
  }

  @Test
  void aTypedSourceWhoseVersionIsRetiredThrowsAndIsUnhealthyAlsoAfterARestart() {
    admin.resource(widgets).create();
    putWidget(admin, widgets, "w", Shop.create(admin, "default", "a"));
    SourceOperator first = SourceOperator.typed();
    try (var running = first.start(watching())) {
      first.awaitSeen("a", List.of("w"));
      admin.resource(onlyV2).patch();
      first.awaitError("a");
      Waits.until(() -> first.source.getStatus() == Status.UNHEALTHY);
    }
    SourceOperator second = SourceOperator.typed();
    try (var running = second.start(watching())) {
      second.awaitError("a");
      assertThat(second.errors.get(0)).hasStackTraceContaining("v1 is not served");
      Waits.until(() -> second.source.getStatus() == Status.UNHEALTHY);

      admin.resource(Crds.of(Widget.GROUP, "Widget", "widgets", true, "v2", "v1")).patch();
      second.awaitSeen("a", List.of("w"));
      assertThat(second.everSeen).containsOnly(List.of("w"));
      assertThat(second.isHealthy()).isTrue();
    }
  }

  @Test
  void aGenericSourceKeepsItsVersionWhileThatIsServedAndThenFollowsTheKind() {
    admin.resource(Crds.of(Widget.GROUP, "Widget", "widgets", true, "v1", "v2")).create();
    Shop shop = Shop.create(admin, "default", "a");
    putWidget(admin, widgets, "w", shop);
    for (boolean restarted : List.of(false, true)) {
      SourceOperator operator = SourceOperator.generic();
      try (var running = operator.start(watching())) {
        operator.awaitSeen("a", List.of("w"));
        if (!restarted) {
          assertThat(versionOf(operator, shop)).endsWith("/v1");
          admin.resource(onlyV2).patch();
        }
        Waits.untilPasses(() -> assertThat(versionOf(operator, shop)).endsWith("/v2"));
        requests.clear();
        for (int i = 0; i < 100; i++) {
          assertThat(versionOf(operator, shop)).endsWith("/v2");
        }
        assertThat(discoveryRequests()).hasSizeLessThan(5);
        assertThat(operator.everSeen).containsOnly(List.of("w"));
        assertThat(operator.isHealthy()).isTrue();
      }
    }
  }

  @Test
  void aGenericSourceDoesNotKeepLookingForARetiredVersion() {
    admin.resource(onlyV2).create();
    putWidget(admin, onlyV2, "w", Shop.create(admin, "default", "a"));
    try (var operator = SourceOperator.generic().start(stock())) {
      operator.awaitSeen("a", List.of("w"));
      requests.clear();
      Waits.holds(Duration.ofSeconds(7), () -> assertThat(discoveryRequests()).isEmpty());
    }
  }

  private static String versionOf(SourceOperator operator, Shop shop) {
    return operator.source.getSecondaryResource(shop).orElseThrow().getApiVersion();
  }
}
