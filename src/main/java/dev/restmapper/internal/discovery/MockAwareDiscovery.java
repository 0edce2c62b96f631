package dev.restmapper.internal.discovery;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Iterables;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.fabric8.MockContexts;
import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.StoredCrd;
import dev.restmapper.internal.wire.Transport;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.internal.wire.WireParser;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionList;
import io.fabric8.kubernetes.client.Config;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Reads an API server, or stands in for discovery on fabric8's own mock server, which has none.
 *
 * <p>A missing root document is not enough to recognise it, since a gateway gives a 404 too. Either
 * the mock made the client, or its {@code /version} has to be one that no API server sends. Kinds
 * then come from fabric8's model classes, from the stored CRDs in CRUD mode, and from asking for a
 * group version by name.
 */
public final class MockAwareDiscovery {
  private static final String CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

  private final Documents documents;
  private final DiscoveryReader reader;
  private final DeletedCrds deleted;
  private final Map<GroupVersion, List<RestMapping>> asked = new LinkedHashMap<>();
  private volatile boolean recognised;
  private Catalog catalog = Catalog.EMPTY;

  /**
   * Creates a source.
   *
   * @param briefTimeoutNanos the timeout of a document that need not hold up the rest of a read
   */
  public MockAwareDiscovery(
      Transport transport,
      Scheduler scheduler,
      Config config,
      DeletedCrds deleted,
      long briefTimeoutNanos) {
    this.deleted = deleted;
    recognised = MockContexts.isFabric8s(config);
    documents = new Documents(transport, scheduler, briefTimeoutNanos);
    reader = new DiscoveryReader(documents, scheduler, Holds.of(config), deleted);
  }

  /** Whether the server is known to be fabric8's mock. Any thread may ask. */
  public boolean isFabric8sMock() {
    return recognised;
  }

  /**
   * Starts a read, and returns at once. Reads never overlap. A failure is a result with an error.
   *
   * @param proofFor is shown what the read has found, and says what is still to be proven absent
   */
  public CompletableFuture<ReadResult> read(
      ReadScope scope, Function<Catalog, ProofRequest> proofFor) {
    return reader
        .read(scope, proofFor)
        .thenComposeAsync(
            result -> {
              if (!result.catalog().groups().isEmpty() || result.error() == null) {
                return CompletableFuture.completedFuture(result);
              }
              // The CRUD mock answers with a list of its stored objects, and the other with a 404.
              if (result.error() instanceof NoApiFound found
                  && (found.kind == null || found.kind.equals("List"))) {
                return recognise()
                    .thenCompose(
                        mock ->
                            mock ? readMock(scope, found.kind != null, proofFor) : failed(found));
              }
              return failed(result.error());
            },
            documents);
  }

  private CompletableFuture<ReadResult> failed(Throwable error) {
    return CompletableFuture.completedFuture(
        ReadResult.of(catalog, error, Completeness.UNCHECKED, ReadResult.NONE.pace()));
  }

  private CompletableFuture<Boolean> recognise() {
    if (recognised) {
      return CompletableFuture.completedFuture(true);
    }
    return documents
        .get("/version")
        .thenApply(reply -> documents.decode("/version", reply, Wire.ServerVersion.class))
        .handle(
            (version, error) -> {
              recognised =
                  error == null && ("0".equals(version.major()) || "List".equals(version.kind()));
              return recognised;
            });
  }

  private CompletableFuture<ReadResult> readMock(
      ReadScope scope, boolean crud, Function<Catalog, ProofRequest> proofFor) {
    Set<GroupVersion> wanted = new LinkedHashSet<>(scope.named());
    asked.keySet().stream().filter(where -> scope.includes(where.group())).forEach(wanted::add);
    wanted.removeIf(where -> where.isWholeGroup() || !where.isSafe());
    CompletableFuture<List<RestMapping>> stored =
        crud
            ? documents.get(CRDS).thenApply(this::storedCrds)
            : CompletableFuture.completedFuture(List.of());
    for (GroupVersion where : wanted) {
      stored = stored.thenCompose(crds -> ask(where, crud).thenApply(asked -> crds));
    }
    return stored
        .thenApply(
            crds -> {
              Set<RestMapping> gone = new HashSet<>(catalog.snapshot().mappings());
              catalog = catalogOf(crds);
              catalog.snapshot().mappings().forEach(gone::remove);
              gone.forEach(mapping -> deleted.removed(mapping, Evidence.REPORTED_DELETED));
              // Nothing more can be proven here, but a miss still has to pay for the read.
              var unused = proofFor.apply(catalog);
              // With scripted replies every custom class is a miss, and a refusal would make tests
              // flaky.
              return ReadResult.of(
                  catalog, null, Completeness.PROVEN, new ReadResult.Pace(0, false, crud));
            })
        .exceptionallyCompose(error -> failed(Futures.causeOf(error)));
  }

  private List<RestMapping> storedCrds(Reply reply) {
    List<RestMapping> mappings = new ArrayList<>();
    for (CustomResourceDefinition crd :
        documents.decode(CRDS, reply, CustomResourceDefinitionList.class).getItems()) {
      try {
        mappings.addAll(DiscoverySnapshot.fromCrds(List.of(crd)).mappings());
      } catch (IllegalArgumentException incomplete) {
        // The mock stores CRDs that a server would refuse. Asking by name still finds their kinds.
      }
    }
    mappings.sort(Comparator.comparing(m -> m.gvk().group()));
    return mappings;
  }

  private CompletableFuture<Void> ask(GroupVersion where, boolean crud) {
    return documents
        .get(where.path())
        .thenAccept(
            reply -> {
              if (reply.code != 404) {
                Wire.ResourceList list =
                    documents.decode(where.path(), reply, Wire.ResourceList.class);
                asked.put(where, new WireParser(where.path()).legacy(where, list, true).mappings());
              } else if (crud) {
                // An expectation answers only once, so there a later 404 removes nothing.
                asked.remove(where);
              }
            });
  }

  private Catalog catalogOf(List<RestMapping> stored) {
    // What a stored CRD says is complete; the mock's answer for its version can be out of date.
    Set<String> defined = stored.stream().map(StoredCrd::nameOf).collect(toImmutableSet());
    asked.replaceAll(
        (where, mappings) ->
            mappings.stream().filter(m -> !defined.contains(StoredCrd.nameOf(m))).toList());
    asked.values().removeIf(List::isEmpty);

    Map<GroupVersion, Map<String, RestMapping>> byKind = new LinkedHashMap<>();
    for (RestMapping mapping :
        Iterables.concat(ModelKinds.all(), stored, Iterables.concat(asked.values()))) {
      Map<String, RestMapping> kinds =
          byKind.computeIfAbsent(GroupVersion.of(mapping), where -> new LinkedHashMap<>());
      kinds.values().removeIf(other -> other.gvr().equals(mapping.gvr()));
      kinds.put(mapping.gvk().kind(), mapping);
    }
    return catalog.next(
        byKind.values().stream().flatMap(kinds -> kinds.values().stream()).toList(),
        Map.of(),
        byKind.keySet().stream().map(GroupVersion::group).collect(toImmutableSet()));
  }

  /** Drops the requests in flight. */
  public void cancel() {
    documents.cancelAll();
  }
}
