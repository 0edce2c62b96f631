package dev.restmapper.mapping;

import dev.restmapper.internal.text.Text;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes no-match errors that say what is near. The scans wait until a message is read. */
final class Misses {
  private static final int MAX_LISTED = 5;

  private final MappingIndex index;
  private final Outages outages;

  Misses(MappingIndex index, Outages outages) {
    this.index = index;
    this.outages = outages;
  }

  NoKindMatchException noKind(Object query, GroupKind kind) {
    return new NoKindMatchException(
        () -> "No kind matches " + Names.quote(query) + "." + nearKind(kind));
  }

  /** For a query in a group that could be read. */
  NoResourceMatchException noResourceInGroup(Object query, String name) {
    return new NoResourceMatchException(() -> describe(query, name));
  }

  /** For a query that an unavailable group might have answered. */
  NoResourceMatchException noResource(Object query, String name) {
    Set<String> down = outages.groupVersions();
    String unread =
        down.isEmpty() ? "" : " These could not be read: " + String.join(", ", down) + ".";
    return new NoResourceMatchException(() -> describe(query, name) + unread);
  }

  private String describe(Object query, String name) {
    return "No resource matches " + Names.quote(query) + "." + nearResource(Names.lower(name));
  }

  private String nearKind(GroupKind wanted) {
    List<RestMapping> versions = index.versionsOf(wanted.group(), wanted.kind());
    if (!versions.isEmpty()) {
      return sentence(" It is served in ", versions.stream().map(m -> m.gvk().apiVersion()), ".");
    }
    String name = Names.lower(wanted.kind());
    List<RestMapping> group =
        index.mappings().stream().filter(m -> m.gvk().group().equals(wanted.group())).toList();
    Predicate<RestMapping> sameName =
        m ->
            m.gvk().kind().equalsIgnoreCase(name)
                || m.gvr().resource().equals(name)
                || m.shortNames().contains(name);
    List<RestMapping> near = group.stream().filter(sameName).toList();
    if (near.isEmpty()) {
      near = index.mappings().stream().filter(sameName).toList();
    }
    if (near.isEmpty()) {
      near =
          Spelling.closest(name, group.isEmpty() ? index.mappings() : group, m -> m.gvk().kind());
    }
    if (near.isEmpty() && group.isEmpty()) {
      return " This snapshot has nothing in that group: is its CRD missing?";
    }
    return sentence(" Did you mean ", near.stream().map(m -> m.gvk().toString()), "?");
  }

  private String nearResource(String name) {
    List<RestMapping> near = index.named(name);
    if (near.isEmpty()) {
      near = index.shortNamed(name);
    }
    if (near.isEmpty()) {
      near = Spelling.closest(name, index.mappings(), m -> m.gvr().resource());
    }
    if (near.isEmpty()) {
      near = Spelling.closest(name, index.mappings(), RestMapping::singular);
    }
    return sentence(" Did you mean ", near.stream().map(m -> m.gvr().toString()), "?");
  }

  private static String sentence(String start, Stream<String> items, String end) {
    String list = items.distinct().limit(MAX_LISTED).collect(Collectors.joining(" or "));
    return list.isEmpty() ? "" : start + Text.oneLine(list) + end;
  }
}
