package dev.restmapper.internal.discovery;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.AbsenceRule.Verdict;
import dev.restmapper.internal.wire.Contents;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.mapping.RestMapping;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Every group version that is listed or believed, in discovery order, each with its {@link
 * AbsenceRule}. Not thread-safe.
 */
final class KnownVersions {
  private static final Logger log = LoggerFactory.getLogger(KnownVersions.class);

  /** How the last root document showed a group version. */
  private enum Listing {
    /** The root has left it out, and its own document has not come since. */
    LEFT_OUT,
    /** The root leaves it out, and its own document has come. */
    NOT_LISTED,
    /** A legacy root gives only its name. */
    BY_NAME,
    WITH_RESOURCES,
    /** Its APIService is down, so the root does not say what it holds. */
    STALE
  }

  private static final class Known {
    final GroupVersion where;
    final AbsenceRule rule;
    Listing listing = Listing.NOT_LISTED;
    List<RestMapping> inRoot = List.of();
    @Nullable Throwable failure;

    /** Whether documents have so far given its name and nothing else. */
    boolean unread = true;

    /** Its place in the order of asking for own documents; 0 if its own was never asked for. */
    long lastAsked;

    Known(GroupVersion where, AbsenceRule rule) {
      this.where = where;
      this.rule = rule;
    }

    /** Whether it has a mapping that the root lacks, and that its own document has to decide. */
    boolean isMissingFromRoot() {
      return !isListed() || (listing == Listing.WITH_RESOURCES && !inRoot.equals(rule.believed()));
    }

    boolean isListed() {
      return listing != Listing.LEFT_OUT && listing != Listing.NOT_LISTED;
    }

    /** Even a version with no mappings, such as one that is down, goes only with a proof. */
    Verdict verdict() {
      if (listing == Listing.LEFT_OUT && rule.verdict() == Verdict.SETTLED) {
        return Verdict.UNPROVEN;
      }
      return failure != null && isListed() ? Verdict.SETTLED : rule.verdict();
    }
  }

  private final Scheduler ticker;
  private final boolean severalServers;
  private final DeletedCrds deleted;
  private final Map<GroupVersion, Known> core = new LinkedHashMap<>();
  private final Map<GroupVersion, Known> named = new LinkedHashMap<>();
  private long asked;
  private Catalog catalog = Catalog.EMPTY;
  private boolean catalogIsCurrent = true;

  KnownVersions(Scheduler ticker, boolean severalServers, DeletedCrds deleted) {
    this.ticker = ticker;
    this.severalServers = severalServers;
    this.deleted = deleted;
  }

  private Map<GroupVersion, Known> tableOf(boolean isCore) {
    return isCore ? core : named;
  }

  private Stream<Known> all() {
    return Stream.concat(core.values().stream(), named.values().stream());
  }

  private Known known(GroupVersion where) {
    return tableOf(where.isCore())
        .computeIfAbsent(
            where,
            key -> new Known(where, new AbsenceRule(where.group(), severalServers, deleted)));
  }

  /** Takes {@code /api} or {@code /apis}. */
  void takeRoot(RootDocument.Listed root, long askedAt) {
    Map<GroupVersion, Known> table = tableOf(root.core());
    List<GroupVersion> before = List.copyOf(table.keySet());
    root.versions()
        .forEach((where, contents) -> takeListed(known(where), contents, root.legacy(), askedAt));
    Set<GroupVersion> kept = new HashSet<>();
    for (Known known : table.values()) {
      if (!root.versions().containsKey(known.where)) {
        known.listing = known.isListed() ? Listing.LEFT_OUT : known.listing;
        known.inRoot = List.of();
        known.rule.takeRoot(List.of(), askedAt, ticker.nanoTime());
        kept.add(known.where);
      }
    }
    List<Known> ordered =
        Orders.merge(before, root.versions().keySet(), kept).stream().map(this::known).toList();
    table.clear();
    ordered.forEach(known -> table.put(known.where, known));
    catalogIsCurrent = false;
  }

  private void takeListed(Known known, Contents contents, boolean legacy, long askedAt) {
    if (legacy) {
      known.listing = Listing.BY_NAME;
      known.inRoot = List.of();
      return;
    }
    known.unread = false;
    known.failure = contents.failure();
    known.listing = known.failure == null ? Listing.WITH_RESOURCES : Listing.STALE;
    if (known.failure == null) {
      known.rule.takeRoot(contents.mappings(), askedAt, ticker.nanoTime());
    }
    // Sharing the list keeps one copy of each mapping, and makes the next comparison quick.
    List<RestMapping> believed = known.rule.believed();
    known.inRoot = believed.equals(contents.mappings()) ? believed : contents.mappings();
  }

  /** Takes a group version's own document. */
  void takeOwnDocument(GroupVersion where, List<RestMapping> listed, long askedAt) {
    Known known = noteAnswered(known(where));
    int before = known.rule.believed().size();
    known.rule.takeOwnDocument(
        Stream.concat(known.inRoot.stream(), listed.stream()).toList(), askedAt, ticker.nanoTime());
    logDecision(known, before, listed.size());
  }

  /**
   * Whether a 404 for a version has to agree with its group's document.
   *
   * @param complete whether it is certain that no version is missing from this table
   */
  boolean doubts404(GroupVersion where, boolean complete) {
    if (!severalServers || BuiltInGroups.contains(where.group())) {
      return false;
    }
    Known known = tableOf(where.isCore()).get(where);
    if (known == null) {
      return !complete;
    }
    return known.rule.believed().isEmpty()
        ? known.unread || known.rule.isUnloaded()
        : !known.rule.deniedOnlyBy404(known.inRoot, ticker.nanoTime()).isEmpty();
  }

  /**
   * Takes a 404 for a group version's own document.
   *
   * @param registered whether its group's document contradicts that, by naming the version
   */
  void takeNotFound(GroupVersion where, boolean registered, long askedAt) {
    Known known = registered ? known(where) : tableOf(where.isCore()).get(where);
    if (known == null) {
      return;
    }
    int before = noteAnswered(known).rule.believed().size();
    if (registered) {
      known.rule.takeUnloaded(known.inRoot, askedAt, ticker.nanoTime());
    } else {
      known.rule.takeOwnDocument(known.inRoot, askedAt, ticker.nanoTime());
    }
    logDecision(known, before, 0);
    if (!known.isListed() && known.rule.believed().isEmpty() && !known.rule.isUnloaded()) {
      tableOf(where.isCore()).remove(where);
    }
  }

  private Known noteAnswered(Known known) {
    known.unread = false;
    known.listing = known.isListed() ? known.listing : Listing.NOT_LISTED;
    known.failure = known.listing == Listing.STALE ? known.failure : null;
    return noteAsked(known);
  }

  /**
   * Notes why a group version's own document has not come.
   *
   * @param legacy whether that makes it unavailable, because no root says what it holds
   */
  void takeFailure(GroupVersion where, Throwable failure, boolean legacy) {
    Known known = tableOf(where.isCore()).get(where);
    if (known != null) {
      log.debug("Nothing is removed from {}: {}", where, failure.getMessage());
      known.rule.takeFailure();
      noteAsked(known).failure = legacy ? failure : known.failure;
    }
  }

  private Known noteAsked(Known known) {
    known.lastAsked = ++asked;
    catalogIsCurrent = false;
    return known;
  }

  private static void logDecision(Known known, int before, int listed) {
    String why =
        switch (known.rule.verdict()) {
          case SETTLED, UNPROVEN -> "";
          case SECOND_LOOK -> "; that server may be behind, so what it lacks gets a second look";
          case HELD ->
              known.rule.isUnloaded()
                  ? "; its group still names it, so the server may be loading it"
                  : "; what it lacks is built in, so other servers may still have it";
        };
    log.debug(
        "{} lists {} resources, so of {} mappings there are now {}{}",
        known.where.path(),
        listed,
        before,
        known.rule.believed().size(),
        why);
  }

  /** The versions of a legacy root that are in the scope, or have never been read. */
  List<GroupVersion> legacyVersionsToRead(ReadScope scope) {
    return all()
        .filter(known -> known.listing == Listing.BY_NAME || known.unread)
        .filter(known -> known.lastAsked == 0 || scope.includes(known.where.group()))
        .map(known -> known.where)
        .toList();
  }

  /**
   * The versions whose own documents have to decide on mappings that the root lacks. Those with a
   * deleted CRD come first, and then those that have waited longest.
   *
   * @param rootChanged whether to include those outside the scope that have no proof yet
   */
  List<GroupVersion> missingFromRoot(ReadScope scope, boolean rootChanged) {
    Set<GroupVersion> urgent = withDeletedCrds();
    return all()
        .filter(Known::isMissingFromRoot)
        .filter(
            known ->
                scope.includes(known.where.group())
                    || (rootChanged && known.verdict() == Verdict.UNPROVEN))
        .sorted(
            Comparator.comparing((Known known) -> !urgent.contains(known.where))
                .thenComparingLong(known -> known.lastAsked))
        .map(known -> known.where)
        .toList();
  }

  /** The versions that still have a mapping of a CRD which has just been reported deleted. */
  Set<GroupVersion> withDeletedCrds() {
    long now = ticker.nanoTime();
    Set<String> groups = deleted.groups();
    return all()
        .filter(known -> groups.contains(known.where.group()))
        .filter(known -> known.rule.believed().stream().anyMatch(m -> deleted.covers(m, now)))
        .map(known -> known.where)
        .collect(toImmutableSet());
  }

  /** Whether the root lacks a mapping of this version that no document has shown to be absent. */
  boolean rootLeavesOut(GroupVersion where) {
    Known known = tableOf(where.isCore()).get(where);
    return known != null
        && known.isMissingFromRoot()
        && !known.rule.believed().isEmpty()
        && !known.rule.awaitsOnlyTime()
        && !BuiltInGroups.contains(where.group());
  }

  boolean isListed(GroupVersion where) {
    Known known = tableOf(where.isCore()).get(where);
    return known != null && known.isListed();
  }

  /** The listed versions of a whole group, or the one version if that is listed. */
  List<GroupVersion> listedVersions(GroupVersion of) {
    Stream<GroupVersion> versions =
        of.isWholeGroup()
            ? tableOf(of.isCore()).keySet().stream()
                .filter(where -> where.group().equals(of.group()))
            : Stream.of(of);
    return versions.filter(this::isListed).toList();
  }

  int legacyVersionCount() {
    return (int) all().filter(known -> known.listing == Listing.BY_NAME).count();
  }

  /** The groups that have a version with such a verdict. */
  Set<String> groupsWith(Predicate<Verdict> wanted) {
    return all()
        .filter(known -> wanted.test(known.verdict()))
        .map(known -> known.where.group())
        .collect(toImmutableSet());
  }

  /** How soon a version that is in doubt is to be asked for; MAX_VALUE if none is. */
  long nanosUntilNextQuestion() {
    long now = ticker.nanoTime();
    return all()
        .filter(known -> known.verdict() != Verdict.SETTLED)
        .mapToLong(
            known ->
                known.verdict() == Verdict.UNPROVEN
                    ? 0
                    : Math.max(0, known.rule.askAgainAt() - now))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  Catalog catalog() {
    if (!catalogIsCurrent) {
      List<RestMapping> mappings = new ArrayList<>(catalog.snapshot().mappings().size());
      Map<GroupVersion, Throwable> failures = new LinkedHashMap<>();
      ImmutableSet.Builder<String> groups = ImmutableSet.builder();
      for (Known known : Iterables.concat(core.values(), named.values())) {
        mappings.addAll(known.rule.believed());
        groups.add(known.where.group());
        if (known.failure != null) {
          failures.put(known.where, known.failure);
        } else if (known.rule.isUnloaded() && known.rule.verdict() != Verdict.SECOND_LOOK) {
          failures.put(known.where, new ReadFailure("it is registered, but the server gives 404"));
        }
      }
      catalog = catalog.next(mappings, failures, groups.build());
      catalogIsCurrent = true;
    }
    return catalog;
  }
}
