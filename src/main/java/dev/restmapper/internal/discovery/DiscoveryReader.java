package dev.restmapper.internal.discovery;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.AbsenceRule.Verdict;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads an API server's discovery, in whichever form it speaks. A read has up to five steps:
 *
 * <ol>
 *   <li>The root documents, which on a healthy server are usually all that it takes.
 *   <li>With legacy discovery, the group versions that are in the scope or new.
 *   <li>The own documents of group versions with a mapping that the root lacks. {@link AbsenceRule}
 *       decides what they prove.
 *   <li>For each miss that is left, the document of the group or group version that it names.
 *   <li>If a caller will rely on what the catalog lacks, and the catalog may have come from a
 *       starting server, a check that it is complete.
 * </ol>
 *
 * <p>In any step, a 404 for a version that is in doubt is followed by a request for its group's
 * document. Every step runs on the executor of {@link Documents}.
 */
final class DiscoveryReader implements DiscoverySource {
  private static final Logger log = LoggerFactory.getLogger(DiscoveryReader.class);

  /** One for each server of a usual control plane. */
  private static final int ROOTS_FOR_COMPLETENESS = 3;

  /**
   * A starting server's root can lack hundreds of group versions. They are asked for this many at a
   * time, and only for as long as the answers bear the root out. With the root that makes seven
   * requests, so behind a balancer that takes turns the next read starts at another server.
   */
  private static final int PROOFS_AT_A_TIME = 6;

  /** So many 429s in one read come from the API server, not from a few extension servers. */
  private static final int MOST_THROTTLED = 8;

  /** How often to look while a CRD that has just been reported deleted is still listed. */
  private static final long LOOK_FOR_DELETED_CRD_NANOS = MILLISECONDS.toNanos(100);

  private enum Completeness {
    UNKNOWN,
    /** The last check met a server that is starting. Every read checks until one passes. */
    REFUSED,
    PROVEN
  }

  private final Documents documents;
  private final Scheduler scheduler;
  private final boolean severalServers;
  private final RootDocument core;
  private final RootDocument named;
  private final VersionFetcher fetcher;
  private final KnownVersions known;
  private Completeness completeness = Completeness.UNKNOWN;
  private boolean rootsWereRead;

  DiscoveryReader(
      Documents documents, Scheduler scheduler, boolean severalServers, DeletedCrds deleted) {
    this.documents = documents;
    this.scheduler = scheduler;
    this.severalServers = severalServers;
    core = new RootDocument(documents, true);
    named = new RootDocument(documents, false);
    fetcher = new VersionFetcher(documents, scheduler);
    known = new KnownVersions(scheduler, severalServers, deleted);
  }

  @Override
  public CompletableFuture<Reading> read(
      ReadScope scope, Function<Catalog, ProofRequest> proofFor) {
    return CompletableFuture.supplyAsync(() -> new Read(scope), documents)
        .thenComposeAsync(read -> read.run(proofFor), documents);
  }

  @Override
  public void cancel() {
    documents.cancelAll();
  }

  /** The state of one read. */
  private final class Read {
    private final ReadScope scope;

    private final long start = scheduler.nanoTime();
    private long roundTripNanos;
    private boolean coreWasRead;
    private boolean rootChanged;
    private int throttled;

    /** No document is asked for twice in one read. */
    private final Set<GroupVersion> asked = new HashSet<>();

    private final Map<GroupVersion, Throwable> unproven = new HashMap<>();
    private final List<CompletableFuture<?>> lateReplies = new ArrayList<>();

    /** The versions in each group's own document that has come. */
    private final Map<String, List<GroupVersion>> versionsByGroup = new HashMap<>();

    /** The 404s that are in doubt, until their groups' documents have been asked for. */
    private final Queue<VersionFetcher.Request> notFound = new ArrayDeque<>();

    Read(ReadScope scope) {
      this.scope = scope;
    }

    CompletableFuture<Reading> run(Function<Catalog, ProofRequest> proofFor) {
      return done()
          .thenCompose(step -> readRoots())
          .thenCompose(step -> readLegacyVersions())
          .thenCompose(step -> askAboutMissingVersions(known.missingFromRoot(scope, rootChanged)))
          .thenCompose(step -> prove(proofFor.apply(known.catalog())))
          .handle((step, error) -> finish(error == null ? null : Futures.causeOf(error)));
    }

    private CompletableFuture<Void> readRoots() {
      coreWasRead = !rootsWereRead || scope.isAll() || (scope.includes("") && !core.isLegacy());
      return takeRoots(coreWasRead ? List.of(core, named) : List.of(named))
          .thenRun(
              () -> {
                rootsWereRead = true;
                roundTripNanos = scheduler.nanoTime() - start;
                fetcher.collect().forEach(this::take);
              });
    }

    /** Asks for the roots at once. If several fail, the longest {@code Retry-After} binds. */
    private CompletableFuture<Void> takeRoots(List<RootDocument> roots) {
      long askedAt = scheduler.nanoTime();
      Consumer<RootDocument.Listed> take =
          listed -> {
            rootChanged = true;
            known.takeRoot(listed, askedAt);
          };
      List<CompletableFuture<Optional<Throwable>>> outcomes =
          roots.stream()
              .map(root -> root.read().thenAccept(listed -> listed.ifPresent(take)))
              .map(
                  read ->
                      read.handle(
                          (taken, error) -> Optional.ofNullable(error).map(Futures::causeOf)))
              .toList();
      return CompletableFuture.allOf(outcomes.toArray(CompletableFuture<?>[]::new))
          .thenCompose(
              all ->
                  outcomes.stream()
                      .flatMap(outcome -> outcome.join().stream())
                      .max(Comparator.comparing(ReadFailure::retryAfterOf))
                      .map(CompletableFuture::<Void>failedFuture)
                      .orElseGet(DiscoveryReader::done));
    }

    private CompletableFuture<Void> readLegacyVersions() {
      return fetch(known.legacyVersionsToRead(scope));
    }

    private CompletableFuture<Void> askAboutMissingVersions(List<GroupVersion> missing) {
      if (missing.isEmpty()) {
        return done();
      }
      List<GroupVersion> batch = missing.subList(0, Math.min(PROOFS_AT_A_TIME, missing.size()));
      return fetch(batch)
          .thenCompose(
              step -> {
                if (batch.stream().noneMatch(known::rootLeavesOut)) {
                  return askAboutMissingVersions(missing.subList(batch.size(), missing.size()));
                }
                if (rootChanged || scope.isAll()) {
                  doubtCompleteness("the root document is partial");
                }
                return done();
              });
    }

    private CompletableFuture<Void> prove(ProofRequest request) {
      return fetch(request.documents().stream().flatMap(this::requestsToProve).toList())
          .thenCompose(step -> fetch(unlistedVersions()))
          .thenCompose(
              step ->
                  completeness == Completeness.REFUSED
                          || (completeness == Completeness.UNKNOWN && request.completeness())
                      ? checkCompleteness()
                      : done());
    }

    private List<GroupVersion> unlistedVersions() {
      return versionsByGroup.values().stream()
          .flatMap(List::stream)
          .filter(where -> !known.isListed(where))
          .toList();
    }

    /** The documents to ask for about a miss in a group or group version. */
    private Stream<GroupVersion> requestsToProve(GroupVersion miss) {
      List<GroupVersion> listed = known.listedVersions(miss);
      if (miss.isCore()) {
        // It has no versions but those listed, and is complete from a server's first answer.
        return coreWasRead && !core.isLegacy() ? Stream.of() : listed.stream();
      }
      if (named.isLegacy() && !listed.isEmpty()) {
        return listed.stream();
      }
      // A miss in an unavailable version is "not known" anyway, and its request could hang.
      boolean down = !Collections.disjoint(listed, known.catalog().failures().keySet());
      return miss.isSafe() && !down ? Stream.of(miss) : Stream.of();
    }

    /**
     * Nothing says whether a root comes from the server that was seen to have started, so several
     * are asked for afterwards, and whatever any of them lists is believed.
     */
    private CompletableFuture<Void> checkCompleteness() {
      if (!severalServers) {
        completeness = Completeness.PROVEN;
        return done();
      }
      completeness = Completeness.REFUSED;
      return StartupCheck.run(documents, scheduler)
          .thenCompose(step -> takeRoots(Collections.nCopies(ROOTS_FOR_COMPLETENESS, named)))
          .thenCompose(step -> readLegacyVersions())
          .thenRun(() -> completeness = Completeness.PROVEN);
    }

    /** Fetches own documents, and then the group's document for each 404 that is in doubt. */
    private CompletableFuture<Void> fetch(List<GroupVersion> wanted) {
      return fetchOnce(wanted.stream())
          .thenCompose(step -> fetchOnce(notFound.stream().map(r -> r.where().wholeGroup())))
          .thenRun(() -> Iterables.consumingIterable(notFound).forEach(this::takeDoubted404));
    }

    private CompletableFuture<Void> fetchOnce(Stream<GroupVersion> wanted) {
      return fetcher.fetch(wanted.filter(asked::add).toList(), roundTripNanos, this::take);
    }

    private void takeDoubted404(VersionFetcher.Request request) {
      GroupVersion where = request.where();
      List<GroupVersion> registered = versionsByGroup.get(where.group());
      if (registered == null) {
        takeFailure(where, requireNonNull(unproven.get(where.wholeGroup())));
      } else {
        known.takeNotFound(where, registered.contains(where), request.sentAt());
      }
    }

    private void take(VersionFetcher.Request request) {
      GroupVersion where = request.where();
      asked.add(where);
      try {
        Reply reply = replyTo(request);
        if (where.isWholeGroup()) {
          versionsByGroup.put(
              where.group(), reply.code == 404 ? List.of() : documents.versions(where, reply));
        } else if (reply.code != 404) {
          known.takeOwnDocument(where, documents.resources(where, reply), request.sentAt());
        } else if (known.doubts404(where, completeness == Completeness.PROVEN)) {
          notFound.add(request);
        } else {
          known.takeNotFound(where, false, request.sentAt());
        }
      } catch (ReadFailure failure) {
        if (where.isCore() || (failure.getCode() == 429 && isServersOwn429(request))) {
          throw failure;
        }
        takeFailure(where, failure);
        if (failure.getCode() == 503 && known.listedVersions(where).isEmpty()) {
          doubtCompleteness(where.path() + " gave 503");
        }
      }
    }

    private void takeFailure(GroupVersion where, Throwable failure) {
      unproven.put(where, failure);
      unproven.putIfAbsent(where.wholeGroup(), failure);
      known.takeFailure(where, failure, named.isLegacy());
    }

    private Reply replyTo(VersionFetcher.Request request) {
      if (!request.reply().isDone()) {
        lateReplies.add(request.reply());
        throw new ReadFailure("GET " + request.where().path() + " has not answered yet");
      }
      try {
        return request.reply().join();
      } catch (CompletionException e) {
        Throwables.throwIfUnchecked(Futures.causeOf(e));
        throw e;
      }
    }

    /** Only a request for a listed group version can have reached an extension server. */
    private boolean isServersOwn429(VersionFetcher.Request request) {
      boolean sentByThisRead = request.sentAt() - start >= 0;
      return sentByThisRead && (!known.isListed(request.where()) || ++throttled >= MOST_THROTTLED);
    }

    private Reading.Unfinished unfinished() {
      Set<String> doubted = new HashSet<>(known.groupsWith(verdict -> verdict != Verdict.SETTLED));
      boolean dueNow = completeness == Completeness.REFUSED || fetcher.hasRepliesToCollect();
      long askAgainNanos = dueNow ? 0 : known.nanosUntilNextQuestion();
      for (GroupVersion where : known.withDeletedCrds()) {
        doubted.add(where.group());
        askAgainNanos = LOOK_FOR_DELETED_CRD_NANOS;
      }
      return new Reading.Unfinished(
          doubted,
          askAgainNanos,
          known.groupsWith(verdict -> verdict == Verdict.SECOND_LOOK),
          fetcher.endRead(),
          lateReplies);
    }

    private Reading finish(@Nullable Throwable error) {
      if (error != null) {
        doubtCompleteness("the read failed");
      }
      int legacyRequests = core.isLegacy() || named.isLegacy() ? 2 + known.legacyVersionCount() : 0;
      return new Reading(
          known.catalog(),
          error,
          completeness == Completeness.PROVEN,
          Map.copyOf(unproven),
          unfinished(),
          new Reading.Pace(legacyRequests, true, true));
    }
  }

  private void doubtCompleteness(String why) {
    if (completeness == Completeness.PROVEN) {
      log.debug("A server may be starting, because {}", why);
      completeness = Completeness.UNKNOWN;
    }
  }

  private static CompletableFuture<Void> done() {
    return CompletableFuture.completedFuture(null);
  }
}
