package dev.restmapper.internal.discovery;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.kinds.BuiltInGroups;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.StoredCrd;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.mapping.RestMapping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks what can bear a version's document out or contradict it: a CRD, and the group's document.
 * Each is asked for once in a read. Not thread-safe.
 */
final class Witnesses {
  private static final Logger log = LoggerFactory.getLogger(Witnesses.class);
  private static final String CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/";
  private static final long FORBIDDEN_NANOS = MINUTES.toNanos(1);

  private final Documents documents;
  private final Scheduler clock;
  private final Holds holds;
  private final DeletedCrds deleted;
  private long forbiddenUntil;

  // Of the running read.
  private final Map<String, CompletableFuture<Optional<StoredCrd>>> crds = new HashMap<>();
  private final Map<GroupVersion, CompletableFuture<List<GroupVersion>>> groups = new HashMap<>();
  private @Nullable ReadFailure crdOverload;

  Witnesses(Documents documents, Scheduler clock, Holds holds, DeletedCrds deleted) {
    this.documents = documents;
    this.clock = clock;
    this.holds = holds;
    this.deleted = deleted;
    forbiddenUntil = clock.nanoTime();
  }

  void endRead() {
    crds.clear();
    groups.clear();
    crdOverload = null;
  }

  /**
   * Finds the evidence on each mapping that a version's document denies, one after another.
   *
   * @param notFound whether that document was a 404
   */
  CompletableFuture<Map<RestMapping, Evidence>> about(Set<RestMapping> denied, boolean notFound) {
    Map<RestMapping, Evidence> found = new HashMap<>();
    CompletableFuture<Void> steps = Futures.done();
    for (RestMapping mapping : denied) {
      steps =
          steps
              .thenCompose(step -> about(mapping, notFound))
              .exceptionally(
                  error -> {
                    log.debug(
                        "Cannot confirm that {} is gone: {}",
                        mapping.gvr(),
                        Futures.causeOf(error).getMessage());
                    return Evidence.READ_FAILED;
                  })
              .thenAccept(evidence -> found.put(mapping, evidence));
    }
    return steps.thenApply(step -> found);
  }

  private CompletableFuture<Evidence> about(RestMapping mapping, boolean notFound) {
    if (BuiltInGroups.contains(mapping.gvk().group())) {
      return completedFuture(Evidence.BUILT_IN);
    }
    if (deleted.isReported(mapping)) {
      return completedFuture(Evidence.REPORTED_DELETED);
    }
    return crdOf(mapping)
        .thenCompose(
            crd -> {
              if (crd.isPresent()) {
                // A test can make a mock hide a kind whose CRD it still has.
                boolean served = crd.get().serves(mapping) && !holds.isMock();
                return completedFuture(served ? Evidence.CRD_SERVES_IT : Evidence.CRD_AGREES);
              }
              return (notFound ? isRegistered(GroupVersion.of(mapping)) : completedFuture(false))
                  .thenApply(
                      registered ->
                          registered ? Evidence.VERSION_REGISTERED : Evidence.DOCUMENT_ALONE);
            });
  }

  /** Says why a written mapping is not going to come, in the terms of {@link ReadResult}. */
  CompletableFuture<Optional<String>> whyNotComing(RestMapping written) {
    return crdOf(written)
        .exceptionally(error -> Optional.empty())
        .thenApply(
            read ->
                read.filter(crd -> !crd.serves(written))
                    .flatMap(
                        crd -> crd.equals(StoredCrd.NOT_FOUND) ? Optional.of("") : crd.refusal()));
  }

  /** Reads a CRD, which any server does through etcd. The result is empty if we may not. */
  private CompletableFuture<Optional<StoredCrd>> crdOf(RestMapping mapping) {
    String name = StoredCrd.nameOf(mapping);
    if (forbiddenUntil - clock.nanoTime() > 0) {
      return completedFuture(Optional.empty());
    }
    if (!GroupVersion.isSafe(name)) {
      return completedFuture(Optional.of(StoredCrd.NOT_FOUND));
    }
    return crdOverload != null
        ? CompletableFuture.failedFuture(crdOverload)
        : crds.computeIfAbsent(name, key -> getCrd(CRDS + name));
  }

  private CompletableFuture<Optional<StoredCrd>> getCrd(String path) {
    return documents
        .getBriefly(path)
        .thenApply(reply -> toCrd(path, reply))
        .whenComplete(
            (crd, error) -> {
              if (error != null
                  && Futures.causeOf(error) instanceof ReadFailure e
                  && e.isOverload()) {
                crdOverload = e;
              }
            });
  }

  private Optional<StoredCrd> toCrd(String path, Reply reply) {
    if (reply.code == 404) {
      // Only a Status has come from etcd. Any other 404 says that CRDs cannot be read here.
      return documents.statusOf(path, reply).map(status -> StoredCrd.NOT_FOUND);
    }
    // The other two come from proxies that pass only some paths on.
    if (reply.code == 403 || reply.code == 405 || reply.code == 406) {
      forbiddenUntil = clock.nanoTime() + FORBIDDEN_NANOS;
      return Optional.empty();
    }
    Wire.Crd crd = documents.decode(path, reply, Wire.Crd.class);
    if (!"CustomResourceDefinition".equals(crd.kind())) {
      throw new ReadFailure("GET " + path + " gave JSON that is not a CRD");
    }
    return Optional.of(new StoredCrd(crd));
  }

  /**
   * Whether /apis/GROUP names a version. At the very end of its start a server can give 404 for a
   * version that exists, but its group's document is right by then.
   */
  CompletableFuture<Boolean> isRegistered(GroupVersion where) {
    return versionsOf(where.wholeGroup()).thenApply(versions -> versions.contains(where));
  }

  CompletableFuture<List<GroupVersion>> versionsOf(GroupVersion group) {
    return groups.computeIfAbsent(
        group,
        key ->
            documents
                .getBriefly(group.path())
                .thenApply(
                    reply -> reply.code == 404 ? List.of() : documents.versions(group, reply)));
  }
}
