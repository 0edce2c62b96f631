package dev.restmapper.josdk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.josdk.DependentOperators.GenericIfUsable;
import dev.restmapper.josdk.DependentOperators.TypedIfUsable;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Logs;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Operators with rights in one namespace each, none on CRDs, and the mapper's default options. */
@Tag("josdk")
class OptionalKindIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  /** One operator, in a namespace that has its user's name. */
  private record Tenant(String name, ShopOperator operator, Shop shop) {
    /** Waits until a reconcile has seen the shop's widget, or none, and the health is good. */
    void awaitWidget(boolean there) {
      List<String> widgets = there ? List.of("shop") : List.of();
      operator.awaitSeen("shop", operator instanceof SourceOperator ? widgets : there);
      Waits.until(operator::isHealthy);
    }
  }

  private final KubernetesClient admin = server.admin();
  private final List<Tenant> tenants = new ArrayList<>();

  private void start(ShopOperator operator) {
    String user = server.newUser();
    server.createNamespace(user);
    server.grant(user, user, Shop.GROUP, "get", "list", "watch");
    // A binding to a role that does not exist must not make a refusal look like an outage.
    admin
        .resource(
            new RoleBindingBuilder()
                .withNewMetadata()
                .withNamespace(user)
                .withName("dangling")
                .endMetadata()
                .withNewRoleRef("rbac.authorization.k8s.io", "Role", "missing")
                .addNewSubject("rbac.authorization.k8s.io", "User", user, null)
                .build())
        .create();
    operator.start(
        MappedKubernetesClient.wrap(server.client(user)),
        options -> options.settingNamespace(user));
    tenants.add(new Tenant(user, operator, Shop.create(admin, user, "shop")));
  }

  @AfterEach
  void stop() {
    tenants.forEach(tenant -> tenant.operator().close());
    Crds.uninstall(admin, Shop.crd());
  }

  /** The dependents make their own widgets. */
  private void install(CustomResourceDefinition crd) {
    Crds.install(admin, crd);
    tenants.stream()
        .filter(tenant -> tenant.operator() instanceof SourceOperator)
        .forEach(tenant -> SourceOperator.putWidget(admin, crd, "shop", tenant.shop()));
  }

  @Test
  void anOperatorStartsAsSoonAsItsOwnCrdHasBeenAwaited() throws Exception {
    MappedKubernetesClient client = MappedKubernetesClient.wrap(server.client("admin"));
    var installed =
        client.mapper().awaitKind(GroupVersionKind.of(Shop.class), Duration.ofMinutes(1));
    client.mapper().snapshot();
    assertThat(installed).isNotDone();
    admin.resource(Shop.crd()).create();
    installed.get();
    try (ShopOperator operator = SourceOperator.typed().start(client)) {
      Shop.create(admin, "default", "late");
      operator.awaitSeen("late", List.of());
    }
  }

  @Test
  void goThroughInstallForbiddenGrantedRemovedAndAnotherPlural() {
    Crds.install(admin, Shop.crd());
    try (Logs logs = new Logs()) {
      start(new TypedIfUsable());
      start(new GenericIfUsable());
      start(SourceOperator.typed());
      start(SourceOperator.generic());
      tenants.forEach(tenant -> tenant.awaitWidget(false));

      install(Widget.crd("widgets"));
      for (Tenant tenant : tenants) {
        Waits.until(() -> tenant.operator().reconciles.size() == 2);
        Shop.label(admin, tenant.shop(), "again");
        Waits.until(() -> tenant.operator().reconciles.size() == 3);
        tenant.awaitWidget(false);
      }

      for (Tenant tenant : tenants) {
        server.grant(
            tenant.name(), tenant.name(), Widget.GROUP, "create", "patch", "list", "watch");
      }
      for (Tenant tenant : tenants) {
        tenant.awaitWidget(true);
        assertThat(tenant.operator().errors).isEmpty();
        assertThat(logs.warnings())
            .filteredOn(warning -> warning.contains("namespace " + tenant.name()))
            .singleElement()
            .asString()
            .contains(
                tenant.operator() instanceof SourceOperator
                    ? "may not list"
                    : "resources: [\"widgets\"], verbs: [\"list\", \"watch\"]");
      }
    }

    Crds.uninstall(admin, Widget.crd("widgets"));
    tenants.forEach(tenant -> tenant.awaitWidget(false));

    install(Widget.crd("things"));
    tenants.forEach(tenant -> tenant.awaitWidget(true));
    var things = Crds.mapping(Widget.crd("things")).toContext();
    assertThat(admin.genericKubernetesResources(things).inAnyNamespace().list().getItems())
        .hasSize(4);
  }
}
