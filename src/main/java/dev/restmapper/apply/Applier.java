package dev.restmapper.apply;

import static java.util.stream.Collectors.toSet;

import dev.restmapper.apply.ApplyResult.Action;
import dev.restmapper.apply.ApplyResult.Item;
import dev.restmapper.apply.Items.Entry;
import dev.restmapper.apply.Survey.Outcome;
import dev.restmapper.apply.Survey.Refused;
import dev.restmapper.apply.Survey.Target;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Applies the items, stage by stage. For each stage it surveys them, makes the record cover them,
 * and only then writes them, so a crash leaves no member that the record does not lead to.
 */
final class Applier {
  private final Call call;
  private final Parent parent;
  private final Items items;
  private final Report report;
  private final Survey survey;
  private final ItemWriter writer;
  private final Wanted wanted;
  private final Map<ObjectRef, Entry> firstOfName = new HashMap<>();

  Applier(Call call, Items items, Members members, Wanted wanted, Report report) {
    this.call = call;
    this.parent = call.parent();
    this.items = items;
    this.wanted = wanted;
    this.report = report;
    survey = new Survey(call, items.manifest(), members);
    writer = new ItemWriter(call, items);
  }

  void run() {
    parent.checkTakesMembers();
    for (List<Entry> stage : items.stages()) {
      List<Target> targets = record(survey(stage));
      // Even a write that seems to fail may be stored.
      targets.forEach(target -> wanted.add(target.ref(), target.existing()));
      call.inParallel(
          targets,
          writer::write,
          (target, item) -> {
            wanted.add(target.ref(), item.stored());
            report.put(target.entry().index(), item);
          });
    }
    if (!call.api().isDryRun()) {
      restoreRecord();
    }
  }

  private List<Target> survey(List<Entry> stage) {
    List<Target> targets = new ArrayList<>();
    Iterator<Entry> entries = stage.iterator();
    for (Outcome outcome :
        call.inParallel(stage, entry -> survey.of(entry, writer.crdIsPending(entry)))) {
      Entry entry = entries.next();
      if (outcome instanceof Refused refused) {
        report.put(entry.index(), refused.item());
      } else if (outcome instanceof Target target) {
        Entry first = firstOfName.putIfAbsent(target.ref(), entry);
        if (first == null) {
          targets.add(target);
        } else {
          fail(target, "It is the same object as item " + (first.index() + 1));
        }
      }
    }
    return targets;
  }

  /**
   * Returns the targets that the record covers, which are all unless the parent cannot be written.
   */
  private List<Target> record(List<Target> targets) {
    try {
      if (makeRoomForParent(targets)) {
        parent.add(targets.stream().map(target -> target.ref().place()).collect(toSet()));
      }
      return targets;
    } catch (KubernetesClientException e) {
      List<Target> covered = new ArrayList<>();
      for (Target target : targets) {
        if (parent.record().covers(target.ref().place())) {
          covered.add(target);
        } else {
          fail(target, "It cannot be recorded in the parent. " + e.getMessage());
        }
      }
      return covered;
    }
  }

  /**
   * Creates the parent's own Namespace if that is an item, though not yet as a member. Returns
   * false in a plan, where the server then cannot check the parent.
   */
  private boolean makeRoomForParent(List<Target> targets) {
    ObjectRef home = ObjectRef.ofNamespace(parent.ref().namespace());
    Optional<Target> missing =
        targets.stream()
            .filter(target -> target.ref().equals(home) && target.existing() == null)
            .findAny();
    if (call.api().isDryRun()) {
      return missing.isEmpty() && writer.actionOn(home) != Action.CREATED;
    }
    missing.ifPresent(writer::writeOutsideTheSet);
    return true;
  }

  private void fail(Target target, String reason) {
    report.put(
        target.entry().index(), Item.failed(target.ref(), target.entry().gvk().version(), reason));
  }

  /**
   * An overlapping apply may have dropped a kind after we recorded it, and before we wrote to it.
   */
  private void restoreRecord() {
    try {
      parent.readAgain();
      parent.add(wanted.places());
    } catch (KubernetesClientException e) {
      report.add(parent.failure(e));
    }
  }
}
