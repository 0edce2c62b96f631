package dev.restmapper.josdk;

import static dev.restmapper.josdk.SourceOperator.putWidget;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.javaoperatorsdk.operator.health.Status;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("josdk")
class AnyKindEventSourceTest extends OnTheMock {
  private static final GroupKind WIDGET = Widget.KIND.groupKind();
  private static final GroupKind CONFIG_MAP = new GroupKind("", "ConfigMap");

  private final CustomResourceDefinition widgets = Widget.crd("widgets");
  private final AnyKindOperator operator = new AnyKindOperator();

  private Shop shop(String name, GroupKind... kinds) {
    operator.kinds.put(name, Set.of(kinds));
    return Shop.create(admin, "default", name);
  }

  private void awaitRest() {
    Waits.untilPasses(
        () -> {
          operator.reconciles.clear();
          staysTrue(() -> assertThat(operator.reconciles).isEmpty());
        });
  }

  @Test
  void primariesShareOneWatchOfAKindAndHearOnlyOfTheKindsThatTheyTrack() {
    admin.resource(widgets).create();
    Shop a = shop("a", WIDGET, CONFIG_MAP);
    Shop b = shop("b", CONFIG_MAP);
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of());
      operator.awaitSeen("b", List.of());
      putConfigMap("of-b", b, "1");
      operator.awaitSeen("b", List.of("of-b"));
      awaitRest();
      requests.clear();

      putWidget(admin, widgets, "untracked", b);
      var widget = putWidget(admin, widgets, "w", a);
      putConfigMap("of-a", a, "1");
      operator.awaitSeen("a", List.of("of-a", "w"));
      widget.delete();
      operator.awaitSeen("a", List.of("of-a"));

      assertThat(operator.reconciles).doesNotContain("b");
      assertThat(operator.source.getSecondaryResources(b)).hasSize(1);
      assertThat(operator.source.get(WIDGET, "default", "untracked")).isPresent();
      assertThat(operator.source.get(WIDGET, "default", "w")).isEmpty();
      assertThat(requests).allMatch(Clients::isDiscovery).hasSizeLessThan(3);
      assertThat(operator.source.getStatus()).isEqualTo(Status.HEALTHY);
    }
    Waits.until(() -> Waits.threads("restmapper-josdk").isEmpty());
  }

  @Test
  void aReadSeesAWriteThatWasAwaited() {
    Shop a = shop("a", CONFIG_MAP);
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of());
      for (int i = 0; i < 50; i++) {
        operator.source.awaitWrite(putConfigMap("m", a, "v" + i));
        var read = operator.source.get(CONFIG_MAP, "default", "m").orElseThrow();
        assertThat(read.<String>get("data", "key")).isEqualTo("v" + i);
      }
    }
  }

  @Test
  void refusesWhatItCannotAnswerAndKeepsTheFormerKinds() {
    Shop a = shop("a", CONFIG_MAP);
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of());
      assertThatIllegalStateException()
          .isThrownBy(() -> operator.source.get(WIDGET, "default", "w"))
          .withMessageContaining("call track first");
      assertThatThrownBy(() -> operator.source.get(CONFIG_MAP, "elsewhere", "m"))
          .hasMessageContaining("leaves out elsewhere");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> operator.source.track(a, Set.of(WIDGET, new GroupKind("a/b", "C"))));

      putConfigMap("m", a, "1");
      operator.awaitSeen("a", List.of("m"));
      assertThat(requests).noneMatch(request -> request.contains(Widget.GROUP));
    }
    assertThatIllegalStateException()
        .isThrownBy(() -> operator.source.get(CONFIG_MAP, "default", "m"))
        .withMessageContaining("not running");
  }

  @Test
  void aPrimaryThatOnlyTracksHearsOfItsKindComingGainingAVersionAndGoing() {
    operator.reads = false;
    shop("a", WIDGET);
    try (var running = operator.start(watching())) {
      // The second tells it that the kind is absent, which was not known at the first.
      Waits.until(() -> operator.reconciles.size() == 2);
      List<Runnable> changes =
          List.of(
              admin.resource(widgets)::create,
              admin.resource(Crds.of(Widget.GROUP, "Widget", "widgets", true, "v1", "v1beta1"))
                  ::patch,
              admin.resource(widgets)::delete);
      for (Runnable change : changes) {
        staysTrue(() -> assertThat(operator.errors).isEmpty());
        operator.reconciles.clear();
        staysTrue(() -> assertThat(operator.reconciles).isEmpty());
        change.run();
        Waits.until(() -> !operator.reconciles.isEmpty());
      }
    }
  }

  @Test
  void findsAClusterScopedSecondaryOfALateKindThroughTheMapper() {
    operator.options =
        builder ->
            builder
                .name("by label")
                .labelSelector("shop")
                .secondaryToPrimary(
                    w ->
                        Set.of(new ResourceID(w.getMetadata().getLabels().get("shop"), "default")));
    Shop a = shop("a", WIDGET);
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of());
      var crd = Crds.of(Widget.GROUP, "Widget", "widgets", false, "v1");
      admin.resource(crd).create();
      putWidget(admin, crd, "unlabelled", a);
      putWidget(admin, crd, "w", a, w -> w.getMetadata().setLabels(Map.of("shop", "a")));

      operator.awaitSeen("a", List.of("w"));
      assertThat(requests).as("it did not wait for the poll").containsOnlyOnce("GET /api");
      assertThat(operator.source.get(WIDGET, null, "unlabelled")).isEmpty();
      assertThat(operator.source.name()).isEqualTo("by label");
      assertThat(operator.errors).isEmpty();
    }
  }

  @Test
  void aStalledKindFailsOnlyItsOwnPrimariesAndSoonHoldsNoThread() {
    admin.resource(widgets).create();
    Shop a = shop("a", WIDGET);
    Shop b = shop("b", CONFIG_MAP);
    var written = putWidget(admin, widgets, "w", a).get();
    server.expect().get().withPath("/down").andReturn(503, "").always();
    AtomicBoolean down = new AtomicBoolean(true);
    Interceptor divert =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            if (down.get() && request.uri().getPath().endsWith("/widgets")) {
              builder.uri(request.uri().resolve("/down"));
            }
          }
        };
    try (var running = operator.start(Clients.intercepted(admin.getConfiguration(), divert))) {
      putConfigMap("m", b, "1");
      operator.awaitSeen("b", List.of("m"));
      operator.awaitError("a");

      // With a wait of 10 s each, these would outlast the test's timeout.
      for (int i = 0; i < 100; i++) {
        assertThatThrownBy(() -> operator.source.get(WIDGET, "default", "w"))
            .isInstanceOf(KubernetesClientException.class)
            .hasMessageContaining("503");
        assertThatThrownBy(() -> operator.source.awaitWrite(written)).hasMessageContaining("503");
      }
      assertThat(operator.source.getStatus()).isEqualTo(Status.UNKNOWN);
      assertThat(operator.isHealthy()).isTrue();
      int ofB = operator.reconciles.count("b");

      down.set(false);
      operator.awaitSeen("a", List.of("w"));
      staysTrue(() -> assertThat(operator.reconciles.count("b")).isEqualTo(ofB));
    }
  }

  @Test
  void followsTheControllersNamespaces() {
    putConfigMap("m", shop("a", CONFIG_MAP), "1");
    operator.kinds.put("b", Set.of(CONFIG_MAP));
    Shop b = Shop.create(admin, "second", "b");
    putConfigMap("n", b, "1");
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of("m"));
      // The SDK never again reconciles a primary whose reconcile ends during the change.
      awaitRest();
      operator.controller.changeNamespaces("default", "second");
      operator.awaitSeen("b", List.of("n"));
      admin.configMaps().inNamespace("default").withName("m").delete();
      operator.awaitSeen("a", List.of());
    }
  }

  @Test
  void aKindThatIsDroppedAndTrackedAgainInOneReconcileCausesNoLoop() {
    shop("a", CONFIG_MAP);
    operator.dropsFirst = true;
    operator.reads = false;
    try (var running = operator.start(stock())) {
      // The second tells it that the kind has been listed.
      Waits.until(() -> operator.reconciles.size() >= 2);
      Waits.holds(Duration.ofSeconds(1), () -> assertThat(operator.reconciles).hasSize(2));
    }
  }

  @Test
  void aPrimaryThatHasNotSaidItsKindsIsNotToldThatItHasNoSecondaries() {
    Shop elsewhere = Shop.create(admin, "unwatched", "a");
    try (var running = operator.start(stock())) {
      assertThatIllegalStateException()
          .isThrownBy(() -> operator.source.getSecondaryResources(elsewhere))
          .withMessageContaining("call track first");
    }
  }

  @Test
  void aChangeOfNamespacesThatIsRefusedLeavesItWorking() {
    Shop a = shop("a", CONFIG_MAP);
    try (var running = operator.start(stock())) {
      operator.awaitSeen("a", List.of());
      assertThatIllegalArgumentException()
          .isThrownBy(() -> operator.source.changeNamespaces(Set.of("Not a name")));
      operator.source.awaitWrite(putConfigMap("m", a, "1"));
      operator.awaitSeen("a", List.of("m"));
    }
  }
}
