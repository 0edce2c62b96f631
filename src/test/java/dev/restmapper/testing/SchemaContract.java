package dev.restmapper.testing;

import static dev.restmapper.testing.Api.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.support.Waits;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Custom objects follow their CRD. {@link SchemaDifferentialIT} tries many more schemas. */
interface SchemaContract extends Contract {
  String SPEC =
      """
      required: [size]
      properties:
        size: {type: integer, format: int32, minimum: 1, maximum: 9}
        hue: {type: string, enum: [red, tan], default: red}
        note: {type: string, nullable: true, maxLength: 3, pattern: '^[[:alpha:]]+$'}
        since: {type: string, format: date-time}
        port: {x-kubernetes-int-or-string: true}
        free: {type: object, x-kubernetes-preserve-unknown-fields: true}
        template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
        parts:
          type: array
          maxItems: 2
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [name]
          items: {type: object, required: [name], properties: {name: {type: string}, weight: {type: number}}}
      """;

  static JsonObject schemaWith(String spec) {
    return yaml("{type: object, properties: {status: {type: object, properties: {ready: {type: boolean}}}}}")
        .withAt(List.of("properties", "spec"), yaml(spec).with("type", "object"));
  }

  @Test
  default void unknownFieldsAndNullsGoAndDefaultsCome() {
    String sent =
        "{extra: 1, spec: {size: 1, hue: null, note: null, since: null, typo: 1, free: {any: null}}}";
    JsonObject stored = yaml("{size: 1, hue: red, note: null, free: {any: null}}");
    run(
        api -> {
          api.installThings(api.thingCrd(schemaWith(SPEC)));
          JsonObject first = api.apply("things/t?fieldManager=a", "spec: {size: 2}").ok();
          assertThat(first.object("spec")).isEqualTo(yaml("{size: 2, hue: red}"));
          JsonObject object = first.withAll(yaml(sent)).withMeta("typo", 1);
          api.update("things/t?fieldValidation=Strict", object).expect(400);
          api.patch("things/t?fieldValidation=Strict", "merge", sent)
              .expectInvalid("Invalid patch");
          api.update("things/t?fieldValidation=Lax", object)
              .expectInvalid("NotSupported fieldValidation");
          assertThat(
                  api.apply("things/t?fieldManager=a&fieldValidation=Ignore", sent)
                      .expect(500)
                      .text("message"))
              .contains("field not declared in schema");
          assertThat(api.update("things/t?fieldValidation=Ignore&dryRun=All", object).warnings())
              .isEmpty();
          Api.Reply updated = api.update("things/t", object);
          assertThat(updated.ok().object("spec")).isEqualTo(stored);
          assertThat(updated.body()).doesNotContainKey("extra");
          assertThat(updated.warnings())
              .hasSize(3)
              .contains("299 - \"unknown field \\\"spec.typo\\\"\"");
          assertThat(api.patch("things/t", "json", "[{op: add, path: /spec/typo, value: 1}]").ok())
              .isEqualTo(updated.body());
        });
  }

  @Test
  default void aValueThatBreaksTheSchemaIsRefusedWithItsPath() {
    run(
        api -> {
          api.installThings(api.thingCrd(schemaWith(SPEC)));
          JsonObject good = api.apply("things/t?fieldManager=a", "spec: {size: 1}").ok();
          for (String row :
              List.of(
                  "size: null -> Required spec.size",
                  "size: one -> TypeInvalid spec.size",
                  "size: 0 -> Invalid spec.size",
                  "size: 10 -> Invalid spec.size",
                  "hue: blue -> NotSupported spec.hue",
                  "note: long -> TooLong spec.note",
                  "note: a1 -> Invalid spec.note",
                  "note: \"a\\n\" -> Invalid spec.note",
                  "since: '2026-01-01T00:00Z' -> TypeInvalid spec.since",
                  "port: true -> TypeInvalid spec.port",
                  "template: {kind: Pod} -> Required spec.template.apiVersion",
                  "parts: [{weight: 1}] -> Required spec.parts[0].name",
                  "parts: [{name: a}, {name: a, weight: 0.5}] -> Duplicate spec.parts[1]",
                  "parts: [{name: a}, {name: b}, {name: c}] -> TooMany spec.parts")) {
            String fields = row.replaceFirst(" ->.*", "");
            String cause = row.replaceFirst(".*-> ", "");
            api.patch("things/t", "merge", "{spec: {" + fields + "}}").expectInvalid(cause);
            api.update("things/t", good.with("spec", good.object("spec").withAll(yaml(fields))))
                .expectInvalid(cause);
          }
          assertThat(
                  api.apply("things/t?fieldManager=a", "spec: {size: 10}")
                      .expect(422)
                      .text("message"))
              .isEqualTo(
                  "Thing.%s \"t\" is invalid: spec.size: Invalid value: 10: spec.size in body should be less than or equal to 9",
                  api.group());
          api.apply("things/t?fieldManager=a", "spec: {size: one}").expect(500);
          api.apply("things/t?fieldManager=a", "spec: {hue: tan}")
              .expectInvalid("Required spec.size");
          api.patch("things/t/status", "merge", "{status: {ready: 1}}")
              .expectInvalid("TypeInvalid status.ready");
          api.create("things", "{metadata: {name: t}, spec: {}}")
              .expectInvalid("Required spec.size");
          assertThat(api.get("things/t").ok()).isEqualTo(good);
        });
  }

  @Test
  default void aScaleIsValidatedToo() {
    run(
        api -> {
          JsonObject crd = api.thingCrd(schemaWith(SPEC));
          JsonObject version =
              crd.objects("spec", "versions")
                  .get(0)
                  .withAt(
                      List.of("subresources", "scale"),
                      yaml("{specReplicasPath: .spec.size, statusReplicasPath: .status.size}"));
          api.installThings(crd.withAt(List.of("spec", "versions"), List.of(version)));
          api.apply("things/t?fieldManager=a", "spec: {size: 1}").ok();
          api.patch("things/t/scale", "merge", "{spec: {replicas: 10}}")
              .expectInvalid("Invalid spec.size");
        });
  }

  @Test
  default void aStoredObjectFollowsANewSchemaButKeepsWhatItDoesNotChange() {
    String before = "properties: {a: {type: integer}, b: {type: integer}, old: {type: integer}}";
    String after =
        "properties: {a: {type: integer, maximum: 1}, b: {type: integer}, young: {type: integer, default: 3}}";
    run(
        api -> {
          api.installThings(api.thingCrd(schemaWith(before)));
          api.apply("things/t?fieldManager=a", "spec: {a: 5, b: 1, old: 1}").ok();
          api.installThings(api.thingCrd(schemaWith(after)));
          Waits.untilPasses(
              () ->
                  assertThat(api.unrecorded("GET", "things/t", "").ok().object("spec"))
                      .isEqualTo(yaml("{a: 5, b: 1, young: 3}")));
          assertThat(api.patch("things/t", "merge", "{spec: {b: 2}}").ok().number("spec", "a"))
              .isEqualTo(5);
          api.patch("things/t", "merge", "{spec: {a: 4}}").expectInvalid("Invalid spec.a");
        });
  }

  @Test
  default void whatTheStorageVersionLacksIsLost() {
    run(
        api -> {
          api.installThings(
              api.thingCrd(
                  schemaWith(
                      "properties: {both: {type: integer}, first: {type: integer, default: 1}}"),
                  schemaWith("properties: {both: {type: integer}, second: {type: integer}}")));
          JsonObject sent =
              JsonObject.ofKind(api.group() + "/v2", "Thing")
                  .withAll(yaml("{metadata: {name: t}, spec: {both: 1, second: 2}}"));
          String path = "/apis/" + api.group() + "/v2/namespaces/NS/things/t?fieldManager=a";
          assertThat(
                  api.send("PATCH", path, "application/apply-patch+yaml", Json.write(sent))
                      .ok()
                      .object("spec"))
              .isEqualTo(yaml("both: 1"));
          assertThat(api.get("things/t").ok().object("spec"))
              .isEqualTo(yaml("{both: 1, first: 1}"));
        });
  }
}
