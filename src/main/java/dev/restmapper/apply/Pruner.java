package dev.restmapper.apply;

import static java.util.function.Predicate.not;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.restmapper.apply.ApplyResult.Action;
import dev.restmapper.apply.ApplyResult.Item;
import dev.restmapper.apply.Members.Listing;
import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.mapping.GroupKind;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Deletes the members that are not wanted, and then takes what has become empty out of the record.
 *
 * <p>An overlapping apply may write to a place just as we drop it. That apply reads the parent
 * after its writes, and we list the place after our drop. Whichever looks last sees what the other
 * has done, and puts the place back.
 *
 * <p>Namespaces and CRDs have a round of their own, after all else. So members go with their own
 * deletes, and nothing is listed in a namespace, or of a kind, that we are just removing.
 */
final class Pruner {
  private static final int MAX_DELETE_ATTEMPTS = 5;

  private final Call call;
  private final Parent parent;
  private final Members members;
  private final Wanted wanted;
  private final Report report;

  /** The places that have, or may have, a member. */
  private final Set<Place> occupied;

  /** The members that are not wanted, as any list has shown them. */
  private final Map<Stored.Identity, Stored> seen = new LinkedHashMap<>();

  /** The members that we have pruned, kept or failed to prune. */
  private final Set<Stored.Identity> handled = new HashSet<>();

  /** An outage of a kind fails each of its places with the same words. */
  private final SetMultimap<GroupKind, String> reportedFailures = HashMultimap.create();

  Pruner(Call call, Members members, Wanted wanted, Report report) {
    this.call = call;
    this.parent = call.parent();
    this.members = members;
    this.wanted = wanted;
    this.report = report;
    occupied = new HashSet<>(wanted.places());
  }

  void prune() {
    prune(true);
  }

  /** A member that is kept, or is held by a finalizer, does not keep the parent. */
  void deleteSet() {
    boolean parentStays = !call.options().parent().isOurs();
    prune(parentStays);
    if (!parentStays && !report.hasFailures()) {
      changeRecord(parent::delete);
    }
    for (Stored late : Maps.filterKeys(seen, identity -> !handled.contains(identity)).values()) {
      report.add(
          late.toItem(Action.FAILED, List.of(), "It was applied while the set was being deleted"));
    }
  }

  private void prune(boolean parentStays) {
    List<Place> recorded = parent.record().plus(occupied).places();
    round(recorded, kind -> !Place.holdsOthers(kind), parentStays);
    round(recorded, Place::holdsOthers, parentStays);
  }

  private void round(List<Place> recorded, Predicate<GroupKind> inRound, boolean parentStays) {
    List<Place> places = recorded.stream().filter(place -> inRound.test(place.kind())).toList();
    List<Stored> unwanted = unwantedIn(members.in(places));
    List<Stored> unhandled =
        unwanted.stream().filter(member -> handled.add(member.identity())).toList();
    // The record is lost with the parent's own namespace, so that goes last.
    remove(unhandled.stream().filter(member -> !parent.isHeldBy(member.ref())).toList(), true);
    remove(
        unhandled.stream().filter(member -> parent.isHeldBy(member.ref())).toList(),
        parentStays || report.hasFailures());
    if (call.api().isDryRun()) {
      return;
    }
    List<Place> emptied =
        unwanted.stream()
            .map(member -> member.ref().place())
            .distinct()
            .filter(not(occupied::contains))
            .toList();
    unwantedIn(listAgain(emptied)).forEach(member -> occupied.add(member.ref().place()));

    SetRecord none = SetRecord.empty(parent.ref().namespace());
    SetRecord empty = none.plus(places).minus(none.plus(occupied));
    changeRecord(() -> parent.remove(empty));
  }

  private List<Listing> listAgain(List<Place> places) {
    return new Members(call, call.kinds().fresh()).in(places);
  }

  /** A place that could not be listed is reported, and counts as occupied. */
  private List<Stored> unwantedIn(List<Listing> listings) {
    for (Listing listing : listings) {
      if (listing.hasFailed()) {
        occupied.add(listing.place());
        if (reportedFailures.put(listing.place().kind(), listing.failure())) {
          report.add(Item.failed(listing.place().named(""), "", listing.failure()));
        }
      }
    }
    List<Stored> unwanted =
        listings.stream()
            .flatMap(listing -> listing.labelled().values().stream())
            .filter(object -> call.isMember(object) && !wanted.contains(object))
            .toList();
    unwanted.forEach(member -> seen.put(member.identity(), member));
    return unwanted;
  }

  /** Makes a write that uncovers places, and puts back those that turn out to have a member. */
  private void changeRecord(Supplier<List<Place>> write) {
    try {
      List<Listing> uncovered = listAgain(write.get());
      List<Place> restore = new ArrayList<>();
      uncovered.stream()
          .filter(Listing::hasFailed)
          .forEach(listing -> restore.add(listing.place()));
      unwantedIn(uncovered).stream()
          .filter(member -> !handled.contains(member.identity()))
          .forEach(member -> restore.add(member.ref().place()));
      occupied.addAll(restore);
      parent.add(restore);
    } catch (KubernetesClientException e) {
      report.add(parent.failure(e));
    }
  }

  private void remove(List<Stored> unwanted, boolean parentStays) {
    call.inParallel(
        unwanted,
        member ->
            whyKept(member, parentStays)
                .map(reason -> member.toItem(Action.KEPT, List.of(), reason))
                .or(() -> delete(member)),
        (member, outcome) -> outcome.ifPresent(this::noteOutcome));
  }

  private void noteOutcome(Item item) {
    if (item.action() != Action.PRUNED) {
      occupied.add(item.ref().place());
    }
    report.add(item);
  }

  private Optional<String> whyKept(Stored member, boolean parentStays) {
    ObjectRef ref = member.ref();
    if (!Place.holdsOthers(ref.kind()) || member.isTerminating()) {
      return Optional.empty();
    }
    if (!call.options().pruneNamespacesAndCrds()) {
      return Optional.of("Deleting it would delete everybody's objects with it");
    }
    if (parentStays && parent.isHeldBy(ref)) {
      return Optional.of("Deleting it would delete the parent");
    }
    Predicate<Place> isHeld =
        ref.kind().equals(Manifest.CRD)
            ? place -> place.kind().equals(Kinds.definedBy(member))
            : place -> place.namespace().equals(ref.name());
    return wanted.places().stream().anyMatch(isHeld)
        ? Optional.of("Deleting it would delete items of the set")
        : Optional.empty();
  }

  /**
   * Deletes an object only in a state in which it was seen to be a member. Returns empty if it has
   * left the set, or another object has taken its name.
   */
  private Optional<Item> delete(Stored listed) {
    Stored member = listed;
    try {
      for (int attempt = 1; member != null && !tryToDelete(member, attempt); attempt++) {
        member = call.api().get(listed.mapping(), listed.ref());
        if (member != null
            && !(member.identity().equals(listed.identity()) && call.isMember(member))) {
          return Optional.empty();
        }
      }
    } catch (KubernetesClientException e) {
      return Optional.of(listed.toItem(Action.FAILED, List.of(), String.valueOf(e.getMessage())));
    }
    if (listed.ref().kind().equals(Manifest.CRD) && !call.api().isDryRun()) {
      call.kinds().crdDeleted(listed);
    }
    return Optional.of(listed.toItem(Action.PRUNED, List.of(), ""));
  }

  /** Returns false if the object has changed since it was read. */
  private boolean tryToDelete(Stored member, int attempt) {
    try {
      if (!member.isTerminating()) {
        call.api().delete(member);
      }
      return true;
    } catch (KubernetesClientException e) {
      if (e.getCode() == 409 && attempt < MAX_DELETE_ATTEMPTS) {
        return false;
      }
      throw e;
    }
  }
}
