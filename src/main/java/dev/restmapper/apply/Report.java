package dev.restmapper.apply;

import static java.util.stream.Collectors.joining;

import dev.restmapper.apply.ApplyResult.Action;
import dev.restmapper.apply.ApplyResult.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Collects the items of a result, and tells the listener of each. Only the caller's thread uses it.
 */
final class Report {
  private static final Logger log = LoggerFactory.getLogger(Report.class);
  private static final int MAX_NAMED = 3;

  private final Consumer<Item> listener;
  private final SortedMap<Integer, Item> given = new TreeMap<>();
  private final List<Item> others = new ArrayList<>();

  Report(Consumer<Item> listener) {
    this.listener = listener;
  }

  /** Adds the outcome of the given item with this index. */
  void put(int index, Item item) {
    given.put(index, item);
    tell(item);
  }

  /** Adds the outcome of anything else. */
  void add(Item item) {
    others.add(item);
    tell(item);
  }

  private void tell(Item item) {
    try {
      listener.accept(item);
    } catch (RuntimeException e) {
      log.warn("The progress listener of an apply set has failed", e);
    }
  }

  private Stream<Item> all() {
    return Stream.concat(given.values().stream(), others.stream());
  }

  boolean hasFailures() {
    return all().anyMatch(item -> item.action() == Action.FAILED);
  }

  ApplyResult resultOrThrow(String verb, Parent parent) {
    ApplyResult result = new ApplyResult(all().toList());
    List<Item> failed = all().filter(item -> item.action() == Action.FAILED).toList();
    if (failed.isEmpty()) {
      return result;
    }
    throw new ApplyException(
        "Cannot %s the set of %s: %s of %s items failed. %s%s"
            .formatted(
                verb,
                parent.ref(),
                failed.size(),
                result.items().size(),
                failed.stream()
                    .limit(MAX_NAMED)
                    .map(item -> item.ref() + ": " + item.reason().orElseThrow())
                    .collect(joining("; ")),
                failed.size() > MAX_NAMED ? "; and " + (failed.size() - MAX_NAMED) + " more" : ""),
        result);
  }
}
