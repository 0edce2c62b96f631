package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Events;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.SkippingScheduler;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;

/** A cache on a real server, with a group of its own for each test and a record of its requests. */
abstract class OnARealServer {
  final KubernetesClient admin;
  final Queue<String> requests = new ConcurrentLinkedQueue<>();
  final SkippingScheduler clock = new SkippingScheduler();
  final Events events = new Events();
  final String group = Crds.newGroup();
  final GroupKind widget = new GroupKind(group, "Widget");
  final CustomResourceDefinition crd = Crds.widgets(group);
  DynamicRestMapper mapper;
  KubernetesClient client;
  DynamicResourceCache cache;

  private final KubeApiServer server;

  OnARealServer(KubeApiServer server) {
    this.server = server;
    admin = server.admin();
    mapper = DynamicRestMapper.builder(admin).watchCrds().build();
    List.of("a", "b", "c").forEach(server::createNamespace);
  }

  void open(String user, UnaryOperator<DynamicResourceCache.Builder> options) {
    open(server.config(user), options);
  }

  void open(ConfigBuilder config, UnaryOperator<DynamicResourceCache.Builder> options) {
    client = Clients.recording(config.build(), requests::add);
    cache = options.apply(DynamicResourceCache.builder(client, mapper)).build(clock);
  }

  @AfterEach
  void close() {
    cache.close();
    mapper.close();
    client.close();
  }

  /** Installs the widgets, with one named w in each of the namespaces a, b and c. */
  void installWithObjects() {
    Crds.install(admin, crd);
    List.of("a", "b", "c").forEach(namespace -> Crds.put(admin, crd, namespace, "w"));
    // The first watch on a new CRD can get a 429.
    admin.genericKubernetesResources(Crds.mapping(crd).toContext()).inform().close();
  }

  /** Applies a widget, and returns it as the server has it. */
  GenericKubernetesResource apply(
      String namespace, String name, Consumer<GenericKubernetesResource> content) {
    GenericKubernetesResource object = Crds.object(group + "/v1", "Widget", namespace, name);
    content.accept(object);
    return admin
        .genericKubernetesResources(Crds.mapping(crd).toContext())
        .resource(object)
        .serverSideApply();
  }

  void awaitState(CacheState state) {
    Waits.until(() -> cache.status(widget).state() == state);
  }

  static void assertRefused(Runnable read, CacheState state, String reason) {
    var e = catchThrowableOfType(CacheUnavailableException.class, read::run);
    assertThat(e).hasMessageContaining(reason);
    assertThat(e.state()).isEqualTo(state);
  }
}
