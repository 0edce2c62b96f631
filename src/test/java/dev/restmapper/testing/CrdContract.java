package dev.restmapper.testing;

import static dev.restmapper.testing.Api.yaml;
import static dev.restmapper.testing.SchemaContract.schemaWith;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.support.Waits;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a server requires of a CRD. */
interface CrdContract extends Contract {
  @Test
  default void aSchemaMustBeStructural() {
    String map =
        "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: %s}";
    run(
        api -> {
          for (String row :
              List.of(
                  "{description: a} -> Required .type",
                  "{type: text} -> NotSupported .type",
                  "{type: array} -> Required .items",
                  "{type: array, items: {type: string}, uniqueItems: true} -> Forbidden .uniqueItems",
                  "{type: string, pattern: '(?=a)'} -> Invalid .pattern",
                  "{type: string, anyOf: [{type: string}]} -> Forbidden .anyOf[0].type",
                  "{type: integer, maximum: 1, default: 2} -> Invalid .default",
                  "{type: object, default: {unknown: 1}} -> Invalid .default",
                  "{type: object, properties: {a: {type: string}}, additionalProperties: false} -> Forbidden .additionalProperties",
                  map.formatted("{type: object, properties: {k: {type: string}}}")
                      + " -> Required .items.properties[k].default",
                  map.formatted("{type: object}") + " -> Invalid .x-kubernetes-list-map-keys")) {
            JsonObject schema =
                schemaWith("properties: {a: " + row.replaceFirst(" ->.*", "") + "}");
            api.create(Api.CRDS, api.thingCrd(schema))
                .expectInvalid(
                    row.replaceFirst(
                        ".*-> (\\w+) ",
                        "$1 spec.validation.openAPIV3Schema.properties[spec].properties[a]"));
          }
          api.create(Api.CRDS, api.thingCrd(yaml("type: object"), yaml("type: string")))
              .expectInvalid("Invalid spec.versions[1].schema.openAPIV3Schema.type");
          api.create(Api.CRDS, api.thingCrd((JsonObject) null))
              .expectInvalid("Required spec.versions[0].schema.openAPIV3Schema");
        });
  }

  @Test
  default void itsNamesAndVersionsMustBeInOrder() {
    run(
        api -> {
          JsonObject crd = api.thingCrd(yaml("type: object"));
          api.create(Api.CRDS, crd.withMeta("name", "other"))
              .expectInvalid("Invalid metadata.name");
          api.create(Api.CRDS, crd.withAt(List.of("spec", "scope"), "Global"))
              .expectInvalid("NotSupported spec.scope");
          api.create(Api.CRDS, crd.withAt(List.of("spec", "names", "shortNames"), List.of("T")))
              .expectInvalid("Invalid spec.names.shortNames[0]");
          api.create(Api.CRDS, inGroup(crd, "nodot")).expectInvalid("Invalid spec.group");
          api.create(Api.CRDS, inGroup(crd, "mine.k8s.io"))
              .expectInvalid("Required metadata.annotations[api-approved.kubernetes.io]");
          JsonObject version = crd.objects("spec", "versions").get(0);
          api.create(Api.CRDS, withVersions(crd, version, version.with("storage", false)))
              .expectInvalid("Invalid spec.versions");
          api.create(Api.CRDS, withVersions(crd, version.with("storage", false)))
              .expectInvalid("Invalid spec.versions", "Invalid status.storedVersions");
          api.installThings(crd);
          api.applyCrd(crd.withAt(List.of("spec", "scope"), "Cluster"), "")
              .expectInvalid("Invalid spec.scope");
        });
  }

  private static JsonObject inGroup(JsonObject crd, String group) {
    return crd.withMeta("name", "things." + group).withAt(List.of("spec", "group"), group);
  }

  private static JsonObject withVersions(JsonObject crd, JsonObject... versions) {
    return crd.withAt(List.of("spec", "versions"), List.of(versions));
  }

  @Test
  default void aVersionStaysWhileObjectsMayBeStoredInIt() {
    run(
        api -> {
          JsonObject crd = api.thingCrd(yaml("type: object"));
          api.installThings(crd);
          JsonObject v1 = crd.objects("spec", "versions").get(0);
          JsonObject v2 = v1.with("name", "v2");
          assertThat(
                  api.applyCrd(withVersions(crd, v1.with("storage", false), v2), "")
                      .ok()
                      .list("status", "storedVersions"))
              .isEqualTo(List.of("v1", "v2"));
          api.applyCrd(withVersions(crd, v2), "").expectInvalid("Invalid status.storedVersions[0]");
          String status = Api.CRDS + "/" + crd.meta("name") + "/status";
          api.unrecorded(
                  "PUT",
                  status,
                  Json.write(
                      api.unrecorded("GET", status, "")
                          .ok()
                          .withAt(List.of("status", "storedVersions"), List.of("v2"))))
              .ok();
          api.applyCrd(withVersions(crd, v2), "").ok();
        });
  }

  @Test
  default void aCrdWaitsForANameThatAnotherHas() {
    run(
        api -> {
          JsonObject first = api.thingCrd(yaml("type: object"));
          api.installThings(first);
          JsonObject second =
              first
                  .withMeta("name", "others." + api.group())
                  .withAt(List.of("spec", "names", "plural"), "others");
          String others = "/apis/" + api.group() + "/v1/others";
          api.applyCrd(second, "").expect(201);
          awaitConditions(
              api, second, "NamesAccepted False ListKindConflict", "Established False NotAccepted");
          api.get(others).expect(404);

          api.unrecorded("DELETE", Api.CRDS + "/" + first.meta("name"), "").ok();
          awaitConditions(
              api,
              second,
              "NamesAccepted True NoConflicts",
              "Established True InitialNamesAccepted");
          api.await("GET", others, "", 200);
        });
  }

  private static void awaitConditions(Api api, JsonObject crd, String... expected) {
    Waits.untilPasses(
        () ->
            assertThat(
                    api.unrecorded("GET", Api.CRDS + "/" + crd.meta("name"), "")
                        .ok()
                        .objects("status", "conditions"))
                .extracting(c -> c.text("type") + " " + c.text("status") + " " + c.text("reason"))
                .containsExactly(expected));
  }
}
