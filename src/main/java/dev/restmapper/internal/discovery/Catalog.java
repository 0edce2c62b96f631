package dev.restmapper.internal.discovery;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.restmapper.internal.wire.Contents;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A snapshot, with what a snapshot does not hold.
 *
 * @param failures why each unavailable group version is so
 * @param groups the groups that the server lists, even with no resources
 */
public record Catalog(
    DiscoverySnapshot snapshot, Map<String, Throwable> failures, Set<String> groups) {
  public static final Catalog EMPTY =
      new Catalog(DiscoverySnapshot.of(List.of()), Map.of(), Set.of());

  /** What follows this catalog after a read. A failing group version keeps its mappings. */
  Catalog next(Map<GroupVersion, Contents> listed) {
    List<RestMapping> mappings = new ArrayList<>(snapshot.mappings().size());
    Map<String, Throwable> failed = new LinkedHashMap<>();
    Supplier<Map<GroupVersion, List<RestMapping>>> last =
        Suppliers.memoize(
            () -> snapshot.mappings().stream().collect(Collectors.groupingBy(GroupVersion::of)));
    listed.forEach(
        (where, contents) -> {
          if (contents.failure() == null) {
            mappings.addAll(contents.mappings());
          } else {
            failed.put(where.toString(), contents.failure());
            mappings.addAll(last.get().getOrDefault(where, List.of()));
          }
        });
    return with(
        mappings,
        failed,
        listed.keySet().stream().map(GroupVersion::group).collect(toImmutableSet()));
  }

  /** Takes what {@code next} adds or changes, reorders nothing, and removes only {@code gone}. */
  Catalog withAdditionsOf(Catalog next, Set<GroupVersionResource> gone) {
    Map<GroupVersionResource, RestMapping> merged = new LinkedHashMap<>();
    for (RestMapping mapping : Iterables.concat(snapshot.mappings(), next.snapshot.mappings())) {
      merged.put(mapping.gvr(), mapping);
    }
    merged.keySet().removeAll(gone);
    return with(
        List.copyOf(merged.values()),
        next.failures,
        Sets.union(groups, next.groups).immutableCopy());
  }

  /** The resources that {@code next} no longer has. */
  Set<GroupVersionResource> missingFrom(Catalog next) {
    if (snapshot.mappings().isEmpty() || snapshot.mappings().equals(next.snapshot.mappings())) {
      return Set.of();
    }
    Set<GroupVersionResource> missing =
        new HashSet<>(Lists.transform(snapshot.mappings(), RestMapping::gvr));
    next.snapshot.mappings().forEach(mapping -> missing.remove(mapping.gvr()));
    return missing;
  }

  private Catalog with(
      List<RestMapping> mappings, Map<String, Throwable> failed, Set<String> names) {
    if (mappings.equals(snapshot.mappings())
        && failed.keySet().equals(snapshot.unavailableGroupVersions())) {
      return new Catalog(snapshot, failed, names);
    }

    return new Catalog(DiscoverySnapshot.of(mappings, failed.keySet()), failed, names);
  }
}
