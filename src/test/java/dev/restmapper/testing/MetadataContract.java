package dev.restmapper.testing;

import static dev.restmapper.testing.Api.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a server does with any object, and with a few built-in kinds. */
interface MetadataContract extends Contract {
  String POD = "spec: {containers: [{name: a, image: a}]}";

  @Test
  default void badMetadataIsRefusedInEveryKindOfWrite() {
    String owner = "{apiVersion: v1, kind: Pod, name: p, controller: true, uid: %s}";
    run(
        api -> {
          for (String resource : List.of("configmaps", "gizmos")) {
            for (String name : List.of("Upper", "under_score", "end-", "a".repeat(254))) {
              api.create(resource, "metadata: {name: " + name + "}")
                  .expectInvalid("Invalid metadata.name");
            }
            api.apply(resource + "/Upper?fieldManager=a", "{}")
                .expectInvalid("Invalid metadata.name");
            api.create(resource, "metadata: {generateName: A_}")
                .expectInvalid("Invalid metadata.name", "Invalid metadata.generateName");
            api.create(resource, "{}").expectInvalid("Required metadata.name");
            api.create(resource, "metadata: {name: a, labels: {a: 1}}").expect(400);
            JsonObject good = api.create(resource, "metadata: {name: a}").ok();
            for (String bad :
                List.of(
                    "labels: {a: 'two words'}",
                    "labels: {a: " + "v".repeat(64) + "}",
                    "labels: {a/b/c: d}",
                    "labels: {Upper.io/a: b}",
                    "annotations: {'-a': b}",
                    "finalizers: ['x.io/not valid']",
                    "ownerReferences: ["
                        + owner.formatted("a")
                        + ", "
                        + owner.formatted("b")
                        + "]")) {
              String cause = "Invalid metadata." + bad.replaceFirst(":.*", "");
              JsonObject changed =
                  good.with("metadata", good.object("metadata").withAll(yaml(bad)));
              api.update(resource + "/a", changed).expectInvalid(cause);
              api.patch(resource + "/a", "merge", "{metadata: {" + bad + "}}").expectInvalid(cause);
              api.apply(resource + "/a?fieldManager=a", "metadata: {" + bad + "}")
                  .expectInvalid(cause);
            }
            api.update(
                    resource + "/a",
                    good.withMeta("annotations", Map.of("a", "v".repeat(256 << 10))))
                .expectInvalid("TooLong metadata.annotations");
            api.patch(
                    resource + "/a",
                    "merge",
                    "{metadata: {ownerReferences: [" + owner.formatted("''") + "]}}")
                .expectInvalid("Invalid metadata.ownerReferences.uid");
            assertThat(api.get(resource + "/a").ok()).isEqualTo(good);
          }
        });
  }

  @Test
  default void aCreateMayHaveNoResourceVersionAndSomeUpdatesMust() {
    run(
        api -> {
          api.create("configmaps", "metadata: {name: c, resourceVersion: '7'}").expect(500);
          JsonObject map = api.create("configmaps", "metadata: {name: c}").ok();
          api.update("configmaps/c", map.withMeta("resourceVersion", null)).ok();
          api.create("gizmos", "metadata: {name: g, resourceVersion: '7'}").expect(500);
          JsonObject gizmo = api.create("gizmos", "metadata: {name: g}").ok();
          for (String path : List.of("gizmos/g", "gizmos/g/status")) {
            api.update(path, gizmo.withMeta("resourceVersion", null))
                .expectInvalid("Invalid metadata.resourceVersion");
          }
          Map.of(
                  "coordination.k8s.io/v1/namespaces/NS/leases", "{}",
                  "policy/v1/namespaces/NS/poddisruptionbudgets", "{}",
                  "node.k8s.io/v1/runtimeclasses", "{handler: a}",
                  "storage.k8s.io/v1/csidrivers", "{}",
                  "storage.k8s.io/v1/csinodes", "{}",
                  "admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", "{}",
                  "admissionregistration.k8s.io/v1/validatingwebhookconfigurations", "{}")
              .forEach(
                  (path, content) -> {
                    String object = Json.write(yaml(content).withMeta("name", "versioned"));
                    api.unrecorded("POST", "/apis/" + path, object).ok();
                    api.unrecorded("PUT", "/apis/" + path + "/versioned", object)
                        .expectInvalid("Invalid metadata.resourceVersion");
                  });
        });
  }

  @Test
  default void onlyADeleteBeginsADeletionAndThenNoFinalizerCanBeAdded() {
    String mark = "{metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}}";
    run(
        api -> {
          for (String resource : List.of("configmaps", "gizmos")) {
            JsonObject marked =
                yaml(mark).withMeta("name", "a").withMeta("finalizers", List.of("x.io/a"));
            assertThat(api.create(resource, marked).ok().meta("deletionTimestamp")).isEmpty();
            String path = resource + "/a";
            api.patch(path, "merge", mark).expectInvalid("Invalid metadata.deletionTimestamp");
            api.apply(path + "?fieldManager=a", mark)
                .expectInvalid("Invalid metadata.deletionTimestamp");
            api.delete(path).ok();
            api.patch(path, "merge", "{metadata: {finalizers: [x.io/a, x.io/b]}}")
                .expectInvalid("Forbidden metadata.finalizers");
            api.apply(path + "?fieldManager=a", "metadata: {finalizers: [x.io/b]}")
                .expectInvalid("Forbidden metadata.finalizers");
            api.patch(path, "merge", "{metadata: {finalizers: null}}").ok();
            api.get(path).expect(404);
          }
        });
  }

  @Test
  default void aLongGenerateNameIsShortened() {
    run(
        api ->
            assertThat(
                    api.unrecorded(
                            "POST", "gizmos", "metadata: {generateName: " + "g".repeat(100) + "}")
                        .ok()
                        .meta("name"))
                .matches("g{58}[a-z0-9]{5}"));
  }

  @Test
  default void aPutCreatesTheKindsThatAllowIt() {
    run(
        api -> {
          api.update("roles/r", yaml("metadata: {name: r}")).expect(201);
          api.update("roles/r", yaml("metadata: {name: r}")).expect(200);
          api.update("secrets/s", yaml("metadata: {name: s}")).expect(404);
          api.update("gizmos/g", JsonObject.ofKind("example.com/v1", "Gizmo").withMeta("name", "g"))
              .expect(404);
        });
  }

  @Test
  default void aNamespaceHasItsPhaseAndItsLabelAndOneIsAlwaysThere() {
    run(
        api -> {
          String label = "kubernetes.io/metadata.name";
          api.patch(
                  "/api/v1/namespaces/NS", "merge", "{metadata: {labels: {" + label + ": other}}}")
              .ok();
          for (String name : List.of("default", api.namespace)) {
            String selected =
                "/api/v1/namespaces?" + Api.query("labelSelector", label + "=" + name);
            assertThat(api.unrecorded("GET", selected, "").ok().objects("items"))
                .extracting(
                    namespace -> namespace.meta("name") + " " + namespace.text("status", "phase"))
                .containsExactly(name + " Active");
          }
          api.delete("/api/v1/namespaces/default").expect(403);
        });
  }

  @Test
  default void aScaleHasASelector() {
    run(
        api -> {
          JsonObject deployment =
              yaml("metadata: {name: d}\n" + DEPLOYMENT)
                  .withAt(
                      List.of("spec", "selector", "matchExpressions"),
                      yaml("a: [{key: z, operator: NotIn, values: [b, a]}, {key: a, operator: DoesNotExist}]")
                          .get("a"));
          api.create("deployments", deployment).ok();
          assertThat(
                  api.unrecorded("GET", "deployments/d/scale", "").ok().text("status", "selector"))
              .isEqualTo("!a,app=web,z notin (a,b)");
          api.apply("gizmos/g?fieldManager=a", "spec: {size: 1}").ok();
          api.patch("gizmos/g/status", "merge", "{status: {phase: 'a=b'}}").ok();
          assertThat(api.unrecorded("GET", "gizmos/g/scale", "").ok().text("status", "selector"))
              .isEqualTo("a=b");
        });
  }

  @Test
  default void anEvictionRemovesItsPod() {
    String eviction = "{apiVersion: policy/v1, kind: Eviction, metadata: {name: p}}";
    run(
        api -> {
          api.create("pods/p/eviction", eviction).expect(404);
          api.unrecorded("POST", "pods", "metadata: {name: p}\n" + POD).ok();
          api.create("pods/p/eviction?dryRun=All", eviction).expect(201);
          assertThat(api.client.pods().inNamespace(api.namespace).withName("p").evict()).isTrue();
          api.get("pods/p").expect(404);
        });
  }

  @Test
  default void theVersionIsThatOfTheKinds() {
    run(
        api -> {
          JsonObject version = api.unrecorded("GET", "/version", "").ok();
          assertThat(version.text("major") + "." + version.text("minor")).isEqualTo("1.34");
          assertThat(version.text("gitVersion")).startsWith("v1.34.");
        });
  }
}
