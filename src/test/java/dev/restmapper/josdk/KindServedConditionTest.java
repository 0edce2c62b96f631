package dev.restmapper.josdk;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.josdk.DependentOperators.BehindAPrecondition;
import dev.restmapper.josdk.DependentOperators.GenericIfServed;
import dev.restmapper.josdk.DependentOperators.Standalone;
import dev.restmapper.josdk.DependentOperators.TypedIfServed;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("josdk")
class KindServedConditionTest extends OnTheMock {
  private static ShopOperator operator(String dependent) {
    return dependent.equals("typed") ? new TypedIfServed() : new GenericIfServed();
  }

  private KubernetesClient client(String sort) {
    return sort.equals("wrapped") ? MappedKubernetesClient.wrap(stock()) : stock();
  }

  private Object widget(String plural, String namespace, String name) {
    return admin
        .genericKubernetesResources(Crds.mapping(Widget.crd(plural)).toContext())
        .inNamespace(namespace)
        .withName(name)
        .get();
  }

  @ParameterizedTest
  @CsvSource({"typed,wrapped", "typed,stock", "generic,wrapped", "generic,stock"})
  void aHundredPrimariesShareOneLookupAndLearnOfAnInstall(String dependent, String client) {
    List<Shop> shops =
        IntStream.range(0, 100).mapToObj(i -> Shop.create(admin, "default", "s" + i)).toList();
    server.setDiscoveryDelay(Duration.ofMillis(250));
    try (ShopOperator operator = operator(dependent).start(client(client))) {
      Waits.until(() -> operator.reconciles.size() >= 100);
      assertThat(discoveryRequests()).hasSizeLessThanOrEqualTo(10);
      staysTrue(() -> assertThat(operator.reconciles).doesNotHaveDuplicates());

      requests.clear();
      shops.forEach(shop -> Shop.label(admin, shop, "again"));
      Waits.until(() -> operator.reconciles.size() >= 200);
      assertThat(requests).as("only the look every 5 s").isSubsetOf("GET /apis").hasSizeLessThan(3);

      server.setDiscoveryDelay(Duration.ZERO);
      admin.resource(Widget.crd("widgets")).create();
      shops.forEach(shop -> operator.awaitSeen(shop.getMetadata().getName(), true));
      assertThat(widget("widgets", "default", "s99")).isNotNull();
      assertThat(requests).as("it did not wait for the poll").doesNotContain("GET /api");
      assertThat(operator.errors).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"typed,wrapped", "typed,stock", "generic,wrapped", "generic,stock"})
  void startsWithOneReconcileWhenTheKindIsServed(String dependent, String client) {
    admin.resource(Widget.crd("widgets")).create();
    List<String> names = List.of("a", "b", "c");
    names.forEach(name -> Shop.create(admin, "default", name));
    try (ShopOperator operator = operator(dependent).start(client(client))) {
      names.forEach(name -> operator.awaitSeen(name, true));
      staysTrue(() -> assertThat(operator.reconciles).containsExactlyInAnyOrderElementsOf(names));
    }
  }

  @Test
  void aPrimaryThatTheFilterRejectsIsLeftAlone() {
    Shop.create(admin, "default", "kept");
    Shop paused = Shop.create(admin, "default", "paused");
    try (ShopOperator operator =
        operator("generic")
            .start(
                watching(),
                options ->
                    options.withGenericFilter(
                        shop -> !shop.getMetadata().getLabels().containsKey("paused")))) {
      operator.awaitSeen("paused", false);
      Shop.label(admin, paused, "paused");
      Shop.create(admin, "default", "later");
      operator.awaitSeen("later", false);

      admin.resource(Widget.crd("widgets")).create();
      operator.awaitSeen("kept", true);
      staysTrue(() -> assertThat(operator.reconciles.count("paused")).isEqualTo(1));
    }
  }

  @Test
  void anOutageFailsTheReconcileAndItsEndBringsAnother() {
    Shop shop = Shop.create(admin, "default", "a");
    server.makeUnavailable(Widget.GROUP);
    MappedKubernetesClient client = MappedKubernetesClient.wrap(stock());
    try (ShopOperator operator = operator("generic").start(client)) {
      operator.awaitError("a");
      assertThat(Throwables.getCausalChain(operator.errors.get(0)))
          .hasAtLeastOneElementOfType(DiscoveryUnavailableException.class);
      server.makeAvailable(Widget.GROUP);
      operator.awaitSeen("a", false);

      // The absence is known now, but not for the length of another outage.
      server.expect().withPath("/apis").andReturn(500, "down").always();
      Waits.until(() -> client.mapper().status().lastError().isPresent());
      Shop.label(admin, shop, "again");
      operator.awaitError("a");
      server.clearExpectations();
      operator.awaitSeen("a", false);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"typed", "generic"})
  void followsARemovalWithNoPrimaryLeftAndAnotherPlural(String dependent) {
    admin.resource(Widget.crd("widgets")).create();
    Shop first = Shop.create(admin, "default", "first");
    try (ShopOperator operator = operator(dependent).start(watching())) {
      operator.awaitSeen("first", true);
      var health = operator.controller.getControllerHealthInfo();
      assertThat(health.informerEventSourceHealthIndicators()).hasSize(2);

      admin.resource(first).delete();
      admin.resource(Widget.crd("widgets")).delete();
      Waits.until(() -> health.informerEventSourceHealthIndicators().size() == 1);
      assertThat(operator.isHealthy()).isTrue();

      admin.resource(Widget.crd("things")).create();
      Shop.create(admin, "default", "second");
      operator.awaitSeen("second", true);
      assertThat(widget("things", "default", "second")).isNotNull();
    }
  }

  @Test
  void aLateInformerWatchesTheControllersPresentNamespaces() {
    Shop.create(admin, "moved", "a");
    try (ShopOperator operator = operator("typed").start(watching())) {
      operator.controller.changeNamespaces("moved");
      operator.awaitSeen("a", false);
      admin.resource(Widget.crd("widgets")).create();
      operator.awaitSeen("a", true);
      assertThat(requests)
          .filteredOn(request -> request.matches("GET .*/widgets\\?.*"))
          .isNotEmpty()
          .allMatch(request -> request.contains("/namespaces/moved/"));

      Shop.create(admin, "default", "b");
      operator.restart();
      operator.awaitSeen("b", true);
      assertThat(requests).anyMatch(request -> request.matches("GET .*/default/widgets\\?.*"));
    }
  }

  /** SDK 5.3.2 starts such a dependent's informer without asking its condition. */
  @Test
  void anAbsentKindBehindAFailedPreconditionHarmsNothing() {
    Shop.create(admin, "default", "on");
    Shop.create(admin, "second", "later");
    try (ShopOperator operator = new BehindAPrecondition().start(watching())) {
      operator.awaitSeen("on", false);
      Shop.create(admin, "default", "off");
      operator.awaitSeen("off", false);
      operator.controller.changeNamespaces("default", "second");
      operator.awaitSeen("later", false);
      assertThat(operator.isHealthy()).isTrue();

      admin.resource(Widget.crd("widgets")).create();
      operator.awaitSeen("on", true);
    }
  }

  @Test
  void anInformerGoesWithItsKindAlsoWhenItsDependentHasBeenCollected() {
    Shop shop = Shop.create(admin, "default", "a");
    Standalone operator = new Standalone();
    try (var running = operator.start(watching())) {
      operator.awaitSeen("a", false);
      admin.resource(Widget.crd("widgets")).create();
      operator.awaitSeen("a", true);
      var health = operator.controller.getControllerHealthInfo();
      assertThat(health.informerEventSourceHealthIndicators()).hasSize(2);
      Shop.label(admin, shop, "again");
      Waits.until(
          () -> {
            System.gc();
            return operator.dependents.get(1).refersTo(null);
          });
      admin.resource(Widget.crd("widgets")).delete();
      Waits.until(() -> health.informerEventSourceHealthIndicators().size() == 1);
    }
  }

  @Test
  void nothingIsLeftRunningAfterTheOperator() {
    Shop.create(admin, "default", "a");
    try (ShopOperator operator = operator("generic").start(stock())) {
      operator.awaitSeen("a", false);
      assertThat(Waits.threads("restmapper-josdk")).isNotEmpty();
    }
    Waits.until(() -> Waits.threads("restmapper-josdk").isEmpty());
  }
}
