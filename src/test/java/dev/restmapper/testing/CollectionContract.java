package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Waits;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Garbage collection. A real cluster does it some time after the delete, so these tests wait. */
interface CollectionContract extends Contract {
  String RELEASE = "{metadata: {finalizers: null}}";

  /** Creates a Gizmo that blocks the deletion of its owners. One named "held" has a finalizer. */
  private static JsonObject create(Api api, String name, JsonObject... owners) {
    String finalizers = name.equals("held") ? "[x.io/hold]" : "null";
    return api.create(
            "gizmos",
            "metadata: {name: %s, finalizers: %s, ownerReferences: %s}"
                .formatted(name, finalizers, references(owners)))
        .ok();
  }

  private static String references(JsonObject... owners) {
    return Json.write(
        Stream.of(owners)
            .map(
                owner ->
                    JsonObject.ofKind(owner.text("apiVersion"), owner.text("kind"))
                        .with("name", owner.meta("name"))
                        .with("uid", owner.meta("uid"))
                        .with("blockOwnerDeletion", true))
            .toList());
  }

  /**
   * Waits for exactly these, each as its name, its number of owners and "going" if it is marked.
   */
  private static void awaitGizmos(Api api, String... expected) {
    Waits.untilPasses(
        () ->
            assertThat(api.unrecorded("GET", "gizmos", "").ok().objects("items"))
                .extracting(
                    object ->
                        object.meta("name")
                            + " "
                            + object.list("metadata", "ownerReferences").size()
                            + (object.meta("deletionTimestamp").isEmpty() ? "" : " going"))
                .containsExactly(expected));
    api.get("gizmos");
  }

  @Test
  default void aClusterScopedObjectOutlivesANamespacedOwner() {
    run(
        api -> {
          String roles = "/apis/rbac.authorization.k8s.io/v1/clusterroles";
          JsonObject owner = api.create("configmaps", "metadata: {name: owner}").ok();
          api.create(
                  roles,
                  "metadata: {name: %s, ownerReferences: %s}"
                      .formatted(api.namespace, references(owner)))
              .ok();
          create(api, "child", owner);
          api.delete("configmaps/owner").ok();
          awaitGizmos(api);
          api.get(roles + "/NS").ok();
        });
  }

  @Test
  default void anOwnerTakesItsDependentsAndTheirs() {
    run(
        api -> {
          JsonObject owner = api.create("configmaps", "metadata: {name: owner}").ok();
          create(api, "grandchild", create(api, "child", owner));
          create(api, "held", owner);
          create(api, "shared", owner, create(api, "other"));
          api.delete("configmaps/owner").ok();
          awaitGizmos(api, "held 1 going", "other 0", "shared 1");
        });
  }

  @Test
  default void aForegroundDeleteKeepsTheOwnerUntilItsDependentsAreGone() {
    run(
        api -> {
          JsonObject owner = create(api, "owner");
          create(api, "held", create(api, "child", owner));
          create(api, "leaf", owner);
          assertThat(
                  api.delete("gizmos/owner", "propagationPolicy: Foreground")
                      .ok()
                      .list("metadata", "finalizers"))
              .isEqualTo(List.of("foregroundDeletion"));
          awaitGizmos(api, "child 1 going", "held 1 going", "owner 0 going");
          api.patch("gizmos/held", "merge", RELEASE).ok();
          awaitGizmos(api);
        });
  }

  @Test
  default void ownersThatOwnEachOtherAreDeleted() {
    run(
        api -> {
          JsonObject second = create(api, "second", create(api, "first"));
          api.patch(
                  "gizmos/first",
                  "merge",
                  "{metadata: {ownerReferences: " + references(second) + "}}")
              .ok();
          api.delete("gizmos/first?propagationPolicy=Foreground").ok();
          awaitGizmos(api);
        });
  }

  @Test
  default void anOrphaningDeleteLeavesDependentsWithNoOwner() {
    run(
        api -> {
          create(api, "grandchild", create(api, "child", create(api, "owner")));
          api.delete("gizmos/owner", "propagationPolicy: Orphan").ok();
          awaitGizmos(api, "child 0", "grandchild 1");
        });
  }

  @Test
  default void anOwnerWithAnotherUidIsGoneAndOneOfAnUnknownKindIsNot() {
    run(
        api -> {
          JsonObject owner = create(api, "owner");
          create(api, "unknown", owner.with("kind", "Nothing").withMeta("uid", "unknown"));
          create(api, "stray", owner.withMeta("uid", "earlier"));
          awaitGizmos(api, "owner 0", "unknown 1");
        });
  }

  @Test
  default void aNamespaceTakesItsObjectsAndWaitsForTheirFinalizers() {
    run(
        api -> {
          create(api, "plain");
          create(api, "held");
          assertThat(
                  api.unrecorded("DELETE", "/api/v1/namespaces/NS", "")
                      .ok()
                      .text("status", "phase"))
              .isEqualTo("Terminating");
          awaitGizmos(api, "held 0 going");
          api.create("configmaps", "metadata: {name: late}").expect(403);
          api.unrecorded("GET", "/api/v1/namespaces/NS", "").ok();
          api.patch("gizmos/held", "merge", RELEASE).ok();
          Waits.until(() -> api.unrecorded("GET", "/api/v1/namespaces/NS", "").code() == 404);
        });
  }

  @Test
  default void aCrdWaitsForItsObjectsFinalizersAndThenEndsTheirWatches() {
    run(
        api -> {
          var crd = Crds.widgets(api.namespace + ".example.com");
          Crds.install(api.client, crd);
          String widgets = "/apis/NS.example.com/v1/namespaces/NS/widgets";
          String widget =
              "{apiVersion: %s.example.com/v1, kind: Widget, metadata: {name: %s, finalizers: [x.io/hold]}}";
          api.create(widgets, widget.formatted(api.namespace, "held")).ok();
          try (WatchedEvents events = api.watch(widgets, "application/json")) {
            events.expect("ADDED held");
            api.client.resource(crd).delete();
            events.expect("MODIFIED held");
            assertThat(api.client.resource(crd).get().isMarkedForDeletion()).isTrue();
            api.create(widgets, widget.formatted(api.namespace, "late")).expect(403);
            api.patch(widgets + "/held", "merge", RELEASE).ok();
            events.expect("DELETED held", "END");
          }
          assertThat(api.client.resource(crd).get()).isNull();
        });
  }

  @Test
  default void aCrdsObjectsTakeTheirDependents() {
    run(
        api -> {
          var crd = Crds.widgets(api.namespace + ".example.com");
          Crds.install(api.client, crd);
          String widget = "{apiVersion: %s.example.com/v1, kind: Widget, metadata: {name: w}}";
          JsonObject owner =
              api.create(
                      "/apis/NS.example.com/v1/namespaces/NS/widgets",
                      widget.formatted(api.namespace))
                  .ok();
          create(api, "child", owner);
          // A real collector notices a new kind within 30 s. This goes once it has.
          create(api, "stray", owner.withMeta("uid", "earlier"));
          awaitGizmos(api, "child 1");
          api.client.resource(crd).delete();
          awaitGizmos(api);
        });
  }
}
