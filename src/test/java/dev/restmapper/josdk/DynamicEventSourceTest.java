package dev.restmapper.josdk;

import static com.google.common.base.Preconditions.checkState;
import static dev.restmapper.josdk.SourceOperator.putWidget;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewBuilder;
import io.javaoperatorsdk.operator.api.reconciler.Constants;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.health.Status;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("josdk")
class DynamicEventSourceTest extends OnTheMock {
  private final CustomResourceDefinition widgets = Widget.crd("widgets");

  @Test
  void onAStockClientItStartsBeforeTheCrdAndReadsWithNoRequest() {
    Shop shop = Shop.create(admin, "default", "a");
    SourceOperator operator = SourceOperator.typed();
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of());
      Waits.until(() -> operator.source.getStatus() == Status.HEALTHY);
      staysTrue(() -> assertThat(operator.reconciles).containsExactly("a"));
      requests.clear();
      for (int i = 0; i < 100; i++) {
        assertThat(operator.source.getSecondaryResources(shop)).isEmpty();
      }
      assertThat(requests).hasSizeLessThan(2);

      admin.resource(widgets).create();
      Waits.until(() -> operator.reconciles.size() == 2);
      assertThat(requests).as("it did not wait for the poll").doesNotContain("GET /api");
      putWidget(admin, widgets, "w", shop, w -> w.setAdditionalProperty("spec", Map.of("size", 3)));
      operator.awaitSeen("a", List.of("w"));
      Widget widget = (Widget) operator.source.getSecondaryResource(shop).orElseThrow();
      assertThat(widget.getSpec().size()).isEqualTo(3);
      assertThat(widget.getMetadata().getManagedFields()).isNotEmpty();
    }
    assertThatIllegalStateException().isThrownBy(() -> operator.source.getSecondaryResources(shop));
    Waits.until(() -> Waits.threads("restmapper-josdk").isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachPrimaryStartsWithOneReconcileThatSeesItsOwnSecondaries(boolean typed) {
    admin.resource(widgets).create();
    List<String> names = IntStream.range(0, 50).mapToObj(i -> "s" + i).toList();
    names.forEach(name -> putWidget(admin, widgets, name, Shop.create(admin, "default", name)));
    try (var operator =
        (typed ? SourceOperator.typed() : SourceOperator.generic()).start(stock())) {
      names.forEach(name -> operator.awaitSeen(name, List.of(name)));
      staysTrue(() -> assertThat(operator.reconciles).containsExactlyInAnyOrderElementsOf(names));
    }
  }

  @Test
  void followsOwnersInAnyVersionOfTheirKindAndTellsAFormerOwner() {
    admin.resource(widgets).create();
    Shop a = Shop.create(admin, "default", "a");
    Shop b = Shop.create(admin, "default", "b");
    try (var operator = SourceOperator.typed().start(watching())) {
      putWidget(admin, widgets, "foreign", a, w -> setOwnersVersion(w, "other.example.com/v1"));
      putWidget(admin, widgets, "w", a, w -> setOwnersVersion(w, Shop.GROUP + "/v1beta1"));
      operator.awaitSeen("a", List.of("w"));

      var moved = putWidget(admin, widgets, "w", b);
      operator.awaitSeen("a", List.of());
      operator.awaitSeen("b", List.of("w"));
      moved.delete();
      operator.awaitSeen("b", List.of());
    }
  }

  private static void setOwnersVersion(GenericKubernetesResource widget, String apiVersion) {
    widget.getMetadata().getOwnerReferences().get(0).setApiVersion(apiVersion);
  }

  @Test
  void anObjectThatDoesNotFitTheClassFailsOnlyItsOwnPrimary() {
    admin.resource(widgets).create();
    Shop a = Shop.create(admin, "default", "a");
    putWidget(admin, widgets, "bad", a, w -> w.setAdditionalProperty("spec", Map.of("size", "x")));
    putWidget(admin, widgets, "good", Shop.create(admin, "default", "b"));
    SourceOperator operator = SourceOperator.typed();
    try (var running = operator.start(stock())) {
      operator.awaitError("a");
      operator.awaitSeen("b", List.of("good"));
      assertThat(operator.isHealthy()).isTrue();
      assertThat(operator.source.list(w -> w.getMetadata().getName().equals("good"))).hasSize(1);
      assertThatThrownBy(() -> operator.source.list().toList())
          .hasMessageContaining("Widget default/bad");
    }
  }

  @Test
  void anObjectForWhichTheMapperThrowsFailsOnlyItsOwner() {
    admin.resource(widgets).create();
    putWidget(admin, widgets, "bad", Shop.create(admin, "default", "a"));
    putWidget(admin, widgets, "good", Shop.create(admin, "default", "b"));
    SourceOperator operator =
        new SourceOperator(
            context ->
                DynamicEventSource.builder(Widget.class, context)
                    .secondaryToPrimary(
                        widget -> {
                          checkState(widget.getMetadata().getName().equals("good"));
                          return Set.of(new ResourceID("b", "default"));
                        })
                    .build());
    try (var running = operator.start(stock())) {
      operator.awaitError("a");
      assertThat(operator.errors.get(0)).hasStackTraceContaining("Widget default/bad");
      operator.awaitSeen("b", List.of("good"));
    }
  }

  @Test
  void usesItsOptionsWhenTheKindComesBackWithAnotherScope() {
    admin.resource(widgets).create();
    Shop shop = Shop.create(admin, "default", "a");
    SourceOperator operator =
        new SourceOperator(
            context ->
                DynamicEventSource.builder(Widget.class, context)
                    .name("by label")
                    .labelSelector("shop")
                    .secondaryToPrimary(
                        w ->
                            Set.of(
                                new ResourceID(w.getMetadata().getLabels().get("shop"), "default")))
                    .build());
    try (var running = operator.start(watching())) {
      assertThat(operator.controller.getControllerHealthInfo().eventSourceHealthIndicators())
          .containsKey("by label");
      for (var crd : List.of(widgets, Crds.of(Widget.GROUP, "Widget", "things", false, "v1"))) {
        admin.resource(crd).serverSideApply();
        putWidget(admin, crd, "unlabelled", shop);
        putWidget(admin, crd, "w", shop, w -> w.getMetadata().setLabels(Map.of("shop", "a")));
        operator.awaitSeen("a", List.of("w"));
        admin.resource(crd).delete();
        operator.awaitSeen("a", List.of());
        Waits.until(() -> operator.source.getStatus() == Status.HEALTHY);
      }
      assertThat(operator.errors).isEmpty();
    }
  }

  @Test
  void followsTheControllersNamespaces() {
    admin.resource(widgets).create();
    for (String namespace : List.of("default", "second", "third")) {
      putWidget(admin, widgets, "w", Shop.create(admin, namespace, namespace));
    }
    try (var operator = SourceOperator.generic().start(stock())) {
      operator.awaitSeen("default", List.of("w"));
      operator.controller.changeNamespaces("default", "second");
      operator.awaitSeen("second", List.of("w"));
      assertThat(requests)
          .filteredOn(request -> request.contains("/widgets?"))
          .allMatch(request -> request.matches(".*/namespaces/(default|second)/.*"));

      operator.controller.changeNamespaces(Constants.WATCH_ALL_NAMESPACES);
      operator.awaitSeen("third", List.of("w"));
      assertThat(operator.errors).isEmpty();
    }
  }

  @Test
  void filtersKeepEventsBackButNotObjects() {
    admin.resource(widgets).create();
    Shop a = Shop.create(admin, "default", "a");
    Shop last = Shop.create(admin, "default", "last");
    SourceOperator operator =
        new SourceOperator(
            context -> {
              var source = DynamicEventSource.builder(Widget.class, context).build();
              source.setGenericFilter(w -> !w.getMetadata().getName().equals("never"));
              source.setOnAddFilter(w -> !w.getMetadata().getName().equals("quiet"));
              source.setOnUpdateFilter((after, before) -> after.getSpec() == null);
              source.setOnDeleteFilter((w, unknown) -> unknown);
              return source;
            });
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of());
      putWidget(admin, widgets, "never", a);
      putWidget(admin, widgets, "quiet", a);
      putWidget(admin, widgets, "quiet", a, w -> w.setAdditionalProperty("spec", Map.of("size", 1)))
          .delete();
      putWidget(admin, widgets, "w", last);
      operator.awaitSeen("last", List.of("w"));
      staysTrue(() -> assertThat(operator.reconciles.count("a")).isEqualTo(1));
      assertThat(operator.source.getSecondaryResources(a)).hasSize(1);
    }
  }

  @Test
  void anOutageIsNotAnAbsenceAndDoesNotFailTheStart() {
    Shop.create(admin, "default", "a");
    server.makeUnavailable(Widget.GROUP);
    try (var operator = SourceOperator.generic().start(MappedKubernetesClient.wrap(stock()))) {
      operator.awaitError("a");
      assertThat(operator.isHealthy()).isTrue();
      server.makeAvailable(Widget.GROUP);
      operator.awaitSeen("a", List.of());
    }
  }

  @Test
  void objectsInAVersionThatIsNoLongerServedAreNotTakenForGone() {
    admin.resource(widgets).create();
    Shop shop = Shop.create(admin, "default", "a");
    putWidget(admin, widgets, "w", shop);
    SourceOperator operator = SourceOperator.typed();
    try (var running = operator.start(watching())) {
      operator.awaitSeen("a", List.of("w"));
      admin.resource(Crds.of(Widget.GROUP, "Widget", "widgets", true, "v2", "-v1")).patch();
      operator.awaitError("a");
      assertThat(operator.errors.get(0)).hasStackTraceContaining("Cannot tell what has become");

      operator.controller.changeNamespaces("default", "second");
      assertThatThrownBy(() -> operator.source.getSecondaryResources(shop))
          .hasMessageContaining("Cannot tell what has become");
    }
  }

  @Test
  void aRefusalThatNoAccessReviewConfirmsIsNotAnEmptyAnswer() {
    admin.resource(widgets).create();
    putWidget(admin, widgets, "w", Shop.create(admin, "default", "a"));
    try (var operator = SourceOperator.typed().start(stock())) {
      operator.awaitSeen("a", List.of("w"));
    }
    String list = requests.stream().filter(r -> r.contains("/widgets?")).findFirst().orElseThrow();
    server.expect().get().withPath(list.substring("GET ".length())).andReturn(403, "").once();
    server
        .expect()
        .post()
        .withPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews")
        .andReturn(
            201,
            new SelfSubjectAccessReviewBuilder().withNewStatus().withAllowed().endStatus().build())
        .always();

    try (var operator = SourceOperator.typed().start(stock())) {
      Waits.until(() -> operator.lastSeenBy("a") != null);
      assertThat(operator.errors).first(THROWABLE).hasStackTraceContaining("Cannot tell");
      operator.awaitSeen("a", List.of("w"));
    }
  }

  @Test
  void aRejectedSelectorIsUnhealthyAndNamesTheCause() {
    admin.resource(widgets).create();
    Shop.create(admin, "default", "a");
    var operator =
        new SourceOperator(
            context ->
                DynamicEventSource.builder(Widget.KIND, context).labelSelector("a in").build());
    try (var running = operator.start(stock())) {
      operator.awaitError("a");
      assertThat(operator.errors.get(0)).hasStackTraceContaining("400");
      assertThat(operator.source.getStatus()).isEqualTo(Status.UNHEALTHY);
    }
  }

  @Test
  void refusesBadArgumentsAtOnce() {
    SourceOperator operator =
        new SourceOperator(
            context -> {
              assertThatIllegalArgumentException()
                  .isThrownBy(
                      () -> DynamicEventSource.builder(GenericKubernetesResource.class, context))
                  .withMessageContaining("@Group");
              assertThatIllegalArgumentException()
                  .isThrownBy(
                      () ->
                          DynamicEventSource.builder(
                              new GroupVersionKind("a/b", "v1", "C"), context));
              var sdksKind =
                  io.javaoperatorsdk.operator.processing.GroupVersionKind.gvkFor(Widget.class);
              var builder = DynamicEventSource.builder(sdksKind, context);
              assertThatIllegalArgumentException().isThrownBy(() -> builder.name(" "));
              return builder.build();
            });
    try (var running = operator.start(stock())) {
      assertThat(requests).contains("GET /apis/" + Widget.GROUP + "/v1");
    }
  }

  @Test
  void findsWhatAPrimaryRefersToAndReconcilesItForThatAlone() {
    Shop a = Shop.create(admin, "default", "a");
    Shop b = Shop.create(admin, "default", "b");
    Shop gone = Shop.create(admin, "default", "gone");
    admin.resource(gone).delete();
    SourceOperator operator =
        new SourceOperator(
            context ->
                DynamicEventSource.builder(Widget.class, context)
                    .primaryToSecondary(
                        shop ->
                            Set.of(
                                new ResourceID("for-" + shop.getMetadata().getName(), "default")))
                    .build());
    try (var running = operator.start(watching())) {
      operator.awaitSeen("a", List.of());
      operator.awaitSeen("b", List.of());
      admin.resource(widgets).create();
      Waits.until(() -> operator.reconciles.size() == 4);

      var referred = putWidget(admin, widgets, "for-a", gone);
      operator.awaitSeen("a", List.of("for-a"));
      referred.delete();
      operator.awaitSeen("a", List.of());
      assertThat(operator.reconciles.count("b")).isEqualTo(2);

      putWidget(admin, widgets, "owned", b);
      putWidget(admin, widgets, "for-b", a);
      operator.awaitSeen("b", List.of("for-b"));
    }
  }

  @Test
  void readsByNameListAndIndexAndReconcilesWhoeverMayHaveAskedWhenTheKindComes() {
    Shop shop = Shop.create(admin, "default", "a");
    ResourceID id = new ResourceID("w", "default");
    var operator =
        new ShopOperator() {
          DynamicEventSource<Widget, Shop> source;

          @Override
          public List<EventSource<?, Shop>> prepareEventSources(EventSourceContext<Shop> context) {
            source =
                DynamicEventSource.builder(Widget.class, context)
                    .secondaryToPrimary(widget -> Set.of())
                    .build();
            source.addIndexer("primary", widget -> List.of("size " + widget.getSpec().size()));
            return List.of(source);
          }

          @Override
          Object look(Context<Shop> context) {
            return source.get(id).isPresent();
          }
        };
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", false);
      var source = operator.source;
      assertThat(source.list()).isEmpty();
      admin.resource(widgets).create();
      putWidget(admin, widgets, "w", shop, w -> w.setAdditionalProperty("spec", Map.of("size", 3)));
      Waits.until(() -> operator.reconciles.size() == 2 && source.contains(id));

      assertThat(source.get(id).orElseThrow().getSpec().size()).isEqualTo(3);
      assertThat(source.keys()).containsExactly(id);
      assertThat(source.list("default")).hasSize(1);
      assertThat(source.list(widget -> widget.getSpec().size() == 4)).isEmpty();
      assertThat(source.byIndex("primary", "size 3")).hasSize(1);
      assertThat(source.byIndex("primary", "size 4")).isEmpty();
      assertThat(source.configuration().getResourceClass()).isEqualTo(Widget.class);
      assertThat(source.informerHealthIndicators().get("default").hasSynced()).isTrue();
      assertThatThrownBy(() -> source.get(new ResourceID("w", "other")))
          .hasMessageContaining("leaves out other");
    }
  }

  @Test
  void aPrimaryHearsWhenItsObjectBecomesUnreadableAndWhenThatIsUndone() {
    admin.resource(widgets).create();
    Shop shop = Shop.create(admin, "default", "a");
    putWidget(admin, widgets, "w", shop);
    SourceOperator operator =
        new SourceOperator(
            context -> {
              var source = DynamicEventSource.builder(Widget.class, context).build();
              source.addIndexer(
                  "fussy", w -> w.getSpec() == null ? List.of() : List.of(w.getSpec().shop()));
              return source;
            });
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of("w"));
      putWidget(admin, widgets, "w", shop, w -> w.setAdditionalProperty("spec", Map.of("size", 1)));
      operator.awaitError("a");
      putWidget(admin, widgets, "w", shop);
      operator.awaitSeen("a", List.of("w"));
    }
  }

  @Test
  void aMapperThatThrowsKeepsNothingFromAPrimaryThatNamesTheObject() {
    admin.resource(widgets).create();
    Shop shop = Shop.create(admin, "default", "a");
    SourceOperator operator =
        new SourceOperator(
            context ->
                DynamicEventSource.builder(Widget.class, context)
                    .primaryToSecondary(primary -> Set.of(new ResourceID("w", "default")))
                    .secondaryToPrimary(w -> Set.of(new ResourceID(w.getSpec().shop())))
                    .build());
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of());
      putWidget(admin, widgets, "w", shop);
      operator.awaitSeen("a", List.of("w"));
      operator.controller.changeNamespaces("default", "second");
      Shop.create(admin, "second", "b");
      operator.awaitSeen("b", List.of("w"));
    }
  }
}
