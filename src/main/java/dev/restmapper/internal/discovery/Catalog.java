package dev.restmapper.internal.discovery;

import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A snapshot, with what a snapshot does not hold.
 *
 * @param failures why each unavailable group version is so
 * @param groups the groups that are served, even with no resources
 */
public record Catalog(
    DiscoverySnapshot snapshot, Map<GroupVersion, Throwable> failures, Set<String> groups) {
  public static final Catalog EMPTY =
      new Catalog(DiscoverySnapshot.of(List.of()), Map.of(), Set.of());

  /** The catalog that follows this one. It keeps the snapshot if that would be equal. */
  Catalog next(
      List<RestMapping> mappings, Map<GroupVersion, Throwable> failed, Set<String> served) {
    if (mappings.equals(snapshot.mappings()) && failed.keySet().equals(failures.keySet())) {
      return new Catalog(snapshot, failed, served);
    }
    Set<String> unavailable = new LinkedHashSet<>();
    failed.keySet().forEach(where -> unavailable.add(where.toString()));
    return new Catalog(DiscoverySnapshot.of(mappings, unavailable), failed, served);
  }
}
