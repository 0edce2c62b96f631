package dev.restmapper.internal.mock;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.validation.CrdRules;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Does what a server's controllers do for a CRD. It is Established at once, unless another CRD of
 * its group has one of its names. It then keeps the names that it had, and waits for the others.
 */
final class CrdStatus {
  private static final ImmutableList<String> OF_RESOURCES =
      ImmutableList.of("plural", "singular", "shortNames");
  private static final ImmutableList<String> OF_KINDS = ImmutableList.of("kind", "listKind");

  private final Store store;
  private boolean crdsChanged;

  CrdStatus(Store store) {
    this.store = store;
    store.observe(change -> crdsChanged |= change.key().table().equals(ResourceType.CRDS));
  }

  static JsonObject withDefaultNames(JsonObject crd) {
    JsonObject names = crd.object("spec", "names");
    String kind = names.text("kind");
    return crd.withAt(
        List.of("spec", "names"),
        names
            .with("singular", orElse(names.text("singular"), Ascii.toLowerCase(kind)))
            .with("listKind", orElse(names.text("listKind"), kind.isEmpty() ? "" : kind + "List")));
  }

  private static String orElse(String name, String fallback) {
    return name.isEmpty() ? fallback : name;
  }

  /** Notes that objects may from now on be stored in its storage version. */
  static JsonObject withStorageVersion(JsonObject crd) {
    Set<Object> stored = new LinkedHashSet<>(crd.list("status", "storedVersions"));
    crd.objects("spec", "versions").stream()
        .filter(version -> version.isTrue("storage"))
        .limit(1)
        .forEach(version -> stored.add(version.text("name")));
    return crd.withAt(List.of("status", "storedVersions"), stored);
  }

  JsonObject withAcceptedNames(JsonObject crd) {
    JsonObject wanted = crd.object("spec", "names");
    JsonObject accepted = crd.object("status", "acceptedNames").withFieldOf(wanted, "categories");
    JsonObject naming = condition("NamesAccepted", true, "NoConflicts");
    // As on a server, the condition tells of the last conflict.
    for (String field : Iterables.concat(OF_RESOURCES, OF_KINDS)) {
      Set<Object> taken = takenByOthers(crd, field);
      taken.retainAll(valuesOf(wanted, field));
      if (taken.isEmpty()) {
        accepted = accepted.withFieldOf(wanted, field);
      } else {
        String reason = Ascii.toUpperCase(field.charAt(0)) + field.substring(1) + "Conflict";
        naming =
            condition("NamesAccepted", false, reason)
                .with("message", "\"" + taken.iterator().next() + "\" is already in use");
      }
    }
    JsonObject established =
        naming.text("status").equals("True") || CrdRules.isEstablished(crd)
            ? condition("Established", true, "InitialNamesAccepted")
            : condition("Established", false, "NotAccepted");
    return crd.withAt(List.of("status", "acceptedNames"), accepted)
        .withAt(List.of("status", "conditions"), List.of(naming, established));
  }

  /** Kinds are one set of names, and the names of resources are another. */
  private Set<Object> takenByOthers(JsonObject crd, String field) {
    List<String> rivals = OF_KINDS.contains(field) ? OF_KINDS : OF_RESOURCES;
    Set<Object> taken = new HashSet<>();
    store
        .in(ResourceType.CRDS, "")
        .map(StoredObject::json)
        .filter(other -> other.text("spec", "group").equals(crd.text("spec", "group")))
        .filter(other -> !other.meta("name").equals(crd.meta("name")))
        .map(other -> other.object("status", "acceptedNames"))
        .forEach(names -> rivals.forEach(rival -> taken.addAll(valuesOf(names, rival))));
    return taken;
  }

  private static List<?> valuesOf(JsonObject names, String field) {
    return names.get(field) instanceof String name ? List.of(name) : names.list(field);
  }

  private static JsonObject condition(String type, boolean met, String reason) {
    return JsonObject.EMPTY
        .with("type", type)
        .with("status", met ? "True" : "False")
        .with("reason", reason);
  }

  /** Gives the names that have become free to the CRDs that wait for them. */
  void run() {
    while (crdsChanged) {
      crdsChanged = false;
      for (StoredObject crd : store.in(ResourceType.CRDS, "").filter(CrdStatus::waits).toList()) {
        JsonObject now = withAcceptedNames(crd.json());
        if (!now.equals(crd.json())) {
          store.put(new StoredObject(crd.type(), now));
        }
      }
    }
  }

  private static boolean waits(StoredObject crd) {
    return crd.json().objects("status", "conditions").stream()
        .anyMatch(condition -> condition.text("status").equals("False"));
  }
}
