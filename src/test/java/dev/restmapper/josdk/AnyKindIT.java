package dev.restmapper.josdk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The watches and rights of an {@link AnyKindEventSource}, as a real server sees them. */
@Tag("josdk")
class AnyKindIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private final KubernetesClient admin = server.admin();
  private final AnyKindOperator operator = new AnyKindOperator();
  private final String user = server.newUser();
  private final String group = Crds.newGroup();

  @BeforeAll
  static void installShops() {
    Crds.install(server.admin(), Shop.crd());
  }

  private ShopOperator start() {
    server.createNamespace(user);
    server.grant(user, user, Shop.GROUP, "get", "list", "watch");
    Crds.install(admin, Crds.widgets(group));
    return operator.start(
        MappedKubernetesClient.wrap(server.client(user)),
        options -> options.settingNamespace(user));
  }

  private Shop shopWithWidgets(String name) {
    operator.kinds.put(name, Set.of(new GroupKind(group, "Widget")));
    return Shop.create(admin, user, name);
  }

  @Test
  @Timeout(50) // After a minute the cache would ask again by itself.
  void aForbiddenKindFailsOnlyItsOwnPrimaryUntilItIsGranted() {
    try (var running = start()) {
      operator.kinds.put("other", Set.of());
      Shop.create(admin, user, "other");
      SourceOperator.putWidget(admin, Crds.widgets(group), "w", shopWithWidgets("a"));
      operator.awaitError("a");
      assertThat(operator.errors.get(0)).hasStackTraceContaining("may not list");
      assertThat(operator.isHealthy()).isTrue();

      server.grant(user, user, group, "list", "watch");
      operator.awaitSeen("a", List.of("w"));
      assertThat(operator.everSeen).containsOnly(List.of(), List.of("w"));
      assertThat(operator.reconciles.count("other")).isEqualTo(1);
    }
  }

  @Test
  void aWatchEndsWithTheLastPrimaryThatTracksItsKind() {
    try (var running = start()) {
      server.grant(user, user, group, "list", "watch");
      Shop a = shopWithWidgets("a");
      Shop b = shopWithWidgets("b");
      operator.awaitSeen("a", List.of());
      operator.awaitSeen("b", List.of());
      Waits.until(() -> server.openWatches(group, "widgets") == 1);

      operator.kinds.put("a", Set.of());
      operator.source.track(a, Set.of());
      SourceOperator.putWidget(admin, Crds.widgets(group), "w", b);
      operator.awaitSeen("b", List.of("w"));
      assertThat(server.openWatches(group, "widgets")).isEqualTo(1);

      admin.resource(b).delete();
      Waits.until(() -> server.openWatches(group, "widgets") == 0);

      SourceOperator.putWidget(admin, Crds.widgets(group), "x", shopWithWidgets("c"));
      operator.awaitSeen("c", List.of("x"));
      operator.kinds.put("c", Set.of());
      Shop.label(admin, Shop.create(admin, user, "c"), "again");
      Waits.until(() -> server.openWatches(group, "widgets") == 0);
    }
  }
}
