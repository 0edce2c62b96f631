package dev.restmapper.apply;

import static dev.restmapper.apply.ApplyResult.Action.CREATED;
import static dev.restmapper.apply.ApplyResult.Action.UNCHANGED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.restmapper.apply.ApplyResult.Item;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code apply} does with items and with the parent. */
abstract class ApplyingContract extends OnAServer {
  @Test
  void eachItemHasItsActionAndItsStoredObjectInTheGivenOrder() {
    Namespace withStrayNamespace = namespace(home + "-new");
    withStrayNamespace.getMetadata().setNamespace(away);
    ConfigMap given = configMap("a");
    ApplyResult first = apply(widget("w"), given, secret(away, "s"), withStrayNamespace, crd);

    assertThat(first.items())
        .extracting(Item::action, item -> item.gvk().kind(), Item::namespace)
        .containsExactly(
            tuple(CREATED, "Widget", home),
            tuple(CREATED, "ConfigMap", home),
            tuple(CREATED, "Secret", away),
            tuple(CREATED, "Namespace", null),
            tuple(CREATED, "CustomResourceDefinition", null));
    assertThat(first.items().get(1).object().orElseThrow().getMetadata())
        .isEqualTo(live(given).getMetadata());
    assertThat(live(given).getMetadata().getLabels()).containsExactly(entry(PART_OF, id()));
    assertThat(given).isEqualTo(configMap("a"));
    assertThat(
            actions(
                apply(
                    widget("w"),
                    configMap("a", "new"),
                    secret(away, "s"),
                    withStrayNamespace,
                    crd)))
        .containsExactly(
            "UNCHANGED w",
            "CHANGED a",
            "UNCHANGED s",
            "UNCHANGED " + home + "-new",
            "UNCHANGED widgets." + group);
  }

  @Test
  void anUnchangedApplyCostsARequestAnItemAListAPlaceAndTwoReadsOfTheParent() throws IOException {
    Crds.install(admin, crd);
    HasMetadata denyAll = yaml(Files.readString(Path.of("src/test/resources/yaml/deny-all.yaml")));
    HasMetadata[] items = {denyAll, crd, widget("w"), secret(away, "s"), secret(away, "t")};
    elsewhere().apply(List.of(items));
    client.mapper().refresh();
    traffic.requests.clear();

    assertThat(apply(items).items()).extracting(Item::action).containsOnly(UNCHANGED);

    assertThat(traffic.matching("PATCH .*\\?fieldManager=restmapper&fieldValidation=Strict"))
        .hasSize(5);
    assertThat(traffic.matching("GET .*labelSelector.*"))
        .hasSize(3 * 2 + 1)
        .doesNotHaveDuplicates();
    assertThat(traffic.matching("GET .*/configmaps/set")).hasSize(2);
    assertThat(traffic.requests).hasSize(5 + 7 + 2);
  }

  @Test
  void aChangeOfStatusIsNoChange() {
    apply(crd, widget("w"));
    traffic.before("PATCH .*/widgets/w.*", () -> patchStatus(widget("w"), "{'seen': true}"));
    assertThat(actions(apply(crd, widget("w")))).contains("UNCHANGED w");
  }

  @Test
  void everyItemIsTriedAndAFailurePrunesNothing() {
    apply(strictCrd("size"), configMap("old"));
    traffic.requests.clear();
    List<HasMetadata> items = new ArrayList<>(List.of(strictCrd("size")));
    List.of("w1", "w2", "w3").forEach(name -> items.add(widgetWith(name, "sizr")));
    items.add(Crds.object(group + "/v1", "Gadget", null, "g"));
    items.add(configMap("new"));

    ApplyException failure = failureOf(() -> set.apply(items));

    assertThat(actions(failure.result()).subList(1, 6))
        .containsExactly("FAILED w1", "FAILED w2", "FAILED w3", "FAILED g", "CREATED new");
    assertThat(failure.getMessage())
        .containsSubsequence("4 of 6 items failed", home + "/w1", "sizr", "w2", "w3", "and 1 more");
    assertThat(reason(failure.result(), 4)).contains("Gadget", "The CRDs in this list define");
    assertThat(traffic.matching("PATCH .*/widgets/w1.*"))
        .as("a refusal is not repeated")
        .hasSize(1);
    assertThat(live(configMap("old"))).isNotNull();
    assertThat(recorded(KINDS)).doesNotContain("Gadget");
  }

  @Test
  void aFileIsSentAsItIsWritten() {
    apply(crd);
    String file =
        "apiVersion: %s/v1\nkind: Widget\nmetadata: {name: w}\nspec: {none: [], mode: 0644, big: 9007199254740993, text: \"é😀\\x85\\x7f\"}";
    set.apply(stream(file.formatted(group)));
    assertThat(live(widget("w")).<Map<String, Object>>get("spec"))
        .isEqualTo(
            Map.of(
                "none",
                List.of(),
                "mode",
                420,
                "big",
                9007199254740993L,
                "text",
                "é😀\u0085\u007f"));
  }

  @Test
  void aSavedObjectCanBeApplied() {
    apply(configMap("a"));
    ConfigMap saved = live(configMap("a"));
    assertThat(saved.getMetadata().getManagedFields()).isNotEmpty();
    set.delete();

    assertThat(actions(apply(saved))).containsExactly("CREATED a");
    assertThat(actions(apply(saved))).containsExactly("UNCHANGED a");
  }

  @Test
  void anObjectInNoSetJoinsItButAConflictNeedsForce() {
    at(configMap("same")).create();
    at(configMap("other", "theirs")).create();
    List<ConfigMap> items = List.of(configMap("same"), configMap("other"));

    ApplyResult refused = failureOf(() -> set.apply(items)).result();
    assertThat(actions(refused)).containsExactly("CHANGED same", "FAILED other");
    assertThat(reason(refused, 1)).contains("conflict", "HTTP 409");
    assertThat(actions(builder().forceConflicts().build().apply(items)))
        .containsExactly("UNCHANGED same", "CHANGED other");
  }

  @Test
  void aManagersNameStaysText() {
    ApplySet odd = builder().fieldManager("a b&force=true#é").build();
    odd.apply(List.of(configMap("a"), configMap("b")));
    assertThat(live(configMap("a")).getMetadata().getManagedFields().get(0).getManager())
        .isEqualTo("a b&force=true#é");
    assertThat(actions(odd.apply(List.of(configMap("a"))))).contains("PRUNED b");
  }

  @Test
  void anObjectOfAnotherSetAndAParentOfAnotherToolAreLeftAlone() {
    ApplySet.builder(admin, home, "other").build().apply(List.of(configMap("theirs")));
    at(configMap("kubectls")).create();
    patch(
        configMap("kubectls"),
        "{'metadata': {'annotations': {'" + TOOLING + "': 'kubectl/v1.34.3'}}}");
    List<ConfigMap> items = List.of(configMap("theirs"), configMap("kubectls"));

    ApplyResult result = failureOf(() -> builder().forceConflicts().build().apply(items)).result();

    assertThat(reason(result, 0)).contains("belongs to another set");
    assertThat(reason(result, 1)).contains("another tool, kubectl");
    assertThat(traffic.matching("(?!GET).*")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          no apply set has made it | 'annotations': {'applyset.kubernetes.io/tooling': null}
          another tool, kubectl/v1.34.3 | 'annotations': {'applyset.kubernetes.io/tooling': 'kubectl/v1.34.3'}
          that of another set | 'labels': {'applyset.kubernetes.io/id': 'applyset-other-v1'}
          additional-namespaces is malformed | 'annotations': {'applyset.kubernetes.io/additional-namespaces': '..'}
          contains-group-kinds is malformed | 'annotations': {'applyset.kubernetes.io/contains-group-kinds': 'apps/v1 Deployment'}
          """)
  void aParentThatIsNotOursIsRefusedBeforeAnyWrite(String why, String metadata) {
    elsewhere().apply(List.of(configMap("a")));
    patch(parent(), "{'metadata': {" + metadata + "}}");

    assertThatThrownBy(() -> apply(configMap("b"))).hasMessageContaining(why);
    assertThatThrownBy(set::delete).hasMessageContaining(why);
    assertThat(traffic.matching("(?!GET).*")).isEmpty();
  }

  @Test
  void anItemThatCannotBeAMemberFails() {
    ConfigMap spelledOut = configMap("a", "second");
    spelledOut.getMetadata().setNamespace(home);

    ApplyResult result =
        failureOf(() -> apply(configMap("a"), spelledOut, configMap("set"), secret("x,y", "s")))
            .result();

    assertThat(reason(result, 1)).contains("same object as item 1");
    assertThat(reason(result, 2)).contains("own parent");
    assertThat(reason(result, 3)).contains("DNS label");
    assertThat(live(configMap("a")).getData()).containsEntry("key", "value");
    assertThat(recorded(NAMESPACES)).isEmpty();
  }

  @Test
  void aListThatIsEmptyOrMalformedIsRefusedWithNoRequest() {
    assertThatIllegalArgumentException().isThrownBy(this::apply).withMessageContaining("delete()");
    assertThatIllegalArgumentException().isThrownBy(() -> set.plan(stream("# nothing\n---\n")));
    assertThatThrownBy(() -> apply(configMap("a"), configMap(null)))
        .hasMessageContaining("item 2 (v1 ConfigMap) has no name");
    assertThatThrownBy(() -> apply(configMap("../secrets/s")))
        .hasMessageContainingAll("item 1", "A name may not");
    assertThatThrownBy(() -> apply(Crds.object("a/b/c", "Thing", null, "t")))
        .hasMessageContainingAll("item 1", "a/b/c");
    assertThat(traffic.requests).isEmpty();
  }

  @Test
  void underAParentWithNoNamespaceAnItemNeedsItsOwn() {
    ApplySet global = ApplySet.builder(client, live(namespace(home))).build();
    ApplyResult result =
        failureOf(() -> global.apply(List.of(configMap("a"), secret(home, "s")))).result();

    assertThat(actions(result)).containsExactly("FAILED a", "CREATED s");
    assertThat(reason(result, 0)).contains("needs a namespace");
    assertThat(live(namespace(home)).getMetadata().getAnnotations())
        .containsEntry(NAMESPACES, home);
  }

  @Test
  void theParentsOwnNamespaceMayBeAnItem() {
    String own = home + "-own";
    ApplySet inside = ApplySet.builder(client, own, "set").pruneNamespacesAndCrds().build();
    List<HasMetadata> items = List.of(configMap("a"), namespace(own));
    assertThat(actions(inside.plan(items))).containsExactly("CREATED a", "CREATED " + own);
    traffic.before(
        "POST .*/configmaps\\?fieldManager=restmapper",
        () ->
            assertThat(live(namespace(own)).getMetadata().getLabels()).doesNotContainKey(PART_OF));

    assertThat(actions(inside.apply(items))).containsExactly("CREATED a", "CREATED " + own);
    ApplyResult without = inside.apply(List.of(secret(away, "s")));
    assertThat(actions(without)).containsExactly("CREATED s", "PRUNED a", "KEPT " + own);
    assertThat(reason(without, 2)).contains("would delete the parent");
    assertThat(actions(inside.delete())).containsExactly("PRUNED s", "PRUNED " + own);
  }

  @Test
  void aPrimaryKeepsWhatTheSameManagerHasPutOnItAndOutlivesTheSet() {
    Crds.install(admin, crd);
    GenericKubernetesResource primary = withFinalizer(widget("primary"));
    primary.getMetadata().setAnnotations(Map.of("note", "mine"));
    ApplySet owned =
        ApplySet.builder(client, at(primary).fieldManager("operator").serverSideApply())
            .fieldManager("operator")
            .build();
    traffic.before(
        "PATCH .*/widgets/primary.*", () -> patch(primary, "{'spec': {'edited': true}}"));
    owned.apply(List.of(configMap("a")));
    at(primary).delete();

    assertThat(actions(owned.delete())).containsExactly("PRUNED a");
    assertThat(live(primary).getFinalizers()).containsExactly("example.com/hold");
    assertThat(live(primary).getMetadata().getAnnotations())
        .contains(entry("note", "mine"), entry(KINDS, ""));
  }

  @Test
  void aPrimaryThatHasGoneOrBeenReplacedIsRefused() {
    ApplySet stale = ApplySet.builder(client, at(configMap("primary")).create()).build();
    at(configMap("primary")).delete();
    assertThatThrownBy(stale::delete).hasMessageContaining("does not exist");
    at(configMap("primary")).create();
    assertThatThrownBy(() -> stale.apply(List.of(configMap("a"))))
        .hasMessageContaining("another object has its name");
  }

  @Test
  void onlyTheOwnerReferencesThatKubernetesAllowsAreSet() {
    List<HasMetadata> items =
        List.of(secret(home, "near"), secret(away, "far"), crd, namespace(home + "-new"));
    ApplySet namespaced = builder().ownedByParent().pruneNamespacesAndCrds().build();
    assertThat(ownersIn(namespaced.apply(items))).containsExactly("set", "", "", "");
    assertThat(live(items.get(0)).getMetadata().getOwnerReferences())
        .containsExactly(
            new OwnerReference(
                "v1", null, null, "ConfigMap", "set", parent().getMetadata().getUid()));

    items = List.of(secret(away, "t"), Crds.widgets("other." + group), namespace(home + "-other"));
    var global = ApplySet.builder(client, live(namespace(home))).ownedByParent();
    assertThat(ownersIn(global.build().apply(items))).containsExactly(home, "", "");
    assertThat(ownersIn(global.pruneNamespacesAndCrds().build().apply(items)))
        .containsExactly(home, home, home);
  }

  @Test
  void aSavedObjectLosesItsReferenceToAnEarlierParent() {
    ConfigMap saved = configMap("a");
    builder().ownedByParent().build().apply(List.of(saved));
    saved = live(saved);
    saved.addOwnerReference(at(secret(home, "set")).create());
    set.delete();

    assertThat(
            apply(saved).items().get(0).object().orElseThrow().getMetadata().getOwnerReferences())
        .extracting(OwnerReference::getKind)
        .containsExactly("Secret");
  }

  @Test
  void aParentOfOursThatIsBeingDeletedTakesNoMember() {
    apply(configMap("a"));
    patch(parent(), "{'metadata': {'finalizers': ['example.com/hold']}}");
    set.delete();
    assertThatThrownBy(() -> apply(configMap("a"))).hasMessageContaining("is being deleted");
    assertThat(live(configMap("a"))).isNull();
    assertThat(set.delete().items()).isEmpty();
  }

  private static List<String> ownersIn(ApplyResult result) {
    return result.items().stream()
        .map(item -> item.object().orElseThrow().getMetadata().getOwnerReferences())
        .map(owners -> owners.stream().map(OwnerReference::getName).collect(joining(",")))
        .toList();
  }

  @Test
  void noItemGoesIntoAnotherCrdThatHasItsKind() {
    Crds.install(admin, crd);
    HasMetadata rival = Crds.of(group, "Widget", "rivals", true, "v1");
    assertThat(reason(failureOf(() -> set.plan(List.of(rival, widget("w")))).result(), 1))
        .contains("rivals");
    assertThat(reason(failureOf(() -> apply(rival, widget("w"))).result(), 1)).contains("rivals");
    assertThat(live(widget("w"))).isNull();
  }

  @Test
  void anItemThatIsBeingDeletedFails() {
    apply(withFinalizer(configMap("a")));
    at(configMap("a")).delete();
    assertThat(failureOf(() -> apply(withFinalizer(configMap("a")))))
        .hasMessageContaining("being deleted");
  }

  @Test
  void aCrdThatIsBeingDeletedIsWaitedForAndCreatedAgain() {
    apply(crd, widget("w"));
    patch(crd, "{'metadata': {'finalizers': ['example.com/hold']}}");
    at(crd).delete();
    traffic.before(
        "GET .*/customresourcedefinitions/widgets.*",
        () -> {
          Waits.until(() -> live(crd).getFinalizers().size() == 1);
          patch(crd, "{'metadata': {'finalizers': null}}");
        });
    assertThat(actions(apply(crd, widget("w"))))
        .containsExactly("CREATED widgets." + group, "CREATED w");
  }
}
