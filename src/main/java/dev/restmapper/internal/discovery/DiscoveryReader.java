package dev.restmapper.internal.discovery;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.function.Predicate.not;

import com.google.common.collect.Sets;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.discovery.Completeness.State;
import dev.restmapper.internal.kinds.BuiltInGroups;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.JsonBodies;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.mapping.RestMapping;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads an API server's discovery, in whichever form it speaks. A read has up to six steps:
 *
 * <ol>
 *   <li>The root documents, which on a healthy server are usually all that it takes.
 *   <li>With legacy discovery, the group versions that are in the scope or new.
 *   <li>The own documents of group versions with a mapping that the root lacks. Where one denies a
 *       mapping, the {@link Witnesses} are asked, and {@link AbsenceRule} decides.
 *   <li>For each miss that is left, the document of the group or group version that it names.
 *   <li>The CRDs that this client has written, and that discovery is slow to show.
 *   <li>If somebody will rely on what the catalog lacks, a check of its {@link Completeness}.
 * </ol>
 *
 * <p>Only the roots, the core group and a flood of 429s can fail a read. Any other failure leaves
 * one answer not known. Every step runs on the executor of {@link Documents}.
 */
final class DiscoveryReader {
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
  private static final int MAX_THROTTLED = 8;

  /** Since when a registered version has given 404 while the catalog has had this many mappings. */
  private record Standstill(long since, int mappings) {}

  private final Documents documents;
  private final Scheduler scheduler;
  private final Holds holds;
  private final RootDocument core;
  private final RootDocument named;
  private final Witnesses witnesses;
  private final KnownVersions known;
  private Completeness completeness;
  private @Nullable Standstill standstill;
  private boolean rootsWereRead;

  DiscoveryReader(Documents documents, Scheduler scheduler, Holds holds, DeletedCrds deleted) {
    this.documents = documents;
    this.scheduler = scheduler;
    this.holds = holds;
    core = new RootDocument(documents, true);
    named = new RootDocument(documents, false);
    witnesses = new Witnesses(documents, scheduler, holds, deleted);
    known = new KnownVersions(scheduler, holds, deleted);
    completeness = holds.isMock() ? Completeness.PROVEN : Completeness.UNCHECKED;
  }

  CompletableFuture<ReadResult> read(ReadScope scope, Function<Catalog, ProofRequest> proofFor) {
    return Futures.done().thenComposeAsync(begun -> new Read(scope).run(proofFor), documents);
  }

  /** The state of one read. */
  private final class Read {
    private final ReadScope scope;
    private boolean coreWasRead;
    private boolean rootChanged;
    private int throttled;

    /** No document is asked for twice in one read. */
    private final Set<GroupVersion> asked = new HashSet<>();

    private final Map<GroupVersion, Throwable> unproven = new HashMap<>();
    private final Map<RestMapping, String> notComing = new HashMap<>();

    /** The groups that name a version which gives 404, and of which we have no mapping. */
    private final Set<String> loadingGroups = new HashSet<>();

    Read(ReadScope scope) {
      this.scope = scope;
    }

    CompletableFuture<ReadResult> run(Function<Catalog, ProofRequest> proofFor) {
      known.beginRead();
      return Futures.done()
          .thenCompose(step -> readRoots())
          .thenCompose(step -> readOwnDocuments(known.legacyVersionsToRead(scope)))
          .thenCompose(step -> askAboutMissingVersions(known.missingFromRoot(scope, rootChanged)))
          .thenCompose(step -> prove(proofFor.apply(known.catalog())))
          .handle((step, error) -> finish(error == null ? null : Futures.causeOf(error)));
    }

    private CompletableFuture<Void> readRoots() {
      coreWasRead = !rootsWereRead || scope.isAll() || (scope.includes("") && !core.isLegacy());
      CompletableFuture<Void> roots =
          takeRoots(coreWasRead ? List.of(core, named) : List.of(named));
      if (!rootsWereRead) {
        // In a new JVM this is slow, and so is the HTTP client's first request, so they overlap.
        JsonBodies.prepareFor(Wire.Root.class);
      }
      return roots.thenRun(() -> rootsWereRead = true);
    }

    /** Asks for the roots at once. If several fail, the longest {@code Retry-After} binds. */
    private CompletableFuture<Void> takeRoots(List<RootDocument> roots) {
      List<Throwable> errors = new ArrayList<>();
      return documents
          .forEach(
              roots,
              root ->
                  root.read()
                      .thenAccept(changed -> changed.ifPresent(this::takeRoot))
                      .handle(
                          (taken, error) -> error != null && errors.add(Futures.causeOf(error))))
          .thenCompose(
              all ->
                  errors.stream()
                      .max(Comparator.comparing(ReadFailure::retryAfterOf))
                      .map(CompletableFuture::<Void>failedFuture)
                      .orElseGet(Futures::done));
    }

    private void takeRoot(RootDocument.Listed root) {
      rootChanged = true;
      known.takeRoot(root);
    }

    private CompletableFuture<Void> askAboutMissingVersions(List<GroupVersion> missing) {
      if (missing.isEmpty()) {
        return Futures.done();
      }
      List<GroupVersion> batch = missing.subList(0, Math.min(PROOFS_AT_A_TIME, missing.size()));
      return readOwnDocuments(batch)
          .thenCompose(
              step -> {
                if (batch.stream().noneMatch(known::rootLeavesOut)) {
                  return askAboutMissingVersions(missing.subList(batch.size(), missing.size()));
                }
                if (rootChanged || scope.isAll()) {
                  doubtCompleteness("the root document is partial");
                }
                return Futures.done();
              });
    }

    private CompletableFuture<Void> prove(ProofRequest request) {
      return readOwnDocuments(request.documents().stream().flatMap(this::requestsToProve).toList())
          .thenCompose(
              step -> documents.forEach(List.copyOf(request.overdue()), this::askAboutWrite))
          .thenCompose(step -> checkCompleteness(request.completeness()));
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

    private CompletableFuture<Void> askAboutWrite(RestMapping written) {
      return witnesses
          .whyNotComing(written)
          .thenAccept(reason -> reason.ifPresent(text -> notComing.put(written, text)));
    }

    private CompletableFuture<Void> checkCompleteness(boolean wanted) {
      if (completeness.state() == State.PROVEN) {
        return Futures.done();
      }
      boolean due = wanted || completeness.isStarting();
      CompletableFuture<Completeness> check =
          due && !isLoading(updateStandstill())
              ? StartupCheck.run(documents).thenCompose(this::readMoreRoots)
              : completedFuture(completeness);
      return check.thenAccept(
          found -> completeness = isLoading(updateStandstill()) ? Completeness.LOADING : found);
    }

    /**
     * Nothing says whether a root comes from the server that was seen to have started, so several
     * are asked for afterwards, and whatever any of them lists is believed.
     */
    private CompletableFuture<Completeness> readMoreRoots(Completeness found) {
      if (found.state() != State.PROVEN) {
        return completedFuture(found);
      }
      return takeRoots(Collections.nCopies(ROOTS_FOR_COMPLETENESS, named))
          .thenCompose(step -> readOwnDocuments(known.legacyVersionsToRead(scope)))
          .thenApply(step -> found)
          .exceptionally(Completeness::checkFailed);
    }

    private @Nullable Standstill updateStandstill() {
      int mappings = known.catalog().snapshot().mappings().size();
      if (loadingGroups.isEmpty()) {
        standstill = null;
      } else if (standstill == null || standstill.mappings() != mappings) {
        standstill = new Standstill(scheduler.nanoTime(), mappings);
      }
      return standstill;
    }

    /**
     * A version that is registered and gives 404 is either being loaded by a starting server, or
     * has a CRD that is not established. A server that loads keeps adding mappings, so that is
     * assumed until the catalog has stood still for a while.
     */
    private boolean isLoading(@Nullable Standstill still) {
      return still != null && scheduler.nanoTime() - still.since() < holds.loading();
    }

    private CompletableFuture<Void> readOwnDocuments(List<GroupVersion> wanted) {
      return documents.forEach(
          wanted.stream().filter(asked::add).toList(),
          where ->
              (where.isWholeGroup() ? readGroup(where) : readVersion(where))
                  .exceptionallyCompose(error -> takeFailure(where, Futures.causeOf(error))));
    }

    /** This finds the versions that are served, and that the root leaves out. */
    private CompletableFuture<Void> readGroup(GroupVersion group) {
      return witnesses
          .versionsOf(group)
          .thenCompose(
              versions ->
                  readOwnDocuments(versions.stream().filter(not(known::isListed)).toList()));
    }

    private CompletableFuture<Void> readVersion(GroupVersion where) {
      long askedAt = scheduler.nanoTime();
      return (where.isCore() ? documents.get(where.path()) : documents.getBriefly(where.path()))
          .thenCompose(
              reply -> {
                List<RestMapping> listed =
                    reply.code == 404 ? null : documents.resources(where, reply);
                Set<RestMapping> denied =
                    known.deniedBy(where, requireNonNullElse(listed, List.of()));
                return (listed == null ? noteIfLoading(where) : Futures.done())
                    .thenCompose(step -> witnesses.about(denied, listed == null))
                    .thenAccept(
                        evidence -> {
                          known.takeOwnDocument(where, listed, evidence, askedAt);
                          if (evidence.values().stream().anyMatch(Evidence::discreditsDocument)) {
                            noteUnproven(
                                where,
                                new ReadFailure(
                                    where.path() + " lacks resources that may still be served"));
                          }
                        });
              });
    }

    private CompletableFuture<Void> noteIfLoading(GroupVersion notFound) {
      if (completeness.state() == State.PROVEN
          || known.hasMappings(notFound)
          || BuiltInGroups.contains(notFound.group())) {
        return Futures.done();
      }
      return witnesses
          .isRegistered(notFound)
          .thenAccept(
              registered -> {
                if (registered) {
                  loadingGroups.add(notFound.group());
                }
              });
    }

    private CompletableFuture<Void> takeFailure(GroupVersion where, Throwable error) {
      if (!(error instanceof ReadFailure failure)
          || where.isCore()
          || (failure.getCode() == 429 && ++throttled >= MAX_THROTTLED)) {
        return CompletableFuture.failedFuture(error);
      }
      noteUnproven(where, failure);
      known.takeFailure(where, failure, named.isLegacy());
      if (failure.getCode() == 503 && known.listedVersions(where).isEmpty()) {
        doubtCompleteness(where.path() + " gave 503");
      }
      return Futures.done();
    }

    private void noteUnproven(GroupVersion where, Throwable failure) {
      unproven.put(where, failure);
      unproven.putIfAbsent(where.wholeGroup(), failure);
    }

    private ReadResult finish(@Nullable Throwable error) {
      witnesses.endRead();
      if (error != null) {
        known.takeFailedRead();
        doubtCompleteness("the read failed");
      }
      ReadResult.Doubts doubts = known.doubts();
      if (standstill != null && completeness.state() == State.LOADING) {
        long left = standstill.since() + holds.loading() - scheduler.nanoTime();
        doubts =
            new ReadResult.Doubts(
                Sets.union(doubts.groups(), loadingGroups),
                doubts.leaving(),
                Math.min(doubts.nanosUntilDeadline(), left));
      }
      int legacyRequests = core.isLegacy() || named.isLegacy() ? 2 + known.legacyVersionCount() : 0;
      return new ReadResult(
          known.catalog(),
          error,
          completeness,
          unproven,
          notComing,
          doubts,
          new ReadResult.Pace(legacyRequests, true, true));
    }
  }

  private void doubtCompleteness(String why) {
    if (completeness.state() == State.PROVEN && !holds.isMock()) {
      log.debug("A server may be starting, because {}", why);
      completeness = Completeness.UNCHECKED;
    }
  }
}
