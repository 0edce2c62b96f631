package dev.restmapper.apply;

import static dev.restmapper.apply.ApplyResult.Action.FAILED;
import static dev.restmapper.apply.ApplyResult.Action.KEPT;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A mock server with one set, to which random things happen. It judges by its own lists of the
 * server.
 */
final class RandomCluster implements AutoCloseable {
  private static final ImmutableList<String> SPACES = ImmutableList.of("home", "a", "b");
  private static final String OUTSIDE = "outside.example.com";
  private static final CustomResourceDefinition OWN_CRD =
      Crds.of("own.example.com", "Gizmo", "gizmos", true, "v1");
  private static final String ID =
      SetRecord.idOf(new ObjectRef(new GroupKind("", "ConfigMap"), "home", "set"));

  private final Random random;
  private final boolean prunesAll;
  private final DiscoveryMockServer server = DiscoveryMockServer.started();
  private final MappedKubernetesClient admin = MappedKubernetesClient.wrap(server.createClient());
  private final Traffic traffic = new Traffic();
  private final KubernetesClient longLived = client(traffic);

  /** By uid. */
  private final Map<String, HasMetadata> foreign = new HashMap<>();

  /** The uids of the Namespaces and CRDs that a delete has kept. Their record has gone with it. */
  private final Set<String> leftBehind = ConcurrentHashMap.newKeySet();

  /** The CRD that others install and delete, or null. */
  private CustomResourceDefinition outsideCrd;

  RandomCluster(Random random) {
    this.random = random;
    prunesAll = random.nextBoolean();
    server.setGarbageCollection(true);
    SPACES.forEach(name -> admin.resource(OnAServer.namespace(name)).create());
    changeOutsideCrd();
  }

  private KubernetesClient client(Traffic through) {
    return Clients.intercepted(
        new ConfigBuilder(admin.getConfiguration()).withRequestRetryBackoffLimit(0).build(),
        through);
  }

  private ApplySet setOn(KubernetesClient client) {
    return builderOn(client).build();
  }

  private ApplySet.Builder builderOn(KubernetesClient client) {
    ApplySet.Builder builder = ApplySet.builder(client, "home", "set");
    return prunesAll ? builder.pruneNamespacesAndCrds() : builder;
  }

  private ApplyResult deleteOn(KubernetesClient client) {
    return builderOn(client)
        .onProgress(
            item -> {
              if (item.action() == KEPT) {
                leftBehind.add(item.object().orElseThrow().getMetadata().getUid());
              }
            })
        .build()
        .delete();
  }

  private <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void step() {
    switch (random.nextInt(12)) {
      case 0, 1 -> applyWell();
      case 2, 3 -> changeOutsideCrd();
      case 4, 5 -> addForeignObject();
      case 6 -> duringAnOutage();
      case 7 -> overlapping();
      case 8 -> inANewProcessWithAFault();
      default -> withAFault(longLived, traffic, request -> !Clients.isDiscovery(request));
    }
  }

  private void changeOutsideCrd() {
    if (outsideCrd != null) {
      admin.resource(outsideCrd).delete();
      foreign.values().removeIf(object -> object.getKind().equals("Widget"));
    }
    outsideCrd =
        random.nextInt(3) == 0
            ? null
            : admin
                .resource(
                    Crds.of(
                        OUTSIDE,
                        "Widget",
                        oneOf(List.of("widgets", "things")),
                        random.nextBoolean(),
                        oneOf(List.of("v1", "v2"))))
                .create();
  }

  private GenericKubernetesResource anyObject(String name, boolean mayBeAGizmo) {
    List<GroupVersionKind> kinds = new ArrayList<>();
    kinds.add(GroupVersionKind.of("v1", "ConfigMap"));
    kinds.add(GroupVersionKind.of("v1", "Secret"));
    kinds.add(GroupVersionKind.of("rbac.authorization.k8s.io/v1", "ClusterRole"));
    Stream.of(outsideCrd, outsideCrd, mayBeAGizmo ? OWN_CRD : null)
        .filter(Objects::nonNull)
        .forEach(crd -> kinds.add(Crds.mapping(crd).gvk()));
    GroupVersionKind kind = oneOf(kinds);
    boolean global =
        kind.kind().equals("ClusterRole")
            || (kind.group().equals(OUTSIDE) && !Crds.mapping(outsideCrd).isNamespaced());
    return Crds.object(kind.apiVersion(), kind.kind(), global ? null : oneOf(SPACES), name);
  }

  /** With no label, with a copy of the set's label, or in another set of the same manager. */
  private void addForeignObject() {
    // With the option, pruning the set's CRD takes other people's objects, as it was asked to.
    HasMetadata object =
        anyObject(
            "foreign" + random.nextInt(1_000_000),
            !prunesAll && admin.resource(OWN_CRD).get() != null);
    String label = oneOf(List.of("", ID, "applyset-other-v1"));
    object.getMetadata().setLabels(label.isEmpty() ? Map.of() : Map.of(OnAServer.PART_OF, label));
    admin.mapper().refresh();
    HasMetadata stored =
        admin
            .resource(object)
            .fieldManager(label.equals(ID) ? "controller" : "restmapper")
            .serverSideApply();
    foreign.put(stored.getMetadata().getUid(), stored);
  }

  private List<HasMetadata> anyItems() {
    Map<String, HasMetadata> items = new LinkedHashMap<>();
    boolean withCrd = random.nextInt(3) == 0;
    for (int left = 1 + random.nextInt(5); left > 0; left--) {
      HasMetadata item = anyObject("item" + random.nextInt(2), withCrd);
      items.put(nameOf(item), item);
    }
    List<HasMetadata> all = new ArrayList<>(items.values());
    if (withCrd) {
      all.add(OWN_CRD);
    }
    if (random.nextInt(4) == 0) {
      all.add(OnAServer.namespace(prunesAll ? "own" : "a"));
    }
    return all;
  }

  private static String nameOf(HasMetadata object) {
    return object.getKind()
        + " "
        + object.getMetadata().getNamespace()
        + "/"
        + object.getMetadata().getName();
  }

  void applyWell() {
    List<HasMetadata> items = anyItems();
    setOn(longLived)
        .apply(items)
        .items()
        .forEach(
            item ->
                item.object()
                    .ifPresent(object -> leftBehind.remove(object.getMetadata().getUid())));

    List<HasMetadata> members = members();
    assertThat(members)
        .filteredOn(
            member ->
                prunesAll
                    || !Place.holdsOthers(GroupVersionKind.of(member).groupKind())
                    || items.stream().anyMatch(item -> nameOf(item).equals(nameOf(member))))
        .extracting(RandomCluster::nameOf)
        .containsExactlyInAnyOrderElementsOf(items.stream().map(RandomCluster::nameOf).toList());
    assertThat(recorded(OnAServer.KINDS)).isEqualTo(kindsOf(members));
    assertThat(recorded(OnAServer.NAMESPACES)).isEqualTo(namespacesOf(members));
  }

  private void duringAnOutage() {
    String group = oneOf(List.of(OUTSIDE, "own.example.com", "rbac.authorization.k8s.io"));
    List<HasMetadata> items = anyItems();
    Set<String> spared = uidsOf(items);
    server.makeUnavailable(group);
    try (KubernetesClient fresh = client(new Traffic())) {
      attempt(random.nextBoolean() ? fresh : longLived, items);
    }
    server.makeAvailable(group);
    assertThat(uidsOf(items)).containsAll(spared);
  }

  /** Another process makes a whole call between two of our requests. */
  private void overlapping() {
    List<HasMetadata> ours = anyItemsOrNone();
    List<HasMetadata> theirs = anyItemsOrNone();
    AtomicInteger countdown = new AtomicInteger(random.nextInt(25));
    traffic.beforeEach =
        request -> {
          if (!Clients.isDiscovery(request) && countdown.getAndDecrement() == 0) {
            attempt(admin, theirs);
          }
        };
    attempt(longLived, ours);
    traffic.beforeEach = request -> {};
  }

  private List<HasMetadata> anyItemsOrNone() {
    return random.nextInt(6) == 0 ? List.of() : anyItems();
  }

  private void inANewProcessWithAFault() {
    Traffic own = new Traffic();
    try (KubernetesClient fresh = client(own)) {
      withAFault(fresh, own, request -> true);
    }
  }

  /** One request, or all from it on, is not sent or loses its reply. */
  private void withAFault(KubernetesClient client, Traffic through, Predicate<String> mayFail) {
    List<HasMetadata> items = anyItemsOrNone();
    Set<String> spared = uidsOf(items);
    AtomicInteger countdown = new AtomicInteger(random.nextInt(30));
    boolean crash = random.nextBoolean();
    Consumer<String> fault =
        request -> {
          int left = mayFail.test(request) ? countdown.getAndDecrement() : 1;
          if (left == 0 || (left < 0 && crash)) {
            throw new UncheckedIOException(new IOException("planned fault"));
          }
        };
    if (random.nextBoolean()) {
      through.beforeEach = fault;
    } else {
      through.afterEach = fault;
    }
    through.requests.clear();
    boolean anItemFailed = attempt(client, items);
    through.beforeEach = request -> {};
    through.afterEach = request -> {};
    assertThat(uidsOf(items)).as("the items that existed").containsAll(spared);
    if (anItemFailed) {
      assertThat(through.matching("DELETE .*")).isEmpty();
    }
  }

  /**
   * Applies the items, or deletes the set if there are none. Returns whether an item has failed.
   */
  private boolean attempt(KubernetesClient client, List<HasMetadata> items) {
    try {
      ApplyResult unused = items.isEmpty() ? deleteOn(client) : setOn(client).apply(items);
      return false;
    } catch (ApplyException e) {
      return e.result().items().subList(0, items.size()).stream()
          .anyMatch(item -> item.action() == FAILED);
    } catch (KubernetesClientException beforeAnyItem) {
      return true;
    }
  }

  void checkNothingIsLostOrLeaked() {
    assertThat(everything())
        .extracting(object -> object.getMetadata().getUid())
        .containsAll(foreign.keySet());
    List<HasMetadata> members = members();
    assertThat(Sets.difference(kindsOf(members), recorded(OnAServer.KINDS))).isEmpty();
    assertThat(Sets.difference(namespacesOf(members), recorded(OnAServer.NAMESPACES))).isEmpty();
  }

  private Set<String> uidsOf(List<HasMetadata> items) {
    Set<String> names = items.stream().map(RandomCluster::nameOf).collect(toSet());
    return members().stream()
        .filter(member -> names.contains(nameOf(member)))
        .map(member -> member.getMetadata().getUid())
        .collect(toSet());
  }

  private List<HasMetadata> members() {
    return everything().stream()
        .filter(object -> ID.equals(object.getMetadata().getLabels().get(OnAServer.PART_OF)))
        .filter(object -> !foreign.containsKey(object.getMetadata().getUid()))
        .filter(object -> !leftBehind.contains(object.getMetadata().getUid()))
        .toList();
  }

  private List<HasMetadata> everything() {
    List<CustomResourceDefinition> crds =
        admin.apiextensions().v1().customResourceDefinitions().list().getItems();
    List<HasMetadata> all = new ArrayList<>(crds);
    all.addAll(admin.namespaces().list().getItems());
    all.addAll(admin.configMaps().inAnyNamespace().list().getItems());
    all.addAll(admin.secrets().inAnyNamespace().list().getItems());
    all.addAll(admin.rbac().clusterRoles().list().getItems());
    crds.forEach(
        crd ->
            all.addAll(
                admin
                    .genericKubernetesResources(Crds.mapping(crd).toContext())
                    .inAnyNamespace()
                    .list()
                    .getItems()));
    return all;
  }

  private static Set<String> kindsOf(List<HasMetadata> objects) {
    return objects.stream()
        .map(object -> GroupVersionKind.of(object).groupKind().toString())
        .collect(toSet());
  }

  private static Set<String> namespacesOf(List<HasMetadata> objects) {
    return objects.stream()
        .map(object -> object.getMetadata().getNamespace())
        .filter(name -> name != null && !name.equals("home"))
        .collect(toSet());
  }

  private Set<String> recorded(String annotation) {
    ConfigMap parent = admin.configMaps().inNamespace("home").withName("set").get();
    String text = parent == null ? "" : parent.getMetadata().getAnnotations().get(annotation);
    return Splitter.on(',').omitEmptyStrings().splitToStream(text).collect(toSet());
  }

  @Override
  public void close() {
    longLived.close();
    admin.close();
    server.close();
  }
}
