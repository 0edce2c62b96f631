package dev.restmapper.testing;

import static dev.restmapper.testing.Api.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Creates, updates, patches, deletes and reviews. */
interface WriteContract extends Contract {
  @Test
  default void aDryRunWritesNothing() {
    run(
        api -> {
          JsonObject stored = api.create("gizmos", "{metadata: {name: g}, spec: {hue: red}}").ok();
          api.create("gizmos?dryRun=All", "metadata: {name: created}").expect(201);
          api.create("gizmos?dryRun=All", "metadata: {name: g}").expect(409);
          api.apply("gizmos/applied?dryRun=All&fieldManager=a", "spec: {size: 1}").expect(201);
          api.update("gizmos/g?dryRun=All", stored.with("spec", null)).ok();
          assertThat(
                  api.patch("gizmos/g?dryRun=All", "merge", "{spec: {hue: tan}}")
                      .ok()
                      .text("spec", "hue"))
              .isEqualTo("tan");
          api.patch("gizmos/g/status?dryRun=All", "merge", "{status: {size: 1}}").ok();
          api.delete("gizmos/g?dryRun=All").ok();
          api.delete("gizmos/g", "dryRun: [All]").ok();
          api.delete("gizmos?dryRun=All").ok();
          api.delete("gizmos/g?dryRun=true").expect(422);
          assertThat(api.get("gizmos").ok().objects("items")).containsExactly(stored);
        });
  }

  @Test
  default void anObjectIsSeenInEveryServedVersion() {
    run(
        api -> {
          String v2 = "/apis/example.com/v2/namespaces/NS/gizmos";
          String uid =
              api.create("gizmos", "{metadata: {name: g}, spec: {hue: red}}").ok().meta("uid");
          try (WatchedEvents events = api.watch(v2, "application/json")) {
            JsonObject seen = events.expect("ADDED g");
            assertThat(seen.text("apiVersion")).isEqualTo("example.com/v2");
            assertThat(api.get(v2 + "/g").ok()).isEqualTo(seen);
            assertThat(api.get(v2).ok().objects("items")).containsExactly(seen);
            api.patch(v2 + "/g", "merge", "{spec: {size: 1}}").ok();
            events.expect("MODIFIED g");
          }
          assertThat(api.get("gizmos/g").ok().meta("uid")).isEqualTo(uid);
          api.get(v2 + "/g/status").expect(404);
          api.delete(v2 + "/g").ok();
          api.get("gizmos/g").expect(404);
        });
  }

  @Test
  default void aJsonPatchAppliesWholeOrNotAtAll() {
    run(
        api -> {
          api.create(
                  "gizmos",
                  "{metadata: {name: g}, spec: {hue: red, plainList: [a, b], map: {a/b: c}}}")
              .ok();
          for (String refused :
              List.of(
                  "{op: remove, path: /spec/size}",
                  "{op: add, path: /spec/nested/a, value: x}",
                  "{op: add, path: /spec/plainList/3, value: x}",
                  "{op: replace, path: /spec/plainList/2, value: x}",
                  "{op: test, path: /spec/hue, value: blue}",
                  "{op: move, from: /spec/size, path: /spec/hue}",
                  "{op: paint, path: /spec/hue}")) {
            api.patch(
                    "gizmos/g", "json", "[{op: add, path: /spec/hue, value: tan}, " + refused + "]")
                .expect(422);
          }
          api.patch("gizmos/g", "json", "{op: remove}").expect(400);
          String patch =
              """
              [{op: test, path: /spec/hue, value: red}, {op: add, path: /spec/plainList/-, value: c},
                {op: remove, path: /spec/plainList/0}, {op: add, path: /spec/plainList/-1, value: d},
                {op: copy, from: /spec/plainList, path: /spec/set}, {op: replace, path: /spec/size, value: 2},
                {op: test, path: /spec/free, value: null}, {op: move, from: /spec/map/a~1b, path: /spec/map/z}]""";
          assertThat(api.patch("gizmos/g", "json", patch).ok().object("spec"))
              .isEqualTo(
                  yaml("{hue: red, size: 2, plainList: [b, c, d], set: [b, c, d], map: {z: c}}"));
        });
  }

  @Test
  default void aJsonPatchFindsTheEmptyPartsOfABuiltInKind() {
    run(
        api -> {
          api.create("deployments", "metadata: {name: d}\n" + DEPLOYMENT).ok();
          String limits = "/spec/template/spec/containers/0/resources/limits";
          api.patch("deployments/d", "json", "[{op: add, path: " + limits + ", value: {cpu: '1'}}]")
              .ok();
          assertThat(
                  api.patch(
                          "deployments/d/status",
                          "json",
                          "[{op: add, path: /status/replicas, value: 1}]")
                      .ok()
                      .number("status", "replicas"))
              .isEqualTo(1);
        });
  }

  @Test
  default void aMergePatchReplacesListsAndAStrategicOneMergesThem() {
    run(
        api -> {
          api.create(
                  "services",
                  "{metadata: {name: s, labels: {a: b}}, spec: {ports: [{name: a, port: 1, protocol: TCP}]}}")
              .ok();
          String second = "{spec: {ports: [{name: b, port: 2, protocol: TCP}]}}";
          assertThat(ports(api.patch("services/s", "strategic-merge", second)))
              .containsExactly(2L, 1L);
          String order = "{spec: {$setElementOrder/ports: [{port: 1}, {port: 2}]}}";
          assertThat(ports(api.patch("services/s", "strategic-merge", order)))
              .containsExactly(1L, 2L);
          String drop = "{spec: {ports: [{$patch: delete, port: 2}]}}";
          assertThat(ports(api.patch("services/s", "strategic-merge", drop))).containsExactly(1L);
          assertThat(ports(api.patch("services/s", "merge", second))).containsExactly(2L);
          assertThat(
                  api.patch("services/s", "merge", "{metadata: {labels: {a: null}}}")
                      .ok()
                      .object("metadata"))
              .doesNotContainKey("labels");
          api.create("gizmos", "metadata: {name: g}").ok();
          api.patch("gizmos/g", "strategic-merge", "{spec: {hue: red}}").expect(415);
        });
  }

  private static List<Long> ports(Api.Reply reply) {
    return reply.ok().objects("spec", "ports").stream().map(port -> port.number("port")).toList();
  }

  @Test
  default void aClusterScopedObjectLosesTheNamespaceThatItNames() {
    run(
        api -> {
          String roles = "/apis/rbac.authorization.k8s.io/v1/clusterroles";
          String role = "metadata: {name: %s, namespace: elsewhere}".formatted(api.namespace);
          assertThat(api.create(roles, role).expect(201).object("metadata"))
              .doesNotContainKey("namespace");
          api.get(roles + "/NS").ok();
          api.create("configmaps", "metadata: {name: c, namespace: elsewhere}").expect(400);
        });
  }

  @Test
  default void aBadRequestIsAnsweredAndChangesNothing() {
    run(
        api -> {
          JsonObject first = api.create("configmaps", "{metadata: {name: c}, data: {a: b}}").ok();
          JsonObject second = api.update("configmaps/c", first.with("data", yaml("a: c"))).ok();
          api.update("configmaps/c", first).expect(409);
          api.update("configmaps/c", second.withMeta("uid", "other")).expect(409);
          api.update("configmaps/other", second).expect(400);
          api.update("configmaps/other", second.with("metadata", yaml("name: other"))).expect(404);
          api.create("configmaps", "metadata: {name: c}").expect(409);
          api.create("configmaps", "{}").expect(422);
          api.create("configmaps", "{kind: Secret, metadata: {name: s}}").expect(400);
          for (String broken : List.of("{", "[]", "7")) {
            api.send("POST", "configmaps", "application/json", broken).expect(400);
          }
          api.send("PATCH", "configmaps/c", "text/plain", "{}").expect(415);
          api.send("PUT", "configmaps", "application/json", "{}").expect(405);
          api.patch("configmaps/other", "merge", "{}").expect(404);
          api.delete("configmaps/other").expect(404);
          api.delete("configmaps/c", "preconditions: {uid: other}").expect(409);
          api.delete("configmaps/c", "preconditions: {resourceVersion: '1'}").expect(409);
          api.delete("configmaps/c", "propagationPolicy: Sideways").expect(422);
          api.get("configmaps?limit=few").expect(400);
          api.get("configmaps?limit=1&continue=x").expect(400);
          assertThat(api.get("configmaps/c").ok()).isEqualTo(second);
        });
  }

  @Test
  default void aBuiltInKindKeepsItsStatusApartAndCountsGenerations() {
    run(
        api -> {
          JsonObject created =
              api.create("deployments", "metadata: {name: d}\nstatus: {replicas: 1}\n" + DEPLOYMENT)
                  .ok();
          assertThat(created.get("status")).isEqualTo(JsonObject.EMPTY);
          JsonObject ready =
              api.update("deployments/d/status", created.with("status", yaml("replicas: 2"))).ok();
          JsonObject labelled =
              api.update(
                      "deployments/d", ready.with("status", null).withMeta("labels", yaml("a: b")))
                  .ok();
          assertThat(labelled.object("status")).isEqualTo(yaml("replicas: 2"));
          assertThat(labelled.number("metadata", "generation")).isEqualTo(1);
          assertThat(
                  api.patch("deployments/d", "merge", "{metadata: {annotations: {a: b}}}")
                      .ok()
                      .number("metadata", "generation"))
              .isEqualTo(2);
          assertThat(api.create("configmaps", "metadata: {name: c}").ok().object("metadata"))
              .doesNotContainKey("generation");
        });
  }

  @Test
  default void aScaleSetsTheReplicas() {
    run(
        api -> {
          api.apply("deployments/d?fieldManager=a", DEPLOYMENT).ok();
          assertThat(
                  api.client
                      .apps()
                      .deployments()
                      .inNamespace(api.namespace)
                      .withName("d")
                      .scale(3)
                      .getSpec()
                      .getReplicas())
              .isEqualTo(3);
          assertThat(
                  api.apply("deployments/d?fieldManager=a", DEPLOYMENT).expect(409).text("message"))
              .contains("with subresource \"scale\"");
          api.apply("gizmos/g?fieldManager=a", "spec: {size: 1, hue: red}").ok();
          api.client
              .genericKubernetesResources("example.com/v1", "Gizmo")
              .inNamespace(api.namespace)
              .withName("g")
              .scale(4);
          assertThat(api.get("gizmos/g").ok().number("spec", "size")).isEqualTo(4);
        });
  }

  @Test
  default void aSecretsStringDataIsReadAsData() {
    run(
        api -> {
          JsonObject created =
              api.create("secrets", "{metadata: {name: s}, stringData: {a: b}}").ok();
          assertThat(created)
              .doesNotContainKey("stringData")
              .containsEntry("data", yaml("a: Yg=="));
          JsonObject applied = api.apply("secrets/s?fieldManager=a", "stringData: {c: b}").ok();
          assertThat(applied.object("data")).isEqualTo(yaml("{a: Yg==, c: Yg==}"));
          assertThat(api.apply("secrets/s?fieldManager=a", "stringData: {c: b}").ok())
              .isEqualTo(applied);
        });
  }

  @Test
  default void aNameIsGenerated() {
    run(
        api ->
            assertThat(
                    api.unrecorded("POST", "configmaps", "metadata: {generateName: c-}")
                        .ok()
                        .meta("name"))
                .matches("c-[a-z0-9]{5}"));
  }

  @Test
  default void anAdministratorsReviewsAllowEverything() {
    run(
        api -> {
          String reviews = "/apis/authorization.k8s.io/v1/";
          String what =
              "resourceAttributes: {namespace: %s, verb: list, resource: pods}"
                  .formatted(api.namespace);
          String who = "{metadata: {namespace: %s}, spec: {groups: ['system:masters'], %s}}";
          for (Api.Reply reply :
              List.of(
                  api.unrecorded(
                      "POST", reviews + "selfsubjectaccessreviews", "spec: {" + what + "}"),
                  api.unrecorded(
                      "POST", reviews + "subjectaccessreviews", who.formatted("''", what)),
                  api.unrecorded(
                      "POST",
                      reviews + "namespaces/NS/localsubjectaccessreviews",
                      who.formatted(api.namespace, what)))) {
            assertThat(reply.expect(201).object("status")).isEqualTo(yaml("allowed: true"));
          }
          JsonObject rules =
              api.unrecorded("POST", reviews + "selfsubjectrulesreviews", "spec: {namespace: a}")
                  .expect(201);
          assertThat(rules.objects("status", "resourceRules"))
              .contains(yaml("{verbs: ['*'], apiGroups: ['*'], resources: ['*']}"));
          api.get(reviews + "selfsubjectaccessreviews").expect(405);
        });
  }

  @Test
  default void aPodsStatusUpdateKeepsItsOwners() {
    run(
        api -> {
          JsonObject owner = api.create("configmaps", "metadata: {name: c}").ok();
          String pod =
              "{metadata: {name: p, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: c, uid: %s}]}, spec: {containers: [{name: a, image: a}]}}";
          api.unrecorded("POST", "pods", pod.formatted(owner.meta("uid"))).ok();
          JsonObject running =
              api.unrecorded(
                      "PUT", "pods/p/status", "{metadata: {name: p}, status: {phase: Running}}")
                  .ok();
          assertThat(running.text("status", "phase")).isEqualTo("Running");
          assertThat(running.list("metadata", "ownerReferences")).hasSize(1);
        });
  }

  @Test
  default void resourceVersionZeroIsNoPrecondition() {
    run(
        api -> {
          JsonObject created = api.create("configmaps", "{metadata: {name: c}, data: {a: b}}").ok();
          api.update(
                  "configmaps/c",
                  created.withMeta("resourceVersion", "0").with("data", yaml("a: c")))
              .ok();
        });
  }
}
