package dev.restmapper.internal.discovery;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.internal.wire.Contents;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.internal.wire.WireParser;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Stands in for discovery on fabric8's own mock server, which has none. Kinds come from the model
 * classes, from the stored CRDs in CRUD mode, and from asking for a group version by name.
 */
final class PlainMockReader {
  private static final String CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

  private final Documents documents;
  private final Map<GroupVersion, List<RestMapping>> asked = new LinkedHashMap<>();

  PlainMockReader(Documents documents) {
    this.documents = documents;
  }

  Map<GroupVersion, Contents> read(ReadScope scope, boolean crud) {
    List<RestMapping> stored = crud ? storedCrds() : List.of();
    Set<GroupVersion> wanted = new LinkedHashSet<>(scope.namedVersions());
    asked.keySet().stream().filter(where -> scope.includes(where.group())).forEach(wanted::add);
    for (GroupVersion where : wanted) {
      ask(where, crud);
    }
    // What a stored CRD says is complete; the mock's answer for its version can be out of date.
    Set<String> defined = stored.stream().map(PlainMockReader::crdName).collect(toImmutableSet());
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
    return ImmutableMap.copyOf(
        Maps.transformValues(byKind, kinds -> Contents.of(List.copyOf(kinds.values()))));
  }

  private static String crdName(RestMapping mapping) {
    return mapping.gvr().resource() + "." + mapping.gvr().group();
  }

  private List<RestMapping> storedCrds() {
    Reply reply = documents.receive(CRDS, documents.send(CRDS, Documents.JSON, null));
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

  private void ask(GroupVersion where, boolean crud) {
    Reply reply =
        documents.receive(where.path(), documents.send(where.path(), Documents.JSON, null));
    if (reply.code != 404) {
      Wire.ResourceList list = documents.decode(where.path(), reply, Wire.ResourceList.class);
      asked.put(where, new WireParser().legacy(where, list, true).mappings());
    } else if (crud) {
      // An expectation answers only once, so there a later 404 removes nothing.
      asked.remove(where);
    }
  }
}
