package dev.restmapper.josdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.josdk.DependentOperators.SecretAfterAccount;
import dev.restmapper.josdk.DependentOperators.SecretAfterWidget;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Operators on a real server, whose discovery requests a stub answers in its place for a while. */
@Tag("josdk")
class FalseAbsenceIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final KubernetesClient admin = server.admin();
  private final String user = server.newUser();
  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private volatile Predicate<String> diverted = path -> false;
  private LoopbackServer stub;
  private Shop shop;

  @BeforeAll
  static void installShops() {
    Crds.install(server.admin(), Shop.crd());
  }

  @BeforeEach
  void createShop() throws IOException {
    stub = new LoopbackServer(Map.of());
    server.createNamespace(user);
    for (String group : List.of("", Shop.GROUP, Widget.GROUP)) {
      server.grant(user, user, group, "*");
    }
    Crds.install(admin, Widget.crd("widgets"));
    shop = Shop.create(admin, user, "shop");
  }

  @AfterEach
  void stop() {
    stub.close();
    if (admin.resource(Widget.crd("widgets")).get() != null) {
      Crds.uninstall(admin, Widget.crd("widgets"));
    }
  }

  /** It has no rights on CRDs. */
  private MappedKubernetesClient client() {
    Interceptor divert =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            String path = request.uri().getPath();
            requests.add(request.method() + " " + path);
            if (diverted.test(path)) {
              builder.uri(URI.create(stub.url() + path));
            }
          }
        };
    return MappedKubernetesClient.wrap(Clients.intercepted(server.config(user).build(), divert));
  }

  private ShopOperator start(ShopOperator operator, KubernetesClient client) {
    return operator.start(client, options -> options.settingNamespace(user));
  }

  private Object secret() {
    return admin.secrets().inNamespace(user).withName("shop").get();
  }

  /** Makes a client whose mapper has had only one read, in which one root got this status. */
  private MappedKubernetesClient clientAfterOneBadRead(String root, int code) {
    stub.fault =
        exchange -> {
          diverted = path -> false;
          exchange.getResponseHeaders().set("Retry-After", "2");
          LoopbackServer.send(exchange, code, new byte[0]);
        };
    diverted = root::equals;
    MappedKubernetesClient client = client();
    assertThatThrownBy(client.mapper()::snapshot).hasMessageContaining("HTTP " + code);
    return client;
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 503})
  void oneFailureInTheFirstReadDeletesNoDependent(int code) {
    try (var earlier = start(new SecretAfterAccount(), client())) {
      Waits.until(() -> secret() != null);
    }
    try (var operator = start(new SecretAfterAccount(), clientAfterOneBadRead("/apis", code))) {
      operator.awaitSeen("shop", false);
      assertThat(requests).noneMatch(request -> request.startsWith("DELETE"));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 503})
  void oneFailureInTheFirstReadHidesNoSecondary(int code) {
    GenericKubernetesResource account = Crds.object("v1", "ServiceAccount", user, "a");
    account.addOwnerReference(shop);
    admin.resource(account).create();
    var source =
        new SourceOperator(
            context -> DynamicEventSource.builder(GroupVersionKind.of(account), context).build());
    try (var operator = start(source, clientAfterOneBadRead("/apis", code))) {
      operator.awaitSeen("shop", List.of("a"));
      assertThat(operator.everSeen).containsOnly(List.of("a"));
    }
  }

  /** These are the answers of a server that was cut off from etcd before the CRD came. */
  private void hideWidgetsFrom(MappedKubernetesClient client) {
    stub.bodies.put("/apis", admin.raw("/apis").replace(Widget.GROUP, "before.example.com"));
    diverted = path -> path.matches("/apis(/" + Widget.GROUP + "(/v1)?)?");
    Waits.until(() -> client.mapper().refresh().find(Widget.KIND).isEmpty());
  }

  @Test
  void aSourceWhoseSecondariesStillExistDoesNotSayThatThereAreNone() {
    GenericKubernetesResource widget = Crds.object(Widget.GROUP + "/v1", "Widget", user, "w");
    widget.addOwnerReference(shop);
    admin.resource(widget).serverSideApply();
    MappedKubernetesClient client = client();
    try (var operator = start(SourceOperator.generic(), client)) {
      operator.awaitSeen("shop", List.of("w"));
      hideWidgetsFrom(client);
      Shop.label(admin, admin.resource(shop).get(), "again");
      Waits.until(() -> !operator.errors.isEmpty() || operator.everSeen.contains(List.of()));
      assertThat(operator.everSeen).containsOnly(List.of("w"));

      diverted = path -> false;
      Crds.uninstall(admin, Widget.crd("widgets"));
      operator.awaitSeen("shop", List.of());
    }
  }

  @Test
  void aConditionWhoseDependentsStillExistDoesNotBecomeNotMet() {
    MappedKubernetesClient client = client();
    try (var operator = start(new SecretAfterWidget(), client)) {
      operator.awaitSeen("shop", true);
      Waits.until(() -> secret() != null);

      hideWidgetsFrom(client);
      Shop.label(admin, admin.resource(shop).get(), "again");
      Waits.until(() -> !operator.errors.isEmpty() || secret() == null);
      assertThat(requests).noneMatch(request -> request.startsWith("DELETE"));
      assertThat(Throwables.getCausalChain(operator.errors.get(0)))
          .hasAtLeastOneElementOfType(DiscoveryUnavailableException.class);

      diverted = path -> false;
      operator.awaitSeen("shop", true);
      assertThat(requests).noneMatch(request -> request.startsWith("DELETE"));

      Crds.uninstall(admin, Widget.crd("widgets"));
      Waits.until(() -> secret() == null);
    }
  }
}
