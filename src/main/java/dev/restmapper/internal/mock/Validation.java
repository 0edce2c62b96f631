package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.schema.OpenApi;
import dev.restmapper.internal.mock.validation.Causes;
import dev.restmapper.internal.mock.validation.CrdRules;
import dev.restmapper.internal.mock.validation.CustomObjectRules;
import dev.restmapper.internal.mock.validation.MetadataRules;
import org.jspecify.annotations.Nullable;

/** Picks the rules that an object of one type must pass. The live object of a create is empty. */
final class Validation {
  private Validation() {}

  static void check(ResourceType type, Facet facet, JsonObject live, JsonObject object) {
    Causes causes = new Causes();
    JsonObject metadata = object.object("metadata");
    MetadataRules.check("metadata", metadata, KindTraits.nameRule(type), causes);
    if (KindTraits.needsFinalizerDomains(type)) {
      MetadataRules.checkFinalizersHaveDomains(metadata, causes);
    }
    MetadataRules.checkUpdate(live.object("metadata"), metadata, causes);
    if (type.name().equals(ResourceType.CRDS)) {
      CrdRules.check(live, object, causes);
    } else if (!type.builtIn() && facet.subresource().equals("status")) {
      checkStatus(type.openApi().field("status"), live, object, causes);
    } else if (!type.builtIn()) {
      CustomObjectRules.check("", object, live.isEmpty() ? null : live, type.openApi(), causes);
    }
    causes.throwIfAny(type.groupKind(), object.meta("name"));
  }

  /** A null for a status that was absent counts as no change. */
  private static void checkStatus(
      @Nullable OpenApi schema, JsonObject live, JsonObject object, Causes causes) {
    Object status = object.get("status");
    if (schema != null && status != null) {
      CustomObjectRules.checkPart(
          "status", status, live.getOrDefault("status", Json.NULL), schema, causes);
    }
  }
}
