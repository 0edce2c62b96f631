package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The finished {@link KindOptions} of one kind. Text that was not given is empty. */
record KindSpec(
    String version,
    boolean pinned,
    String labelSelector,
    String fieldSelector,
    boolean metadataOnly,
    ImmutableMap<String, Function<GenericKubernetesResource, List<String>>> indexes) {

  /**
   * The kind in its chosen version. Empty if it has none, or that one is not served. Only the lack
   * of a pinned version makes the mapper reload.
   */
  Optional<RestMapping> findChosen(DynamicRestMapper mapper, GroupKind kind) {
    if (version.isEmpty()) {
      return Optional.empty();
    }
    GroupVersionKind chosen = new GroupVersionKind(kind.group(), version, kind.kind());
    return !pinned
            && MapperInternals.of(mapper).current(kind, version, true) instanceof Presence.Absent
        ? Optional.empty()
        : mapper.find(chosen);
  }

  /** Says why a kind with this mapping cannot be read at all, if that is so. */
  Optional<String> whyUnreadable(RestMapping mapping) {
    return !pinned || version.equals(mapping.gvk().version())
        ? Optional.empty()
        : Optional.of(
            "its pinned version "
                + version
                + " is not served; the server prefers "
                + mapping.gvk().apiVersion());
  }

  /** Says why a kind with this mapping cannot be cached, if that is so. */
  Optional<String> whyUnwatchable(RestMapping mapping) {
    // A server that lists no verbs at all has not said that these two are missing.
    if (mapping.verbs().isEmpty() || mapping.verbs().containsAll(List.of("list", "watch"))) {
      return whyUnreadable(mapping);
    }
    return Optional.of(
        mapping.gvr() + " cannot be listed and watched: its verbs are " + mapping.verbs());
  }

  boolean hasSelector() {
    return !labelSelector.isEmpty() || !fieldSelector.isEmpty();
  }

  Selection selection(RestMapping mapping, @Nullable String namespace) {
    return new Selection(mapping.gvr(), namespace, labelSelector, fieldSelector, metadataOnly);
  }

  /** The same objects, for a request that only counts them or looks at their versions. */
  Selection metadataSelection(RestMapping mapping, @Nullable String namespace) {
    return new Selection(mapping.gvr(), namespace, labelSelector, fieldSelector, true);
  }

  void checkIndex(GroupKind kind, String index) {
    checkArgument(
        indexes.containsKey(index),
        "%s has no index named \"%s\"; the builder gave it %s",
        kind,
        index,
        indexes.isEmpty() ? "none" : indexes.keySet());
  }
}
