package dev.restmapper.internal.discovery;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.kinds.BuiltInGroups;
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
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Every group version that is listed or believed, in discovery order. Each has an {@link
 * AbsenceRule} for its mappings, and a {@link Listing} for itself. Not thread-safe.
 *
 * <pre>
 * From                On                                     To
 * any                 a legacy root names it                 BY_NAME
 * any                 an aggregated root lists it            WITH_RESOURCES, or STALE
 * those three         a root lacks it                        LEFT_OUT
 * LEFT_OUT, (none)    its own document comes                 UNLISTED
 * LEFT_OUT, UNLISTED  it gives 404, and no mapping is left   (none)
 * </pre>
 */
final class KnownVersions {
  private static final Logger log = LoggerFactory.getLogger(KnownVersions.class);

  private enum Listing {
    BY_NAME,
    WITH_RESOURCES,
    /** Its APIService is down, so the root does not say what it holds. */
    STALE,
    /** Even with no mappings, it stays until its own document has been asked for. */
    LEFT_OUT,
    UNLISTED
  }

  private static final class Known {
    final GroupVersion where;
    final AbsenceRule rule;
    Listing listing = Listing.UNLISTED;
    List<RestMapping> inRoot = List.of();

    /** Why no document says what it holds. */
    @Nullable Throwable failure;

    /** Its place in the order of asking for own documents; 0 if its own was never asked for. */
    long lastAsked;

    Known(GroupVersion where, AbsenceRule rule) {
      this.where = where;
      this.rule = rule;
    }

    boolean isListed() {
      return listing != Listing.LEFT_OUT && listing != Listing.UNLISTED;
    }

    boolean differsFromRoot() {
      return !isListed() || (listing == Listing.WITH_RESOURCES && !inRoot.equals(rule.believed()));
    }

    /** One that is listed and down is left to the poll and to misses. */
    boolean isDoubted() {
      return listing == Listing.LEFT_OUT || (rule.isDoubted() && !(isListed() && failure != null));
    }
  }

  private final Scheduler clock;
  private final Holds holds;
  private final DeletedCrds deleted;
  private final Map<GroupVersion, Known> core = new LinkedHashMap<>();
  private final Map<GroupVersion, Known> named = new LinkedHashMap<>();
  private long asked;
  private long readBegan;
  private Catalog catalog = Catalog.EMPTY;
  private boolean catalogIsCurrent = true;

  KnownVersions(Scheduler clock, Holds holds, DeletedCrds deleted) {
    this.clock = clock;
    this.holds = holds;
    this.deleted = deleted;
  }

  private Map<GroupVersion, Known> tableOf(boolean isCore) {
    return isCore ? core : named;
  }

  private Stream<Known> all() {
    return Stream.concat(core.values().stream(), named.values().stream());
  }

  private Optional<Known> find(GroupVersion where) {
    return Optional.ofNullable(tableOf(where.isCore()).get(where));
  }

  private Known findOrAdd(GroupVersion where) {
    return tableOf(where.isCore())
        .computeIfAbsent(where, key -> new Known(where, new AbsenceRule(holds)));
  }

  /** Deadlines are judged by when a read began, because its replies can be that old. */
  void beginRead() {
    readBegan = clock.nanoTime();
  }

  /** Takes {@code /api} or {@code /apis}. */
  void takeRoot(RootDocument.Listed root) {
    Map<GroupVersion, Known> table = tableOf(root.core());
    List<GroupVersion> before = List.copyOf(table.keySet());
    root.versions().forEach((where, held) -> takeListed(findOrAdd(where), held, root.legacy()));
    Set<GroupVersion> kept = new HashSet<>();
    for (Known known : table.values()) {
      if (!root.versions().containsKey(known.where)) {
        known.listing = known.isListed() ? Listing.LEFT_OUT : known.listing;
        known.inRoot = List.of();
        known.rule.takeRoot(List.of(), clock.nanoTime());
        kept.add(known.where);
      }
    }
    List<Known> ordered =
        Orders.merge(before, root.versions().keySet(), kept).stream().map(this::findOrAdd).toList();
    table.clear();
    ordered.forEach(known -> table.put(known.where, known));
    catalogIsCurrent = false;
  }

  private void takeListed(Known known, Contents contents, boolean legacy) {
    if (legacy) {
      known.listing = Listing.BY_NAME;
      known.inRoot = List.of();
      return;
    }
    known.failure = contents.failure();
    known.listing = known.failure == null ? Listing.WITH_RESOURCES : Listing.STALE;
    if (known.failure == null) {
      known.rule.takeRoot(contents.mappings(), clock.nanoTime());
    } else {
      known.rule.takeFailure();
    }
    // Sharing the list keeps one copy of each mapping, and makes the next comparison quick.
    List<RestMapping> believed = known.rule.believed();
    known.inRoot = believed.equals(contents.mappings()) ? believed : contents.mappings();
  }

  /** The believed mappings that neither the root nor a version's own document lists. */
  Set<RestMapping> deniedBy(GroupVersion where, List<RestMapping> listed) {
    return find(where)
        .map(k -> Sets.intersection(k.rule.missingFrom(listed), k.rule.missingFrom(k.inRoot)))
        .map(Set::copyOf)
        .orElse(Set.of());
  }

  /**
   * Takes a group version's own document.
   *
   * @param listed its mappings; null for a 404
   */
  void takeOwnDocument(
      GroupVersion where,
      @Nullable List<RestMapping> listed,
      Map<RestMapping, Evidence> denied,
      long askedAt) {
    if (listed == null && find(where).isEmpty()) {
      return;
    }
    Known known = noteAsked(findOrAdd(where));
    known.listing = known.isListed() ? known.listing : Listing.UNLISTED;
    known.failure = known.listing == Listing.STALE ? known.failure : null;
    Set<RestMapping> removed =
        known.rule.takeOwnDocument(
            known.inRoot, requireNonNullElse(listed, List.of()), denied, askedAt, clock.nanoTime());
    denied.forEach(
        (mapping, evidence) -> {
          boolean gone = removed.contains(mapping);
          log.debug(
              "{} lacks {}, which {}: {}",
              where.path(),
              mapping.gvr().resource(),
              gone ? "is removed" : "stays",
              evidence);
          if (gone) {
            deleted.removed(mapping, holds.isMock() ? Evidence.REPORTED_DELETED : evidence);
          }
        });
    if (listed == null && !known.isListed() && known.rule.believed().isEmpty()) {
      tableOf(where.isCore()).remove(where);
    }
  }

  /**
   * Notes why a group version's own document has not come.
   *
   * @param legacy whether that makes it unavailable, because no root says what it holds
   */
  void takeFailure(GroupVersion where, Throwable failure, boolean legacy) {
    find(where)
        .ifPresent(
            known -> {
              log.debug("Nothing is removed from {}: {}", where, failure.getMessage());
              known.rule.takeFailure();
              noteAsked(known).failure = legacy ? failure : known.failure;
            });
  }

  void takeFailedRead() {
    all().forEach(known -> known.rule.takeFailure());
  }

  private Known noteAsked(Known known) {
    known.lastAsked = ++asked;
    catalogIsCurrent = false;
    return known;
  }

  /** The versions of a legacy root that are in the scope, and any that has never been read. */
  List<GroupVersion> legacyVersionsToRead(ReadScope scope) {
    return all()
        .filter(
            known ->
                known.listing == Listing.BY_NAME
                    ? known.lastAsked == 0 || scope.includes(known.where.group())
                    : known.listing == Listing.LEFT_OUT
                        && known.lastAsked == 0
                        && known.rule.believed().isEmpty())
        .map(known -> known.where)
        .toList();
  }

  /**
   * The versions whose own documents have to decide on what the root lacks. Those that have waited
   * longest come first.
   *
   * @param rootChanged whether to include the doubted ones outside the scope
   */
  List<GroupVersion> missingFromRoot(ReadScope scope, boolean rootChanged) {
    return all()
        .filter(known -> known.differsFromRoot() || known.isDoubted())
        .filter(known -> scope.includes(known.where.group()) || (rootChanged && known.isDoubted()))
        .sorted(Comparator.comparingLong(known -> known.lastAsked))
        .map(known -> known.where)
        .toList();
  }

  /** Whether the root lacks a mapping of this version that may well exist. */
  boolean rootLeavesOut(GroupVersion where) {
    return !BuiltInGroups.contains(where.group())
        && find(where)
            .filter(known -> known.differsFromRoot() && !known.rule.believed().isEmpty())
            .filter(known -> !(known.rule.isDoubted() && known.rule.awaitsOnlyDeadlines()))
            .isPresent();
  }

  boolean isListed(GroupVersion where) {
    return find(where).filter(Known::isListed).isPresent();
  }

  boolean hasMappings(GroupVersion where) {
    return find(where).filter(known -> !known.rule.believed().isEmpty()).isPresent();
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

  /** What later reads have to decide. */
  ReadResult.Doubts doubts() {
    List<Known> doubted = all().filter(Known::isDoubted).toList();
    long elapsed = clock.nanoTime() - readBegan;
    return new ReadResult.Doubts(
        doubted.stream().map(known -> known.where.group()).collect(toSet()),
        doubted.stream()
            .flatMap(known -> known.rule.leavingAt(readBegan).stream())
            .collect(toSet()),
        doubted.stream()
            .flatMapToLong(known -> known.rule.nanosUntilDeadlines(readBegan))
            .map(nanos -> nanos - elapsed)
            .min()
            .orElse(Long.MAX_VALUE));
  }

  Catalog catalog() {
    if (!catalogIsCurrent) {
      List<RestMapping> mappings = new ArrayList<>(catalog.snapshot().mappings().size());
      Map<GroupVersion, Throwable> failures = new LinkedHashMap<>();
      ImmutableSet.Builder<String> groups = ImmutableSet.builder();
      for (Known known : all().toList()) {
        mappings.addAll(known.rule.believed());
        groups.add(known.where.group());
        Throwable failure =
            known.failure != null
                ? known.failure
                : known.rule.whyUnavailableAt(readBegan).map(ReadFailure::new).orElse(null);
        if (failure != null) {
          failures.put(known.where, failure);
        }
      }
      catalog = catalog.next(mappings, failures, groups.build());
      catalogIsCurrent = true;
    }
    return catalog;
  }
}
