package dev.restmapper.apply;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.manifest.Faults;
import dev.restmapper.internal.manifest.FileContent;
import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** The items that a caller has given, as JSON. Making this checks all that needs no server. */
final class Items {
  /** The kinds that a server looks up when it admits a binding or a Pod. */
  private static final GroupKind SERVICE_ACCOUNT = new GroupKind("", "ServiceAccount");

  private static final String RBAC = "rbac.authorization.k8s.io";
  private static final GroupKind ROLE = new GroupKind(RBAC, "Role");
  private static final GroupKind CLUSTER_ROLE = new GroupKind(RBAC, "ClusterRole");
  private static final GroupKind PRIORITY_CLASS =
      new GroupKind("scheduling.k8s.io", "PriorityClass");
  private static final GroupKind RUNTIME_CLASS = new GroupKind("node.k8s.io", "RuntimeClass");
  private static final GroupKind POD = new GroupKind("", "Pod");

  /** An object that was saved from a server has these. */
  private static final ImmutableList<String> SET_BY_SERVER =
      ImmutableList.of(
          "managedFields",
          "uid",
          "resourceVersion",
          "generation",
          "creationTimestamp",
          "deletionTimestamp",
          "deletionGracePeriodSeconds",
          "selfLink");

  /** One item, with its index in the caller's list. */
  record Entry(int index, HasMetadata source, GroupVersionKind gvk, JsonObject json) {
    /** As the item names itself, before its kind's scope is known. */
    ObjectRef ref() {
      return new ObjectRef(gvk.groupKind(), json.meta("namespace"), json.meta("name"));
    }
  }

  private final Manifest manifest;
  private final List<Entry> entries = new ArrayList<>();

  Items(List<HasMetadata> given, KubernetesSerialization serialization) {
    checkArgument(
        !given.isEmpty(),
        "There is no item, so every member would be pruned. Use delete() for that.");
    manifest = new Manifest(given, null, serialization);
    manifest.checkNames(item -> true);
    Faults faults = new Faults();
    for (int i = 0; i < given.size(); i++) {
      try {
        entries.add(read(i, given.get(i), serialization));
      } catch (IllegalArgumentException malformed) {
        faults.add(manifest.describe(i) + ": " + malformed.getMessage());
      }
    }
    faults.throwIfAny();
  }

  private static Entry read(int index, HasMetadata item, KubernetesSerialization serialization) {
    GroupVersionKind gvk = KindNames.check(GroupVersionKind.of(item));
    String written = serialization.asJson(item);
    JsonObject json =
        Json.parseObject(FileContent.of(item).map(file -> file.restoreIn(written)).orElse(written));
    checkArgument(
        Selection.isName(json.meta("name")), "A name may not be . or .., or have / or %s", "%");
    JsonObject metadata =
        json.object("metadata")
            .mapValues((name, value) -> SET_BY_SERVER.contains(name) ? null : value);
    return new Entry(index, item, gvk, json.with("metadata", metadata));
  }

  Manifest manifest() {
    return manifest;
  }

  /**
   * The items in the groups that are applied one after another: CRDs and Namespaces, then what a
   * server looks up when it admits other objects, and then the rest.
   */
  Collection<List<Entry>> stages() {
    return entries.stream()
        .collect(groupingBy(entry -> stageOf(entry.gvk().groupKind()), TreeMap::new, toList()))
        .values();
  }

  private static int stageOf(GroupKind kind) {
    if (Place.holdsOthers(kind)) {
      return 0;
    }
    return List.of(SERVICE_ACCOUNT, ROLE, CLUSTER_ROLE, PRIORITY_CLASS, RUNTIME_CLASS)
            .contains(kind)
        ? 1
        : 2;
  }

  /** The CRD among the items that defines this one's kind, if there is one. */
  Optional<ObjectRef> crdOf(Entry entry) {
    return manifest.definitionOf(entry.source()).map(ObjectRef::ofCrd);
  }

  /** The objects of earlier stages without which a server may refuse this item. */
  List<ObjectRef> prerequisitesOf(Entry entry, String namespace) {
    List<ObjectRef> needed = new ArrayList<>();
    crdOf(entry).ifPresent(needed::add);
    needed.add(ObjectRef.ofNamespace(namespace));
    JsonObject json = entry.json();
    if (entry.gvk().group().equals(RBAC)) {
      String role = json.text("roleRef", "name");
      needed.add(
          json.text("roleRef", "kind").equals(ROLE.kind())
              ? new ObjectRef(ROLE, namespace, role)
              : new ObjectRef(CLUSTER_ROLE, "", role));
    } else if (entry.gvk().groupKind().equals(POD)) {
      needed.add(
          new ObjectRef(SERVICE_ACCOUNT, namespace, json.text("spec", "serviceAccountName")));
      needed.add(new ObjectRef(PRIORITY_CLASS, "", json.text("spec", "priorityClassName")));
      needed.add(new ObjectRef(RUNTIME_CLASS, "", json.text("spec", "runtimeClassName")));
    }
    return needed;
  }
}
