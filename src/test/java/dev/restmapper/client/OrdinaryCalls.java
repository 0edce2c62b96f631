package dev.restmapper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.builder.TypedVisitor;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.NamespacedKubernetesClient;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A broad set of everyday calls, whose results and requests wrapping must not change. */
final class OrdinaryCalls {
  static final String GROUP = "ordinary.example.com";

  @Group(GROUP)
  @Version("v1")
  public static final class Widget extends CustomResource<Map<String, String>, Map<String, String>>
      implements Namespaced {
    private static final long serialVersionUID = 1L;
  }

  private final List<String> results = new ArrayList<>();
  private final KubernetesClient client;

  private OrdinaryCalls(KubernetesClient client) {
    this.client = client;
  }

  /** Runs the calls on a stock client and on a wrapped one, and compares. */
  static void assertSame(Config config) {
    Map<Boolean, List<String>> results = new HashMap<>();
    Map<Boolean, List<String>> requests = new HashMap<>();
    for (boolean wrap : List.of(false, true)) {
      Queue<String> sent = new ConcurrentLinkedQueue<>();
      try (KubernetesClient stock = Clients.recording(config, sent::add)) {
        OrdinaryCalls calls = new OrdinaryCalls(wrap ? MappedKubernetesClient.wrap(stock) : stock);
        calls.run();
        results.put(wrap, calls.results);
      }
      // On the plain mock, the list of CRDs is discovery.
      requests.put(
          wrap,
          sent.stream()
              .filter(r -> !Clients.isDiscovery(r) && !r.endsWith("/customresourcedefinitions"))
              .filter(r -> !isWatchOfAWait(r))
              .map(r -> r.replaceAll("resourceVersion=\\d+", ""))
              .toList());
    }
    assertThat(results.get(true)).isEqualTo(results.get(false));
    assertThat(results.get(true))
        .filteredOn(result -> !result.startsWith("error"))
        .hasSizeGreaterThan(45);
    assertThat(requests.get(true)).hasSizeGreaterThan(60).isEqualTo(requests.get(false));
  }

  /** When its list ends a wait, fabric8 races the start of the watch against stopping it. */
  private static boolean isWatchOfAWait(String request) {
    return request.matches(".*fieldSelector=metadata\\.name.*timeoutSeconds=\\d+&watch=true");
  }

  private void note(Callable<Object> call) {
    try {
      results.add(
          client
              .getKubernetesSerialization()
              .asJson(call.call())
              .replaceAll(
                  "\"(uid|resourceVersion|creationTimestamp|time|deletionTimestamp)\":\"[^\"]*\"",
                  ""));
    } catch (KubernetesClientException e) {
      results.add("error " + e.getCode());
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  private static <T extends HasMetadata> T named(T object, String name) {
    object.setMetadata(
        new ObjectMetaBuilder()
            .withName(name)
            .withNamespace("default")
            .addToLabels("app", "x")
            .build());
    return object;
  }

  private void run() {
    Widget typed = named(new Widget(), "typed");
    typed.setSpec(Map.of("size", "1"));
    GenericKubernetesResource generic =
        named(Crds.object(GROUP + "/v1", "Widget", null, ""), "generic");
    ConfigMap builtIn = named(new ConfigMap(), "settings");
    lifeOf(typed, client.resources(Widget.class));
    lifeOf(generic, client.genericKubernetesResources(GROUP + "/v1", "Widget"));
    lifeOf(builtIn, client.configMaps());

    var items = new io.fabric8.kubernetes.api.model.KubernetesList();
    items.setItems(List.of(builtIn, generic, typed));
    var list = client.resourceList(items);
    note(list::create);
    note(list::get);
    note(
        () ->
            client
                .resourceList(builtIn, generic)
                .accept(
                    new TypedVisitor<ObjectMetaBuilder>() {
                      @Override
                      public void visit(ObjectMetaBuilder metadata) {
                        metadata.addToAnnotations("seen", "yes");
                      }
                    })
                .update());
    note(() -> list.fieldManager("me").forceConflicts().serverSideApply());

    note(
        () ->
            client
                .resources(Widget.class)
                .withName("typed")
                .editStatus(
                    widget -> {
                      widget.setStatus(Map.of("phase", "done"));
                      return widget;
                    }));
    note(
        () ->
            client
                .adapt(NamespacedKubernetesClient.class)
                .inNamespace("other")
                .resource(generic)
                .get());
    note(
        () ->
            client
                .adapt(NamespacedKubernetesClient.class)
                .inAnyNamespace()
                .resources(Widget.class)
                .list()
                .getItems());
    note(
        () ->
            client
                .load(
                    new ByteArrayInputStream(
                        client.getKubernetesSerialization().asYaml(generic).getBytes(UTF_8)))
                .get());
    note(list::delete);
    note(() -> client.resourceList(generic).waitUntilCondition(Objects::isNull, 60, SECONDS));

    Deployment deployment =
        named(
            new DeploymentBuilder()
                .withNewSpec()
                .withReplicas(1)
                .withNewSelector()
                .addToMatchLabels("app", "x")
                .endSelector()
                .withNewTemplate()
                .withNewMetadata()
                .addToLabels("app", "x")
                .endMetadata()
                .withNewSpec()
                .addNewContainer()
                .withName("c")
                .withImage("i")
                .endContainer()
                .endSpec()
                .endTemplate()
                .endSpec()
                .build(),
            "web");
    note(() -> client.resource(deployment).create());
    note(() -> client.apps().deployments().withName("web").scale(3).getSpec().getReplicas());
    note(() -> client.genericKubernetesResources("apps/v1", "Deployment").withName("web").get());
    note(() -> client.resource(deployment).delete());
    note(() -> client.supports(Widget.class));
  }

  /** fabric8's mock hangs if a watch closes while it is sending, so each is closed when quiet. */
  private <T extends HasMetadata> void lifeOf(
      T object, MixedOperation<T, ? extends KubernetesResourceList<T>, Resource<T>> all) {
    Resource<T> one = all.withName(object.getMetadata().getName());
    Queue<Watcher.Action> events = new ConcurrentLinkedQueue<>();
    Watcher<T> watcher =
        new Watcher<>() {
          @Override
          public void eventReceived(Action action, T item) {
            events.add(action);
          }

          @Override
          public void onClose(WatcherException cause) {}
        };
    try (SharedIndexInformer<T> informer = all.withLabel("app", "x").inform();
        var watch =
            one.withResourceVersion(all.list().getMetadata().getResourceVersion()).watch(watcher)) {
      note(one::get);
      note(() -> client.resource(object).create());
      Waits.until(() -> informer.getStore().list().size() == 1);
      note(() -> informer.getStore().list());
      note(() -> client.resource(object).create());
      note(() -> all.withLabel("app", "x").list().getItems());
      note(
          () ->
              one.edit(
                  item -> {
                    item.getMetadata().setAnnotations(Map.of("edited", "yes"));
                    return item;
                  }));
      note(
          () ->
              one.patch(
                  PatchContext.of(PatchType.JSON_MERGE),
                  "{\"metadata\":{\"labels\":{\"b\":\"c\"}}}"));
      note(() -> client.resource(one.get()).update());
      note(one::delete);
      Waits.until(
          () -> events.contains(Watcher.Action.DELETED) && informer.getStore().list().isEmpty());
      note(() -> List.copyOf(new LinkedHashSet<>(events)));
    }
    note(() -> one.waitUntilCondition(Objects::isNull, 60, SECONDS));
    note(one::delete);
    note(one::get);
  }
}
