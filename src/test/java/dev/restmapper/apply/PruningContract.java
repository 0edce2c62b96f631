package dev.restmapper.apply;

import static dev.restmapper.apply.ApplyResult.Action.CREATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import dev.restmapper.apply.ApplyResult.Item;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is deleted, and what the record says. */
abstract class PruningContract extends OnAServer {
  private static final String WRITE_OF_PARENT = "PATCH .*/configmaps/set\\?.*";

  @Test
  void theRecordGrowsBeforeTheFirstMemberAndShrinksAfterTheLast() {
    apply(configMap("a"), configMap("b"));
    Runnable isRecorded =
        () ->
            assertThat(parent().getMetadata().getAnnotations())
                .contains(entry(KINDS, "ConfigMap,Secret"), entry(NAMESPACES, away));
    traffic.before("PATCH .*/secrets/s.*", isRecorded);
    apply(configMap("a"), configMap("b"), secret(away, "s"));
    traffic.before("DELETE .*/secrets/s.*", isRecorded);

    assertThat(actions(apply(configMap("a"))))
        .containsExactlyInAnyOrder("UNCHANGED a", "PRUNED b", "PRUNED s");
    assertThat(live(configMap("b"))).isNull();
    assertThat(live(secret(away, "s"))).isNull();
    assertThat(parent().getMetadata().getAnnotations())
        .contains(entry(KINDS, "ConfigMap"), entry(NAMESPACES, ""));
  }

  @Test
  void anObjectThatOnlyHasTheLabelIsNoMember() {
    apply(configMap("a"), secret(home, "s"));
    Secret updated = secret(home, "updated");
    Secret applied = secret(home, "applied");
    Stream.of(updated, applied)
        .forEach(copy -> copy.getMetadata().setLabels(Map.of(PART_OF, id())));
    at(applied).fieldManager("a-controller").serverSideApply();
    // With no manager in the request, a server names it after the user agent.
    try (KubernetesClient namesake = Clients.of(config().withUserAgent("restmapper"))) {
      namesake.resource(updated).create();
    }

    assertThat(actions(apply(configMap("a")))).containsExactly("UNCHANGED a", "PRUNED s");
    assertThat(actions(set.delete())).containsExactly("PRUNED a");
    assertThat(admin.secrets().inNamespace(home).list().getItems()).hasSize(2);
  }

  @Test
  void aDeleteHoldsOnlyForAnObjectThatIsStillThatMember() {
    apply(
        configMap("a"),
        configMap("replaced"),
        configMap("released"),
        configMap("edited"),
        configMap("gone"));
    traffic.before(
        "DELETE .*/replaced",
        () -> {
          at(configMap("replaced")).delete();
          at(configMap("replaced")).create();
        });
    traffic.before(
        "DELETE .*/released", () -> patch(configMap("released"), "{'metadata': {'labels': null}}"));
    traffic.before("DELETE .*/edited", () -> patch(configMap("edited"), "{'data': {'more': 'x'}}"));
    traffic.before("DELETE .*/gone", () -> at(configMap("gone")).delete());

    assertThat(actions(apply(configMap("a"))))
        .containsExactlyInAnyOrder("UNCHANGED a", "PRUNED edited", "PRUNED gone");
    assertThat(admin.configMaps().inNamespace(home).list().getItems())
        .extracting(object -> object.getMetadata().getName())
        .containsExactlyInAnyOrder("set", "a", "replaced", "released");
  }

  @Test
  void anObjectInAnotherVersionIsTheSameObject() {
    HasMetadata two = Crds.of(group, "Widget", "widgets", true, "v1", "v2");
    HasMetadata inV2 = Crds.object(group + "/v2", "Widget", null, "w");
    apply(crd, widget("w"), widget("x"));

    assertThat(actions(set.plan(List.of(two, inV2, widget("x")))).subList(1, 3))
        .containsExactly("CHANGED w", "UNCHANGED x");
    assertThat(actions(apply(two, inV2, widget("x"))).subList(1, 3))
        .containsExactly("UNCHANGED w", "UNCHANGED x");
    assertThat(actions(apply(Crds.of(group, "Widget", "widgets", true, "-v1", "v2"), inV2)))
        .containsExactly("CHANGED widgets." + group, "UNCHANGED w", "PRUNED x");
  }

  @Test
  void aKindWhoseCrdWasDeletedLeavesTheRecord() {
    Crds.install(admin, crd);
    apply(configMap("a"), widget("w"));
    Crds.uninstall(admin, crd);

    assertThat(actions(apply(configMap("a")))).containsExactly("UNCHANGED a");
    assertThat(recorded(KINDS)).isEqualTo("ConfigMap");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCrdThatHasComeBackWithTheOtherScopeIsFollowed(boolean namespaced) {
    CustomResourceDefinition before = Crds.of(group, "Widget", "widgets", !namespaced, "v1");
    Crds.install(admin, before);
    apply(widget("w"));
    Crds.uninstall(admin, before);
    Crds.install(admin, Crds.of(group, "Widget", "widgets", namespaced, "v1"));

    assertThat(apply(widget("w")).items())
        .extracting(Item::action, Item::namespace)
        .containsExactly(tuple(CREATED, namespaced ? home : null));
    assertThat(actions(set.delete())).containsExactly("PRUNED w");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMemberIsPrunedThoughOurMapperStillHasItsKindsOldScope(boolean namespaced) {
    CustomResourceDefinition before = Crds.of(group, "Widget", "widgets", !namespaced, "v1");
    Crds.install(admin, before);
    apply(widget("w"));
    Crds.uninstall(admin, before);
    Crds.install(admin, Crds.of(group, "Widget", "widgets", namespaced, "v1"));
    elsewhere().apply(List.of(widget("w")));

    assertThat(actions(apply(configMap("a")))).containsExactly("CREATED a", "PRUNED w");
    assertThat(recorded(KINDS)).isEqualTo("ConfigMap");
  }

  @Test
  void aMemberIsPrunedThoughOurMapperHasItsOldScopeAndTheSetHasNoNamespace() {
    HasMetadata parent = admin.namespaces().withName(home).get();
    Crds.install(admin, crd);
    assertThat(client.supports(group + "/v1", "Widget")).isTrue();
    Crds.uninstall(admin, crd);
    Crds.install(admin, Crds.of(group, "Widget", "widgets", false, "v1"));
    ApplySet.builder(admin, parent).build().apply(List.of(widget("w")));

    assertThat(actions(ApplySet.builder(client, parent).build().delete()))
        .containsExactly("PRUNED w");
  }

  @Test
  void namespacesAndCrdsAreKeptUntilTheBuilderSaysOtherwise() {
    apply(configMap("a"), crd, widget("w"), namespace(away), secret(away, "s"));
    String crdName = "widgets." + group;

    assertThat(actions(apply(configMap("a"))))
        .containsExactlyInAnyOrder(
            "UNCHANGED a", "PRUNED w", "PRUNED s", "KEPT " + crdName, "KEPT " + away);
    assertThat(recorded(KINDS))
        .isEqualTo("ConfigMap,CustomResourceDefinition.apiextensions.k8s.io,Namespace");
    traffic.requests.clear();
    assertThat(actions(apply(configMap("a"))))
        .containsExactlyInAnyOrder("UNCHANGED a", "KEPT " + crdName, "KEPT " + away);
    assertThat(traffic.matching("GET .*labelSelector.*")).hasSize(3);
    assertThat(traffic.matching("DELETE .*")).isEmpty();

    ApplySet bold = builder().pruneNamespacesAndCrds().build();
    assertThat(actions(bold.apply(List.of(widget("w"), secret(away, "s")))))
        .as("they still hold items")
        .contains("KEPT " + crdName, "KEPT " + away);
    List<String> last = actions(bold.apply(List.of(configMap("a"))));
    assertThat(last.subList(1, 3)).containsExactlyInAnyOrder("PRUNED w", "PRUNED s");
    assertThat(last.subList(3, 5)).containsExactlyInAnyOrder("PRUNED " + crdName, "PRUNED " + away);
    Waits.until(() -> live(crd) == null);
    assertThat(live(namespace(away)))
        .matches(found -> found == null || found.isMarkedForDeletion());
  }

  @Test
  void aMemberThatAFinalizerHoldsKeepsItsKindInTheRecord() {
    apply(configMap("a"), withFinalizer(secret(away, "s")));
    assertThat(actions(apply(configMap("a")))).contains("PRUNED s");
    assertThat(actions(apply(configMap("a")))).contains("PRUNED s");
    assertThat(traffic.matching("DELETE .*")).hasSize(1);
    assertThat(traffic.matching(WRITE_OF_PARENT)).isEmpty();

    patch(secret(away, "s"), "{'metadata': {'finalizers': null}}");
    assertThat(actions(apply(configMap("a")))).containsExactly("UNCHANGED a");
    assertThat(recorded(KINDS)).isEqualTo("ConfigMap");
  }

  @Test
  void aKindThatAnotherApplyDropsBeforeOurWriteIsPutBack() {
    traffic.before(
        "PATCH .*/secrets/s.*",
        () -> {
          elsewhere().apply(List.of(configMap("a")));
          assertThat(recorded(KINDS)).isEqualTo("ConfigMap");
        });
    apply(secret(away, "s"));
    assertThat(actions(apply(configMap("a")))).contains("PRUNED s");
  }

  @Test
  void aKindThatAnotherApplyFillsBeforeOurDropIsPutBack() {
    apply(configMap("a"), secret(away, "s"));
    traffic.before(
        WRITE_OF_PARENT, () -> elsewhere().apply(List.of(configMap("a"), secret(away, "t"))));
    apply(configMap("a"));
    assertThat(actions(apply(configMap("a")))).containsExactly("UNCHANGED a", "PRUNED t");
  }

  @Test
  void aKindThatAnotherApplyAddsInANamespaceThatWeDropIsFoundToo() {
    apply(configMap("a"), secret(away, "s"));
    HasMetadata account = Crds.object("v1", "ServiceAccount", away, "late");
    traffic.before(WRITE_OF_PARENT, () -> elsewhere().apply(List.of(configMap("a"), account)));
    apply(configMap("a"));
    assertThat(actions(apply(configMap("a")))).containsExactly("UNCHANGED a", "PRUNED late");
  }

  @Test
  void twoFirstAppliesShareOneParent() {
    traffic.before("POST .*", () -> elsewhere().apply(List.of(secret(away, "s"))));
    assertThat(actions(apply(configMap("a")))).containsExactly("CREATED a", "PRUNED s");
  }

  @Test
  void deleteRemovesTheMembersAndThenTheParent() {
    assertThat(set.delete().items()).isEmpty();
    assertThat(traffic.matching("(?!GET).*")).isEmpty();
    apply(configMap("a"), withFinalizer(secret(away, "s")), crd);

    assertThat(actions(set.delete()))
        .containsExactlyInAnyOrder("PRUNED a", "PRUNED s", "KEPT widgets." + group);
    assertThat(Iterables.getLast(traffic.matching("DELETE .*"))).endsWith("/configmaps/set");
    assertThat(parent()).isNull();
    assertThat(actions(apply(crd)))
        .as("what was kept is a member again")
        .containsExactly("UNCHANGED widgets." + group);
  }

  @Test
  void aParentIsNotLostWithTheMembersOfAnApplyThatOverlapsADelete() {
    apply(configMap("a"));
    traffic.before("DELETE .*/configmaps/set", () -> elsewhere().apply(List.of(secret(away, "s"))));
    assertThat(actions(failureOf(set::delete).result())).containsExactly("PRUNED a", "FAILED s");
    assertThat(actions(set.delete())).containsExactly("PRUNED s");
    assertThat(parent()).isNull();
  }

  @Test
  void aDropIsCheckedThoughItsWriteTookEffectAndThenConflicted() {
    apply(configMap("a"), secret(away, "s"));
    traffic.before(
        WRITE_OF_PARENT,
        () -> {
          elsewhere().apply(List.of(configMap("a"), secret(away, "t")));
          // This is what a first try leaves, if its reply is lost.
          patch(
              parent(),
              "{'metadata': {'annotations': {'%s': 'ConfigMap', '%s': ''}}}"
                  .formatted(KINDS, NAMESPACES));
        });
    apply(configMap("a"));
    assertThat(actions(apply(configMap("a")))).containsExactly("UNCHANGED a", "PRUNED t");
  }

  @Test
  void aPlanGivesTheActionsOfTheApplyAndStoresNothing() {
    apply(configMap("same"), configMap("changed"), secret(away, "old"), crd);
    List<HasMetadata> items =
        List.of(
            configMap("same"),
            configMap("changed", "new"),
            Crds.object("v1", "ServiceAccount", null, "new"));
    List<ConfigMap> before = admin.configMaps().inNamespace(home).list().getItems();
    traffic.requests.clear();

    ApplyResult plan = set.plan(items);

    assertThat(traffic.matching("(?!GET).*"))
        .isNotEmpty()
        .allMatch(request -> request.contains("dryRun=All"));
    assertThat(admin.configMaps().inNamespace(home).list().getItems()).isEqualTo(before);
    assertThat(actions(plan))
        .containsExactly(
            "UNCHANGED same",
            "CHANGED changed",
            "CREATED new",
            "PRUNED old",
            "KEPT widgets." + group)
        .isEqualTo(actions(set.apply(items)));
  }

  @Test
  void aPlanOfAFirstInstallSaysWhatItCouldNotCheck() {
    String fresh = home + "-new";
    List<HasMetadata> items =
        List.of(widget("w"), secret(fresh, "s"), configMap("a"), crd, namespace(fresh));

    ApplyResult plan = set.plan(items);

    assertThat(reason(plan, 0)).startsWith("Not checked").contains("widgets." + group);
    assertThat(reason(plan, 1)).startsWith("Not checked").contains("Namespace " + fresh);
    assertThat(plan.items().subList(2, 5))
        .allMatch(item -> item.reason().isEmpty() && item.object().isPresent());
    assertThat(parent()).isNull();
    assertThat(actions(plan))
        .allMatch(action -> action.startsWith("CREATED"))
        .isEqualTo(actions(set.apply(items)));
  }

  @Test
  void aPlanExcusesARefusalOnlyIfTheCrdWouldChange() {
    apply(strictCrd("size"), widgetWith("w", "size"));
    ApplyResult refused =
        failureOf(() -> set.plan(List.of(strictCrd("size"), widgetWith("w", "depth")))).result();
    assertThat(actions(refused)).contains("FAILED w");

    List<HasMetadata> upgrade = List.of(strictCrd("size", "depth"), widgetWith("w", "depth"));
    ApplyResult plan = set.plan(upgrade);
    assertThat(reason(plan, 1)).startsWith("Not checked").contains("depth");
    assertThat(actions(plan)).contains("CHANGED w").isEqualTo(actions(set.apply(upgrade)));
  }
}
