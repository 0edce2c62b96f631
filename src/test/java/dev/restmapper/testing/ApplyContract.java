package dev.restmapper.testing;

import static dev.restmapper.testing.Api.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Server-side apply. */
interface ApplyContract extends Contract {
  String BY_A = "gizmos/g?fieldManager=a";
  String BY_B = "gizmos/g?fieldManager=b";

  private static List<String> managers(JsonObject object) {
    return object.objects("metadata", "managedFields").stream()
        .map(entry -> (entry.text("manager") + " " + entry.text("subresource")).strip())
        .toList();
  }

  private static JsonObject firstFields(JsonObject object) {
    return object.objects("metadata", "managedFields").get(0).object("fieldsV1");
  }

  @Test
  default void anApplyCreatesUpdatesAndPrunes() {
    run(
        api -> {
          JsonObject created =
              api.apply(BY_A, "spec: {hue: red, set: [x], ports: [{port: 1}], free: {a: {b: 1}}}")
                  .expect(201);
          assertThat(firstFields(created).object("f:spec"))
              .isEqualTo(
                  yaml(
                      """
                      f:hue: {}
                      f:set: {'v:"x"': {}}
                      f:ports: {'k:{"port":1,"protocol":"TCP"}': {.: {}, f:port: {}}}
                      f:free: {f:a: {.: {}, f:b: {}}}
                      """));
          JsonObject updated = api.apply(BY_A, "spec: {hue: blue}").expect(200);
          assertThat(updated.object("spec")).isEqualTo(yaml("hue: blue"));
          assertThat(updated.number("metadata", "generation")).isEqualTo(2);
        });
  }

  @Test
  default void aWriteThatChangesNothingKeepsTheResourceVersion() {
    run(
        api -> {
          String path = "deployments/d?fieldManager=a";
          JsonObject first = api.apply(path, DEPLOYMENT).ok();
          assertThat(api.apply(path, DEPLOYMENT).ok()).isEqualTo(first);
          assertThat(api.update(path, first).ok()).isEqualTo(first);
          assertThat(api.patch(path, "merge", "{spec: {replicas: 2, strategy: {}}}").ok())
              .isEqualTo(first);
        });
  }

  @Test
  default void aSharedFieldStaysUntilItsLastOwnerDropsIt() {
    run(
        api -> {
          api.apply(BY_A, "spec: {hue: red, size: 1}").ok();
          assertThat(managers(api.apply(BY_B, "spec: {hue: red}").ok())).containsExactly("b", "a");
          assertThat(api.apply(BY_A, "spec: {size: 1}").ok().text("spec", "hue")).isEqualTo("red");
          assertThat(api.apply(BY_B, "{}").ok().object("spec")).isEqualTo(yaml("size: 1"));
        });
  }

  @Test
  default void aFieldInWhichNothingIsOwnedGoesFromAllItsOwners() {
    run(
        api -> {
          String status = "services/s/status?fieldManager=";
          api.apply("services/s?fieldManager=a", "spec: {ports: [{port: 1, protocol: TCP}]}").ok();
          api.apply(status + "b", "status: {}").ok();
          assertThat(managers(api.apply(status + "c", "status: {}").ok())).hasSize(3);
          assertThat(managers(api.apply(status + "c", "status: {conditions: []}").ok()))
              .containsExactly("a");
        });
  }

  @Test
  default void changingAnothersFieldIsAConflictUnlessForced() {
    run(
        api -> {
          api.apply(BY_A, "spec: {hue: red, parts: [{name: p, weight: 1}]}").ok();
          assertThat(api.apply(BY_B, "spec: {hue: blue}").expect(409).text("message"))
              .isEqualTo("Apply failed with 1 conflict: conflict with \"a\": .spec.hue");
          String both = "spec: {hue: blue, parts: [{name: p, weight: 2}]}";
          assertThat(api.apply(BY_B, both).expect(409).text("message"))
              .isEqualTo(
                  """
                  Apply failed with 2 conflicts: conflicts with "a":
                  - .spec.hue
                  - .spec.parts[name="p"].weight""");
          assertThat(api.apply(BY_B + "&force=true", both).ok().text("spec", "hue"))
              .isEqualTo("blue");
          api.apply(BY_A, "spec: {hue: red}").expect(409);
        });
  }

  @Test
  default void anUpdateTakesAFieldFromAnApplier() {
    run(
        api -> {
          JsonObject applied = api.apply(BY_A, "spec: {hue: red, size: 1}").ok();
          api.update(BY_B, applied.withAt(List.of("spec", "hue"), "blue")).ok();
          assertThat(api.apply(BY_A, "spec: {hue: red, size: 1}").expect(409).text("message"))
              .endsWith("conflict with \"b\" using example.com/v1: .spec.hue");
          assertThat(api.apply(BY_A, "spec: {size: 1}").ok().text("spec", "hue")).isEqualTo("blue");
          JsonObject unnamed = api.patch("gizmos/g", "merge", "{spec: {size: 2}}").ok();
          assertThat(managers(unnamed)).containsExactlyInAnyOrder("b", "fabric8-kubernetes-client");
        });
  }

  @Test
  default void listsAndMapsMergeByTheirDeclaredType() {
    run(
        api -> {
          api.apply(
                  BY_A,
                  "spec: {set: [x], map: {x: a}, parts: [{name: x}], atomicList: [x], plainList: [x], atomicMap: {x: a}}")
              .ok();
          for (String whole : List.of("atomicList: [z]", "plainList: [z]", "atomicMap: {z: a}")) {
            api.apply(BY_B, "spec: {" + whole + "}").expect(409);
          }
          JsonObject spec =
              api.apply(BY_B, "spec: {set: [z], map: {z: a}, parts: [{name: z}]}")
                  .ok()
                  .object("spec");
          assertThat(spec)
              .containsAllEntriesOf(
                  yaml("{set: [x, z], map: {x: a, z: a}, parts: [{name: x}, {name: z}]}"));
          assertThat(api.apply(BY_B, "spec: {set: [z, z]}").expect(500).text("message"))
              .contains(".spec.set: duplicate entries for key [=\"z\"]");
        });
  }

  @Test
  default void builtInKindsMergeByTheirRecordedTypes() {
    run(
        api -> {
          api.apply("deployments/d?fieldManager=a", DEPLOYMENT).ok();
          JsonObject both =
              api.apply(
                      "deployments/d?fieldManager=b",
                      "spec: {template: {spec: {containers: [{name: side, image: b}, {name: main, ports: [{containerPort: 81}]}]}}}")
                  .ok();
          List<JsonObject> containers = both.objects("spec", "template", "spec", "containers");
          assertThat(containers).extracting(c -> c.text("name")).containsExactly("side", "main");
          assertThat(containers.get(1).objects("ports"))
              .extracting(p -> p.text("protocol"))
              .containsExactly("TCP", "TCP");
          api.apply("deployments/d?fieldManager=b", "spec: {selector: {matchLabels: {x: z}}}")
              .expect(409);
        });
  }

  @Test
  default void theStatusIsWrittenOnlyThroughItsSubresource() {
    run(
        api -> {
          String status = "gizmos/g/status?fieldManager=a";
          api.apply(status, "status: {phase: Up}").expect(404);
          assertThat(api.apply(BY_A, "{spec: {hue: red}, status: {phase: Up}}").ok())
              .doesNotContainKey("status");
          JsonObject written =
              api.apply(
                      status,
                      "{metadata: {labels: {x: z}}, spec: {hue: blue}, status: {phase: Up, size: 1}}")
                  .ok();
          assertThat(written.text("spec", "hue")).isEqualTo("red");
          assertThat(written.number("metadata", "generation")).isEqualTo(1);
          assertThat(managers(written)).containsExactly("a", "a status");
          assertThat(api.apply(status, "status: {size: 1}").ok().object("status"))
              .isEqualTo(yaml("size: 1"));
          assertThat(api.apply(BY_A, "spec: {hue: tan}").ok().object("status"))
              .isEqualTo(yaml("size: 1"));
        });
  }

  @Test
  default void aFinalizerIsAppliedAndHoldsADeleteUntilItIsDropped() {
    run(
        api -> {
          api.create("gizmos", "{metadata: {name: g, finalizers: [x.io/other]}, spec: {hue: red}}")
              .ok();
          assertThat(
                  api.apply(BY_A, "metadata: {finalizers: [x.io/mine]}")
                      .ok()
                      .list("metadata", "finalizers"))
              .isEqualTo(List.of("x.io/other", "x.io/mine"));
          assertThat(api.delete("gizmos/g").ok().meta("deletionTimestamp")).isNotEmpty();
          api.patch("gizmos/g", "json", "[{op: remove, path: /metadata/finalizers/0}]").ok();
          api.get("gizmos/g").ok();
          api.apply(BY_A, "{}").ok();
          api.get("gizmos/g").expect(404);
        });
  }

  @Test
  default void managedFieldsCanBeEditedAndCleared() {
    run(
        api -> {
          api.apply(BY_A, "spec: {hue: red}").ok();
          String rename = "[{op: replace, path: /metadata/managedFields/0/manager, value: c}]";
          assertThat(managers(api.patch("gizmos/g", "json", rename).ok())).containsExactly("c");
          assertThat(
                  managers(
                      api.patch("gizmos/g", "merge", "{metadata: {managedFields: [{}]}}").ok()))
              .isEmpty();
          assertThat(managers(api.patch("gizmos/g", "merge", "{spec: {size: 1}}").ok())).isEmpty();
          assertThat(api.apply(BY_A, "spec: {hue: tan}").expect(409).text("message"))
              .contains("before-first-apply");
        });
  }

  @Test
  default void anApplyThatIsMalformedOrStaleIsRefused() {
    run(
        api -> {
          api.apply("gizmos/g", "spec: {hue: red}").expect(422);
          api.apply(BY_A, "metadata: {uid: gone}").expect(409);
          JsonObject first = api.apply(BY_A, "spec: {hue: red}").ok();
          api.apply(BY_A, first).expect(400);
          api.apply(BY_A, "spec: {hue: tan}").ok();
          api.apply(BY_A, first.withMeta("managedFields", null)).expect(409);
          api.send("PATCH", BY_A, "application/apply-patch+yaml", "spec: {hue: red}").expect(400);
          String inYaml =
              "apiVersion: example.com/v1\nkind: Gizmo\nmetadata: {name: g}\nspec: {hue: grün}\n";
          assertThat(
                  api.send("PATCH", BY_A, "application/apply-patch+yaml", inYaml)
                      .ok()
                      .text("spec", "hue"))
              .isEqualTo("grün");
        });
  }
}
