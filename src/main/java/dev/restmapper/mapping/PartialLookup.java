package dev.restmapper.mapping;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** client-go's rules for a resource whose group or version is left out. */
final class PartialLookup {
  private final MappingIndex index;
  private final Outages outages;

  PartialLookup(MappingIndex index, Outages outages) {
    this.index = index;
    this.outages = outages;
  }

  /**
   * Returns the matches in discovery order. Throws if the group named is unavailable and has no
   * match, so that a longer group never answers in its place.
   */
  List<RestMapping> matches(String group, String version, String resource, Object query) {
    String name = Names.lower(resource);
    if (group.isEmpty()) {
      return inVersion(index.named(name), version);
    }
    List<RestMapping> exact = inVersion(index.named(group, name), version);
    if (!exact.isEmpty()) {
      return exact;
    }
    outages.check(group, version, query);
    return Names.isAnyVersion(version) ? withPrefix(index.named(name), group) : exact;
  }

  static List<RestMapping> inVersion(List<RestMapping> mappings, String version) {
    return Names.isAnyVersion(version)
        ? mappings
        : filter(mappings, m -> m.gvk().version().equals(version));
  }

  static List<RestMapping> withPrefix(List<RestMapping> mappings, String groupPrefix) {
    return filter(mappings, m -> m.gvk().group().startsWith(groupPrefix));
  }

  private static List<RestMapping> filter(List<RestMapping> mappings, Predicate<RestMapping> test) {
    List<RestMapping> kept = new ArrayList<>();
    for (RestMapping mapping : mappings) {
      if (test.test(mapping)) {
        kept.add(mapping);
      }
    }
    return kept;
  }
}
