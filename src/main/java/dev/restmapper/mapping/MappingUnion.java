package dev.restmapper.mapping;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Orders the mappings of {@link DiscoverySnapshot#plus}. */
final class MappingUnion {
  private record Resource(String group, String plural) {
    static Resource of(RestMapping mapping) {
      return new Resource(mapping.gvr().group(), mapping.gvr().resource());
    }
  }

  private MappingUnion() {}

  /**
   * Each resource keeps the places that it has in the two lists, and its versions fill them with
   * the winner's first. So no other resource moves, and no lookup of one changes its answer.
   */
  static List<RestMapping> of(List<RestMapping> base, List<RestMapping> winner) {
    ListMultimap<Resource, RestMapping> unplaced = LinkedListMultimap.create();
    Set<GroupVersionResource> seen = new HashSet<>();
    for (RestMapping mapping : Iterables.concat(winner, base)) {
      if (seen.add(mapping.gvr())) {
        unplaced.put(Resource.of(mapping), mapping);
      }
    }
    ListMultimap<String, RestMapping> byGroup =
        MultimapBuilder.linkedHashKeys().arrayListValues().build();
    for (RestMapping place : Iterables.concat(base, winner)) {
      List<RestMapping> versions = unplaced.get(Resource.of(place));
      if (!versions.isEmpty()) {
        byGroup.put(place.gvr().group(), versions.remove(0));
      }
    }
    return List.copyOf(byGroup.values());
  }
}
