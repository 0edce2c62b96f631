package dev.restmapper.internal.mock;

import static java.util.Objects.requireNonNull;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is served: the built-in kinds, those of the stored CRDs, and those declared by a test. */
final class Catalog {
  private final Store store;
  private final Map<String, CustomResourceDefinition> crds = new HashMap<>();
  private final List<RestMapping> declared = new ArrayList<>();

  /** In a server's order. It is null from a change until the next use. */
  private @Nullable Map<GroupVersionResource, ResourceType> served;

  Catalog(Store store) {
    this.store = store;
    store.observe(this::follow);
  }

  private void follow(Store.Change change) {
    if (change.key().table().equals(ResourceType.CRDS)) {
      StoredObject crd = change.after();
      crds.compute(
          change.key().name(),
          (name, old) ->
              crd == null ? null : Json.convert(crd.json(), CustomResourceDefinition.class));
      served = null;
    }
  }

  void declare(RestMapping mapping) {
    declared.add(mapping);
    served = null;
  }

  List<RestMapping> declared() {
    return List.copyOf(declared);
  }

  void declareOnly(List<RestMapping> mappings) {
    declared.clear();
    declared.addAll(mappings);
    served = null;
  }

  List<RestMapping> mappings() {
    return served().values().stream().map(ResourceType::mapping).toList();
  }

  Optional<ResourceType> find(GroupVersionResource resource) {
    return Optional.ofNullable(served().get(resource));
  }

  Optional<ResourceType> find(String apiVersion, String kind) {
    return served().values().stream()
        .filter(type -> type.kind().equals(kind) && type.apiVersion().equals(apiVersion))
        .findFirst();
  }

  private Map<GroupVersionResource, ResourceType> served() {
    if (served == null) {
      Map<GroupVersionResource, ResourceType> all = new LinkedHashMap<>();
      for (RestMapping mapping : BuiltInKinds.all()) {
        all.put(mapping.gvr(), ResourceType.ofBuiltIn(mapping));
      }
      for (RestMapping mapping : DiscoverySnapshot.fromCrds(crds.values()).mappings()) {
        all.putIfAbsent(mapping.gvr(), ResourceType.ofCustom(mapping, crdOf(mapping.gvr())));
      }
      for (RestMapping mapping : declared) {
        if (all.values().stream().noneMatch(type -> type.mapping().gvk().equals(mapping.gvk()))) {
          all.putIfAbsent(mapping.gvr(), ResourceType.ofCustom(mapping, JsonObject.EMPTY));
        }
      }
      served = all;
    }
    return served;
  }

  private JsonObject crdOf(GroupVersionResource resource) {
    ObjectKey key =
        new ObjectKey(ResourceType.CRDS, "", resource.resource() + "." + resource.group());
    return requireNonNull(store.get(key)).json();
  }
}
