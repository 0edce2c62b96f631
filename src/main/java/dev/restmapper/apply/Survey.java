package dev.restmapper.apply;

import dev.restmapper.apply.ApplyResult.Item;
import dev.restmapper.apply.Items.Entry;
import dev.restmapper.apply.Members.Listing;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.internal.manifest.CrdDeletion;
import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, with reads alone, where an item goes and what is there now. Its method runs on several
 * threads.
 */
final class Survey {
  /** What became of the survey of an item. */
  sealed interface Outcome {}

  /** It must not be written. */
  record Refused(Item item) implements Outcome {}

  /**
   * It may be written.
   *
   * @param mapping null in a plan, if its version is served only once its CRD is applied
   * @param existing null if there is no such object
   */
  record Target(
      Entry entry, ObjectRef ref, @Nullable RestMapping mapping, @Nullable Stored existing)
      implements Outcome {}

  private final Call call;
  private final Manifest manifest;
  private final Members members;

  Survey(Call call, Manifest manifest, Members members) {
    this.call = call;
    this.manifest = manifest;
    this.members = members;
  }

  /**
   * Never throws for a fault of the item or the server.
   *
   * @param crdIsPending whether this is a plan that would first create or change the item's CRD
   */
  Outcome of(Entry entry, boolean crdIsPending) {
    try {
      return call.kinds()
          .read(
              entry.gvk(),
              presence ->
                  crdIsPending && presence instanceof Presence.Absent
                      ? ofComingVersion(entry)
                      : ofServed(entry, presence.orElseThrow()));
    } catch (NoMatchException miss) {
      return refused(entry, entry.ref(), manifest.explain(miss, entry.source()));
    } catch (KubernetesClientException e) {
      return refused(entry, entry.ref(), e);
    }
  }

  private static Refused refused(Entry entry, ObjectRef ref, KubernetesClientException error) {
    return new Refused(Item.failed(ref, entry.gvk().version(), String.valueOf(error.getMessage())));
  }

  private Outcome ofServed(Entry entry, RestMapping mapping) {
    ObjectRef ref = locate(entry, mapping);
    try {
      return new Target(entry, ref, mapping, find(entry, ref, mapping));
    } catch (ObjectApi.NotServed e) {
      throw e;
    } catch (KubernetesClientException e) {
      return refused(entry, ref, e);
    }
  }

  /** The object may exist in a version that is served already. */
  private Outcome ofComingVersion(Entry entry) {
    ObjectRef ref = locate(entry, manifest.definitionOf(entry.source()).orElseThrow());
    return call.kinds()
        .read(
            Kinds.anyVersionOf(ref.kind()),
            presence -> {
              RestMapping other = presence.mappingOrProvenAbsent().orElse(null);
              return new Target(entry, ref, null, other == null ? null : find(entry, ref, other));
            });
  }

  private ObjectRef locate(Entry entry, RestMapping mapping) {
    ObjectRef given = entry.ref();
    if (!mapping.isNamespaced()) {
      return new ObjectRef(given.kind(), "", given.name());
    }
    String namespace =
        given.namespace().isEmpty() ? call.parent().ref().namespace() : given.namespace();
    check(
        !namespace.isEmpty(),
        "It needs a namespace, because its kind is namespaced and the parent has none");
    check(Selection.isNamespace(namespace), "Its namespace must be a lower-case DNS label");
    return new ObjectRef(given.kind(), namespace, given.name());
  }

  private @Nullable Stored find(Entry entry, ObjectRef ref, RestMapping mapping) {
    Parent parent = call.parent();
    Optional<String> taken = manifest.whyTaken(entry.source(), mapping);
    check(taken.isEmpty(), taken.orElse(""));
    check(!ref.equals(parent.ref()), "It is the set's own parent");
    Listing listing = members.in(ref.place(), mapping);
    // A place that cannot be listed would stay in the record, and fail every later apply.
    check(!listing.hasFailed() || parent.record().covers(ref.place()), listing.failure());
    Stored existing = listing.labelled().get(ref);
    if (existing == null || !existing.mapping().gvk().equals(mapping.gvk())) {
      existing = call.api().get(mapping, ref);
    }
    if (existing != null && existing.isTerminating() && ref.kind().equals(Manifest.CRD)) {
      existing = awaitDeletion(existing);
    }
    if (existing != null && !existing.label(SetRecord.PART_OF).equals(parent.id())) {
      checkIsFree(existing);
    }
    return existing;
  }

  /** A server accepts a write to a CRD that is being deleted, and deletes it all the same. */
  private @Nullable Stored awaitDeletion(Stored crd) {
    Supplier<@Nullable Stored> read = () -> call.api().get(crd.mapping(), crd.ref());
    CrdDeletion.await(
        () -> {
          Stored now = read.get();
          return now == null ? null : now.toResource();
        });
    call.kinds().crdDeleted(crd);
    return read.get();
  }

  /**
   * An apply would replace another set's label without a conflict, if the managers are the same.
   */
  private static void checkIsFree(Stored other) {
    String set = other.label(SetRecord.PART_OF);
    check(
        set.isEmpty(),
        "It belongs to another set, %s. To take it over, remove its label %s"
            .formatted(Text.oneLine(set), SetRecord.PART_OF));
    String tool = SetRecord.toolOf(other);
    check(
        tool.isEmpty() || tool.equals(SetRecord.TOOL),
        "It is the parent of a set of another tool, " + Text.oneLine(tool));
  }

  private static void check(boolean condition, String otherwise) {
    if (!condition) {
      throw new KubernetesClientException(otherwise);
    }
  }
}
