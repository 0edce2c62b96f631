package dev.restmapper.apply;

import static com.google.common.base.Strings.emptyToNull;
import static java.util.Objects.requireNonNull;

import dev.restmapper.apply.ApplyResult.Action;
import dev.restmapper.apply.ApplyResult.Item;
import dev.restmapper.apply.Items.Entry;
import dev.restmapper.apply.Survey.Target;
import dev.restmapper.internal.fabric8.BlockingRequests.Answer;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies one item, and judges what that did. It runs on several threads. */
final class ItemWriter {
  /** A server takes a moment to go by a CRD's new schema, and nothing shows when it does. */
  private static final Duration MAX_SCHEMA_LAG = Duration.ofSeconds(2);

  private static final Duration SCHEMA_RETRY = Duration.ofMillis(250);

  private static final GroupKind SECRET = new GroupKind("", "Secret");

  private record Done(Action action, long nanoTime) {}

  private final Call call;
  private final Items items;
  private final boolean dryRun;
  private final Map<ObjectRef, Done> done = new ConcurrentHashMap<>();

  ItemWriter(Call call, Items items) {
    this.call = call;
    this.items = items;
    dryRun = call.api().isDryRun();
  }

  /** Returns null for what has not been written. */
  @Nullable Action actionOn(ObjectRef ref) {
    Done write = done.get(ref);
    return write == null ? null : write.action();
  }

  /** Whether this is a plan that would first create or change the item's CRD. */
  boolean crdIsPending(Entry entry) {
    return dryRun && changeOfCrd(entry).isPresent();
  }

  private Optional<Done> changeOfCrd(Entry entry) {
    return items
        .crdOf(entry)
        .map(done::get)
        .filter(write -> write.action() == Action.CREATED || write.action() == Action.CHANGED);
  }

  /** Never throws for a fault of the item or the server. */
  Item write(Target target) {
    Item item;
    try {
      item = apply(target);
    } catch (KubernetesClientException e) {
      item = withNoObject(target, Action.FAILED, List.of(), String.valueOf(e.getMessage()));
    }
    done.put(target.ref(), new Done(item.action(), call.scheduler().nanoTime()));
    return item;
  }

  /** Applies the item without making it a member. */
  void writeOutsideTheSet(Target target) {
    JsonObject json =
        located(target).withAt(List.of("metadata", "labels", SetRecord.PART_OF), null);
    call.api().apply(requireNonNull(target.mapping()), target.ref(), json).successBody();
  }

  private Item apply(Target target) {
    Entry entry = target.entry();
    RestMapping mapping = target.mapping();
    Optional<ObjectRef> missing =
        items.prerequisitesOf(entry, target.ref().namespace()).stream()
            .filter(needed -> dryRun && actionOn(needed) == Action.CREATED)
            .findFirst();
    if (missing.isPresent()) {
      return unchecked(target, missing.get() + " does not exist yet");
    }
    if (mapping == null) {
      return unchecked(target, "its version is served only once its CRD has changed");
    }
    JsonObject member = asMember(target);
    Answer answer = call.api().apply(mapping, target.ref(), member);
    while (Requests.isRefusedBySchema(answer) && !dryRun && schemaMayLag(entry)) {
      Requests.pause(SCHEMA_RETRY.toNanos());
      answer = call.api().apply(mapping, target.ref(), member);
    }
    if (Requests.isRefusedBySchema(answer) && crdIsPending(entry)) {
      return unchecked(
          target,
          "its CRD would change first, and the present one refuses it: "
              + answer.failure().describe());
    }
    return answer.isSuccess()
        ? judge(target, ObjectApi.objectIn(answer, mapping), answer.warnings())
        : withNoObject(target, Action.FAILED, answer.warnings(), reasonFor(target, answer));
  }

  /** A server quotes a value of the wrong type, and a Secret's must not reach a log. */
  private static String reasonFor(Target target, Answer refusal) {
    String reason = refusal.failure().describe();
    return target.ref().kind().equals(SECRET)
        ? reason.replaceFirst(", got .*(?= \\(HTTP \\d+\\)$)", "")
        : reason;
  }

  private boolean schemaMayLag(Entry entry) {
    return changeOfCrd(entry)
        .filter(write -> write.action() == Action.CHANGED)
        .filter(write -> call.scheduler().nanoTime() - write.nanoTime() < MAX_SCHEMA_LAG.toNanos())
        .isPresent();
  }

  private Item judge(Target target, Stored stored, List<String> warnings) {
    if (stored.isTerminating()) {
      return stored.toItem(
          Action.FAILED, warnings, "It is being deleted. Apply it again once it has gone");
    }
    Stored before = target.existing();
    Action action;
    if (before == null || !before.identity().equals(stored.identity())) {
      action = Action.CREATED;
    } else {
      action = before.content().equals(stored.content()) ? Action.UNCHANGED : Action.CHANGED;
    }
    if (!dryRun && target.ref().kind().equals(Manifest.CRD)) {
      List<RestMapping> declared = items.manifest().servedBy(target.entry().index());
      call.kinds().crdApplied(stored, declared, action != Action.UNCHANGED);
    }
    return stored.toItem(action, warnings, "");
  }

  private static Item unchecked(Target target, String because) {
    Action likely = target.existing() == null ? Action.CREATED : Action.CHANGED;
    return withNoObject(target, likely, List.of(), "Not checked, because " + because);
  }

  private static Item withNoObject(
      Target target, Action action, List<String> warnings, String reason) {
    return new Item(target.ref(), target.entry().gvk().version(), action, null, warnings, reason);
  }

  private static JsonObject located(Target target) {
    return target.entry().json().withMeta("namespace", emptyToNull(target.ref().namespace()));
  }

  private JsonObject asMember(Target target) {
    Parent parent = call.parent();
    ObjectRef ref = target.ref();
    JsonObject json =
        located(target).withAt(List.of("metadata", "labels", SetRecord.PART_OF), parent.id());
    boolean wouldBeKept =
        Place.holdsOthers(ref.kind())
            && (!call.options().pruneNamespacesAndCrds() || parent.isHeldBy(ref));
    return parent
        .ownerReferenceFor(ref)
        .map(owner -> withOwners(json, owner, call.options().ownedByParent() && !wouldBeKept))
        .orElse(json);
  }

  /**
   * A saved object may name an earlier parent, and Kubernetes would delete it for that. The item's
   * own reference to this parent stays as it is, since it may name it as controller.
   */
  private static JsonObject withOwners(JsonObject json, JsonObject parent, boolean owned) {
    List<JsonObject> given = json.objects("metadata", "ownerReferences");
    Predicate<JsonObject> isParent = owner -> owner.text("uid").equals(parent.text("uid"));
    List<JsonObject> owners = new ArrayList<>(given);
    owners.removeIf(isParent.negate().and(owner -> hasSameName(owner, parent)));
    if (owned && owners.stream().noneMatch(isParent)) {
      owners.add(parent);
    }
    return owners.equals(given) ? json : json.withMeta("ownerReferences", List.copyOf(owners));
  }

  private static boolean hasSameName(JsonObject owner, JsonObject other) {
    return Stream.of("apiVersion", "kind", "name")
        .allMatch(field -> owner.text(field).equals(other.text(field)));
  }
}
