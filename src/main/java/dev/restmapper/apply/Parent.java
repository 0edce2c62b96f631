package dev.restmapper.apply;

import dev.restmapper.apply.ApplyResult.Item;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.text.Text;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The object that holds a set's record, as one call has last seen it. Each write has that state's
 * resourceVersion, so no change by an overlapping call is lost. An apply would drop the finalizers
 * and annotations that the same manager has put on a primary, so a change is a merge patch.
 *
 * <p>Only the caller's thread changes it, and never while items are under way.
 */
final class Parent {
  /** Each conflict means that another writer has got ahead, so there is no need to pause. */
  private static final int MAX_ATTEMPTS = 20;

  private final ObjectApi api;
  private final ParentSpec spec;
  private final RestMapping mapping;
  private final ObjectRef ref;
  private final String id;
  private @Nullable Stored stored;
  private SetRecord record;

  private Parent(ObjectApi api, ParentSpec spec, RestMapping mapping) {
    this.api = api;
    this.spec = spec;
    this.mapping = mapping;
    ref =
        new ObjectRef(
            spec.gvk().groupKind(), mapping.isNamespaced() ? spec.namespace() : "", spec.name());
    id = SetRecord.idOf(ref);
    record = SetRecord.empty(ref.namespace());
    if (mapping.isNamespaced() && spec.namespace().isEmpty()) {
      throw refusal("its kind is namespaced, and it has no namespace");
    }
  }

  static Parent read(ObjectApi api, Kinds kinds, ParentSpec spec) {
    return kinds.readPreferring(
        spec.gvk(),
        presence -> {
          Parent parent = new Parent(api, spec, presence.orElseThrow());
          parent.readAgain();
          return parent;
        });
  }

  void readAgain() {
    Stored found = api.get(mapping, ref);
    if (found == null && !spec.isOurs()) {
      throw new KubernetesClientException("The parent " + ref + " does not exist", 404, null);
    }
    take(found);
  }

  private void take(@Nullable Stored found) {
    record = found == null ? SetRecord.empty(ref.namespace()) : checkedRecordOf(found);
    stored = found;
  }

  private SetRecord checkedRecordOf(Stored found) {
    String tool = SetRecord.toolOf(found);
    if (!spec.uid().isEmpty() && !spec.uid().equals(found.json().meta("uid"))) {
      throw refusal("it has been deleted, and another object has its name");
    }
    if (tool.isEmpty() && spec.isOurs()) {
      throw refusal("it exists, and no apply set has made it");
    }
    if (!tool.isEmpty() && !tool.equals(SetRecord.TOOL)) {
      throw refusal(
          "it belongs to another tool, " + Text.oneLine(found.annotation(SetRecord.TOOLING)));
    }
    if (!List.of("", id).contains(found.label(SetRecord.ID))) {
      throw refusal("its label " + SetRecord.ID + " is that of another set, and may be a copy");
    }
    try {
      return SetRecord.of(found);
    } catch (IllegalArgumentException malformed) {
      throw refusal(String.valueOf(malformed.getMessage()));
    }
  }

  private KubernetesClientException refusal(String why) {
    return new KubernetesClientException("Cannot use " + ref + " as a parent: " + why);
  }

  ObjectRef ref() {
    return ref;
  }

  String id() {
    return id;
  }

  SetRecord record() {
    return record;
  }

  boolean exists() {
    return stored != null;
  }

  /** A primary may still need members for its cleanup, but nobody would delete those of ours. */
  void checkTakesMembers() {
    if (spec.isOurs() && stored != null && stored.isTerminating()) {
      throw refusal("it is being deleted, and the record would go with it");
    }
  }

  /** Whether deleting this Namespace or CRD would delete the parent. */
  boolean isHeldBy(ObjectRef other) {
    return other.equals(ObjectRef.ofNamespace(ref.namespace()))
        || other.equals(ObjectRef.ofCrd(mapping));
  }

  /** Empty if the parent does not exist, or if Kubernetes would not let it own this object. */
  Optional<JsonObject> ownerReferenceFor(ObjectRef member) {
    return Optional.ofNullable(stored)
        .filter(parent -> ref.namespace().isEmpty() || ref.namespace().equals(member.namespace()))
        .map(parent -> typeMeta().with("name", ref.name()).with("uid", parent.json().meta("uid")));
  }

  private JsonObject typeMeta() {
    return JsonObject.ofKind(mapping.gvk().apiVersion(), mapping.gvk().kind());
  }

  Item failure(KubernetesClientException error) {
    return Item.failed(ref, mapping.gvk().version(), String.valueOf(error.getMessage()));
  }

  /** Makes the record cover these places. It writes nothing if it does already. */
  void add(Collection<Place> places) {
    change(old -> old.plus(places));
  }

  /** Takes kinds and namespaces out, and returns the places that are no longer covered. */
  List<Place> remove(SetRecord part) {
    return change(old -> old.minus(part));
  }

  /** Deletes the parent, and returns the places that it covered. */
  List<Place> delete() {
    return uncoveredBy(
        () -> {
          if (stored != null) {
            api.delete(stored);
            take(null);
          }
        });
  }

  private List<Place> change(UnaryOperator<SetRecord> change) {
    return uncoveredBy(
        () -> {
          SetRecord next = change.apply(record);
          if (!next.equals(record)) {
            write(next.toMetadata(id));
          }
        });
  }

  private void write(JsonObject metadata) {
    Stored reply =
        stored == null
            ? api.create(
                mapping, ref, typeMeta().with("metadata", metadata.with("name", ref.name())))
            : api.mergePatch(
                stored,
                JsonObject.EMPTY.with(
                    "metadata",
                    metadata.with("resourceVersion", stored.json().meta("resourceVersion"))));
    if (!api.isDryRun()) {
      take(reply);
    }
  }

  /**
   * Makes a write, and again on the latest state if the parent has changed or gone meanwhile. That
   * change may be our own, with its reply lost, so what any attempt saw covered counts.
   */
  private List<Place> uncoveredBy(Runnable write) {
    Set<Place> covered = new LinkedHashSet<>();
    for (int attempt = 1; ; attempt++) {
      Stored before = stored;
      covered.addAll(record.places());
      try {
        write.run();
        return covered.stream().filter(place -> !record.covers(place)).toList();
      } catch (KubernetesClientException e) {
        if (attempt == MAX_ATTEMPTS
            || (e.getCode() != 409 && (e.getCode() != 404 || before == null))) {
          throw e;
        }
        readAgain();
      }
    }
  }
}
