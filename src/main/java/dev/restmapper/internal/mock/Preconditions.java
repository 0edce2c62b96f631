package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.validation.Causes;

/** A client that names a uid or a resourceVersion changes only the object that has it. */
final class Preconditions {
  private Preconditions() {}

  /** The live object is empty if there is none. An apply may then name any resourceVersion. */
  static void check(ResourceType type, String name, JsonObject expected, JsonObject live) {
    String uid = expected.text("uid");
    if (!uid.isEmpty() && !uid.equals(live.meta("uid"))) {
      throw type.conflict(
          name,
          "Precondition failed: UID in precondition: %s, UID in object meta: %s"
              .formatted(uid, live.meta("uid")));
    }
    String version = expected.text("resourceVersion");
    if (!version.matches("0?")
        && !live.isEmpty()
        && !version.equals(live.meta("resourceVersion"))) {
      throw type.conflict(
          name,
          "the object has been modified; please apply your changes to the latest version and try again");
    }
  }

  static boolean hasVersion(JsonObject sent) {
    return !sent.meta("resourceVersion").matches("0?");
  }

  static void requireVersion(ResourceType type, JsonObject sent) {
    if (KindTraits.isUpdatedOnlyWithAVersion(type) && !hasVersion(sent)) {
      throw Causes.refusal(
          type.groupKind(),
          sent.meta("name"),
          causes ->
              causes.invalid("metadata.resourceVersion", 0, "must be specified for an update"));
    }
  }
}
