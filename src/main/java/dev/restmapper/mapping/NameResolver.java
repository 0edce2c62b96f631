package dev.restmapper.mapping;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** kubectl's rules for a name such as {@code deploy.v1.apps}. */
final class NameResolver {
  /** One way to split the text at its dots. */
  private record Reading(String name, String version, String group) {}

  private record Match(Reading reading, RestMapping mapping) {}

  private final MappingIndex index;
  private final Outages outages;
  private final PartialLookup partial;
  private final Misses misses;

  NameResolver(MappingIndex index, Outages outages, PartialLookup partial, Misses misses) {
    this.index = index;
    this.outages = outages;
    this.partial = partial;
    this.misses = misses;
  }

  RestMapping resolve(String text) {
    return match(text).mapping();
  }

  List<RestMapping> resolveAll(String text) {
    Match match = match(text);
    Reading reading = match.reading();
    List<RestMapping> named = new ArrayList<>(index.named(Names.lower(reading.name())));
    named.addAll(index.shortNamed(reading.name()));
    named.sort(Comparator.comparingInt(index::groupPosition));
    boolean exactGroup =
        !reading.group().isEmpty() && match.mapping().gvk().group().equals(reading.group());
    List<RestMapping> all = new ArrayList<>(List.of(match.mapping()));
    for (RestMapping other : PartialLookup.inVersion(named, reading.version())) {
      String group = other.gvk().group();
      if (exactGroup ? group.equals(reading.group()) : group.startsWith(reading.group())) {
        all.add(other);
      }
    }
    return MappingIndex.oneForEachResource(all);
  }

  private Match match(String text) {
    List<Reading> readings = readings(Names.checkNotEmpty(text, "name"));
    for (Reading reading : readings) {
      List<RestMapping> found = asResource(reading, text);
      if (!found.isEmpty()) {
        return new Match(reading, found.get(0));
      }
    }
    for (Reading reading : readings) {
      List<RestMapping> found =
          PartialLookup.inVersion(
              index.versionsOf(reading.group(), reading.name()), reading.version());
      if (!found.isEmpty()) {
        return new Match(reading, found.get(0));
      }
    }
    Reading last = readings.get(readings.size() - 1);
    if (!last.group().isEmpty()) {
      outages.checkPrefix(last.group(), text);
    }
    throw misses.noResource(text, last.name());
  }

  private static List<Reading> readings(String text) {
    int first = text.indexOf('.');
    if (first < 0) {
      return List.of(new Reading(text, "", ""));
    }
    String name = text.substring(0, first);
    Reading unversioned = new Reading(name, "", text.substring(first + 1));
    int second = text.indexOf('.', first + 1);
    return second < 0
        ? List.of(unversioned)
        : List.of(
            new Reading(name, text.substring(first + 1, second), text.substring(second + 1)),
            unversioned);
  }

  private List<RestMapping> asResource(Reading reading, String text) {
    RestMapping full = expandShortName(reading, text);
    return full == null
        ? partial.matches(reading.group(), reading.version(), reading.name(), text)
        : partial.matches(full.gvr().group(), reading.version(), full.gvr().resource(), text);
  }

  private @Nullable RestMapping expandShortName(Reading reading, String text) {
    String name = reading.name();
    String group = reading.group();
    List<RestMapping> holders = index.shortNamed(name);
    if (holders.isEmpty()
        || !(group.isEmpty() ? index.named(name) : index.named(group, name)).isEmpty()) {
      return null;
    }
    if (group.isEmpty()) {
      return holders.get(0);
    }
    RestMapping inGroup = index.shortNamed(group, name);
    if (inGroup != null) {
      return inGroup;
    }
    outages.check(group, reading.version(), text);
    return Iterables.getFirst(PartialLookup.withPrefix(holders, group), null);
  }
}
