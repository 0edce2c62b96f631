package dev.restmapper.support;

import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.internal.wire.DiscoveryDocuments;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Lets the simulated server write its documents as the mock server does. */
public final class ServedDocuments {
  private ServedDocuments() {}

  /** The body for a discovery path, if the path is served. */
  public static Optional<String> body(
      ApiPath path, List<RestMapping> mappings, Set<String> staleGroups, boolean aggregated) {
    var documents = new DiscoveryDocuments(mappings, staleGroups);
    if (!path.version().isEmpty()) {
      return documents.legacyVersion(path.group(), path.version());
    }
    if (!path.group().isEmpty()) {
      return documents.legacyGroup(path.group());
    }
    return Optional.of(
        aggregated ? documents.aggregated(path.core()) : documents.legacyRoot(path.core()));
  }
}
