package dev.restmapper.internal.mock.validation;

import com.google.common.base.Ascii;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;

/** What a server requires of a CRD. */
public final class CrdRules {
  private static final String APPROVAL = "api-approved.kubernetes.io";

  private CrdRules() {}

  /** The live one is empty for a create. */
  public static void check(JsonObject live, JsonObject crd, Causes causes) {
    checkNames(crd, causes);
    String scope = crd.text("spec", "scope");
    if (scope.isEmpty()) {
      causes.required("spec.scope", "");
    } else {
      causes.requireOneOf("spec.scope", scope, List.of("Cluster", "Namespaced"));
    }
    checkVersions(crd.objects("spec", "versions"), causes);
    checkStoredVersions(crd, causes);
    if (isEstablished(live)) {
      requireSame("spec.scope", live.text("spec", "scope"), scope, causes);
      requireSame(
          "spec.names.kind",
          live.text("spec", "names", "kind"),
          crd.text("spec", "names", "kind"),
          causes);
    }
  }

  public static boolean isEstablished(JsonObject crd) {
    return crd.objects("status", "conditions").stream()
        .anyMatch(c -> c.text("type").equals("Established") && c.text("status").equals("True"));
  }

  private static void requireSame(String field, String before, String after, Causes causes) {
    if (!before.equals(after)) {
      causes.invalid(field, after, "field is immutable");
    }
  }

  private static void checkNames(JsonObject crd, Causes causes) {
    String group = crd.text("spec", "group");
    JsonObject names = crd.object("spec", "names");
    if (!crd.meta("name").equals(names.text("plural") + "." + group)) {
      causes.invalid(
          "metadata.name", crd.meta("name"), "must be spec.names.plural+\".\"+spec.group");
    }
    if (group.isEmpty()) {
      causes.required("spec.group", "");
    } else if (!group.contains(".") || !NameRule.SUBDOMAIN.allows(group)) {
      causes.invalid("spec.group", group, "should be a domain with at least one dot");
    }
    if (group.matches("(.*\\.)?(k8s|kubernetes)\\.io")
        && crd.text("metadata", "annotations", APPROVAL).isEmpty()) {
      causes.required(
          "metadata.annotations[" + APPROVAL + "]", "protected groups must have this annotation");
    }
    for (String field : List.of("plural", "singular", "kind", "listKind")) {
      String name = names.text(field);
      if (name.isEmpty()) {
        causes.required("spec.names." + field, "");
      } else {
        boolean anyCase = field.equals("kind") || field.equals("listKind");
        NameRule.DNS_1035_LABEL.check(
            "spec.names." + field, anyCase ? Ascii.toLowerCase(name) : name, causes);
      }
    }
    for (String field : List.of("shortNames", "categories")) {
      List<?> list = names.list(field);
      for (int i = 0; i < list.size(); i++) {
        NameRule.DNS_1035_LABEL.check(
            "spec.names." + field + "[" + i + "]", list.get(i).toString(), causes);
      }
    }
  }

  private static void checkVersions(List<JsonObject> versions, Causes causes) {
    List<String> names = versions.stream().map(version -> version.text("name")).toList();
    if (versions.stream().filter(version -> version.isTrue("storage")).count() != 1) {
      causes.invalid(
          "spec.versions", names, "must have exactly one version marked as storage version");
    }
    if (names.stream().distinct().count() < names.size()) {
      causes.invalid("spec.versions", names, "must contain unique version names");
    }
    // A server names a schema that every version has by the place where v1beta1 kept it.
    boolean shared =
        versions.stream().map(version -> version.object("schema")).distinct().count() == 1;
    for (int i = 0; i < versions.size(); i++) {
      String path = "spec.versions[" + i + "]";
      NameRule.DNS_1035_LABEL.check(path + ".name", names.get(i), causes);
      if (versions.get(i).at("schema", "openAPIV3Schema") instanceof JsonObject schema) {
        SchemaRules.check(
            (shared ? "spec.validation" : path + ".schema") + ".openAPIV3Schema", schema, causes);
      } else {
        causes.required(path + ".schema.openAPIV3Schema", "");
      }
    }
  }

  private static void checkStoredVersions(JsonObject crd, Causes causes) {
    List<?> stored = crd.list("status", "storedVersions");
    List<JsonObject> versions = crd.objects("spec", "versions");
    if (stored.isEmpty()
        || versions.stream()
            .anyMatch(v -> v.isTrue("storage") && !stored.contains(v.text("name")))) {
      causes.invalid("status.storedVersions", stored, "must have the storage version");
    }
    for (int i = 0; i < stored.size(); i++) {
      Object name = stored.get(i);
      if (versions.stream().noneMatch(version -> version.text("name").equals(name))) {
        causes.invalid(
            "status.storedVersions[" + i + "]",
            name,
            "missing from spec.versions; objects may still be stored in it. Migrate them, and"
                + " remove it from status.storedVersions first");
      }
    }
  }
}
