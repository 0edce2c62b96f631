package dev.restmapper.client;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.CharMatcher;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The items of a list, and the kinds that its own CRDs define. */
final class Manifest {
  private record Definition(int index, RestMapping mapping) {}

  private final List<HasMetadata> items;
  private final Router router;
  private final Map<List<String>, Definition> definitions = new HashMap<>();

  Manifest(List<HasMetadata> items, Router router, KubernetesSerialization serialization) {
    this.items = items;
    this.router = router;
    for (int i = 0; i < items.size(); i++) {
      if (key(items.get(i))
          .equals(List.of("apiextensions.k8s.io/v1", "CustomResourceDefinition"))) {
        for (RestMapping mapping : DefinitionWrites.servedBy(items.get(i), serialization)) {
          definitions.putIfAbsent(
              List.of(mapping.gvk().apiVersion(), mapping.gvk().kind()),
              new Definition(i, mapping));
        }
      }
    }
  }

  private static List<String> key(HasMetadata item) {
    return List.of(nullToEmpty(item.getApiVersion()), nullToEmpty(item.getKind()));
  }

  List<HasMetadata> items() {
    return items;
  }

  boolean defines(HasMetadata item) {
    return definitions.containsKey(key(item));
  }

  /** Asks the server, and then this list's CRDs. Null means that the item's class is followed. */
  @Nullable ResourceDefinitionContext resolve(HasMetadata item, Router.Patience patience) {
    try {
      return router.contextFor(item, patience);
    } catch (NoMatchException e) {
      Definition definition = definitions.get(key(item));
      if (definition == null) {
        throw withDefinedKinds(e, item);
      }
      return definition.mapping().toContext();
    }
  }

  /** The mapper's hint knows only the server, which does not have this list's CRDs yet. */
  private NoMatchException withDefinedKinds(NoMatchException miss, HasMetadata item) {
    String defined =
        definitions.values().stream()
            .map(definition -> definition.mapping().gvk())
            .filter(gvk -> nullToEmpty(item.getApiVersion()).startsWith(gvk.group() + "/"))
            .map(GroupVersionKind::toString)
            .filter(CharMatcher.inRange(' ', '~')::matchesAllOf)
            .sorted()
            .limit(10)
            .collect(Collectors.joining(", "));
    return defined.isEmpty()
        ? miss
        : new NoKindMatchException(
            miss.getMessage() + " The CRDs in this list define " + defined + ".",
            miss.retryAfter().orElse(null));
  }

  /**
   * The indexes of the items: the CRDs that other items need, then the rest in the list's order.
   */
  List<Integer> writeOrder() {
    Set<Integer> order = new LinkedHashSet<>();
    items.stream()
        .map(item -> definitions.get(key(item)))
        .filter(Objects::nonNull)
        .map(Definition::index)
        .sorted()
        .forEach(order::add);
    IntStream.range(0, items.size()).forEach(order::add);
    return List.copyOf(order);
  }

  /** Throws if an item's kind would exist only once this list has really been written. */
  void checkDryRun() {
    for (HasMetadata item : items) {
      if (defines(item) && router.mapper().find(GroupVersionKind.of(item)).isEmpty()) {
        throw new NoKindMatchException(
            "A dry run cannot check "
                + GroupVersionKind.of(item)
                + ": its CRD is in the same list, and a dry run does not install it. Apply the CRD first.",
            null);
      }
    }
  }
}
