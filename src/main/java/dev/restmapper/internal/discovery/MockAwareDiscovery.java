package dev.restmapper.internal.discovery;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Iterables;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Transport;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.internal.wire.WireParser;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionList;
import io.fabric8.kubernetes.client.Config;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Reads an API server, or stands in for discovery on fabric8's own mock server, which has none. No
 * other class knows about that mock.
 *
 * <p>A missing root document is not enough to recognise it, since a gateway gives a 404 too. Either
 * the mock made the client, or its {@code /version} has to be one that no API server sends. Kinds
 * then come from fabric8's model classes, from the stored CRDs in CRUD mode, and from asking for a
 * group version by name.
 */
public final class MockAwareDiscovery implements DiscoverySource {
  private static final String MOCKS_CONTEXT = "fabric8-mock-server-context";
  private static final String CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

  private final Documents documents;
  private final DiscoveryReader reader;
  private final Map<GroupVersion, List<RestMapping>> asked = new LinkedHashMap<>();
  private boolean recognised;
  private Catalog catalog = Catalog.EMPTY;

  public MockAwareDiscovery(
      Config config, Transport transport, Scheduler scheduler, DeletedCrds deleted) {
    NamedContext context = config.getCurrentContext();
    recognised = context != null && MOCKS_CONTEXT.equals(context.getName());
    documents = new Documents(transport, scheduler);
    // A mock that has discovery is still one server, so a test need not wait for others to agree.
    reader = new DiscoveryReader(documents, scheduler, !recognised, deleted);
  }

  @Override
  public CompletableFuture<Reading> read(
      ReadScope scope, Function<Catalog, ProofRequest> proofFor) {
    return reader
        .read(scope, proofFor)
        .thenComposeAsync(
            reading -> {
              if (!reading.catalog().groups().isEmpty() || reading.error() == null) {
                return CompletableFuture.completedFuture(reading);
              }
              // The CRUD mock answers with a list of its stored objects, and the other with a 404.
              if (reading.error() instanceof NoApiFound found
                  && (found.kind == null || found.kind.equals("List"))) {
                return recognise()
                    .thenCompose(
                        mock ->
                            mock ? readMock(scope, found.kind != null, proofFor) : failed(found));
              }
              return failed(reading.error());
            },
            documents);
  }

  private CompletableFuture<Reading> failed(Throwable error) {
    return CompletableFuture.completedFuture(
        new Reading(
            catalog, error, false, Map.of(), Reading.Unfinished.NOTHING, Reading.NONE.pace()));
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

  private CompletableFuture<Reading> readMock(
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
              catalog = catalogOf(crds);
              // Nothing more can be proven here, but a miss still has to pay for the read.
              var unused = proofFor.apply(catalog);
              // With scripted replies every custom class is a miss, and a refusal would make tests
              // flaky.
              return new Reading(
                  catalog,
                  null,
                  true,
                  Map.of(),
                  Reading.Unfinished.NOTHING,
                  new Reading.Pace(0, false, crud));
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
    Set<String> defined =
        stored.stream().map(MockAwareDiscovery::crdName).collect(toImmutableSet());
    asked.replaceAll(
        (where, mappings) -> mappings.stream().filter(m -> !defined.contains(crdName(m))).toList());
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

  private static String crdName(RestMapping mapping) {
    return mapping.gvr().resource() + "." + mapping.gvr().group();
  }

  @Override
  public void cancel() {
    reader.cancel();
  }
}
