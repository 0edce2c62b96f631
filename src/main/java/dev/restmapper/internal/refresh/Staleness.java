package dev.restmapper.internal.refresh;

import com.google.common.collect.Sets;
import dev.restmapper.internal.discovery.ReadScope;
import java.util.Set;

/** The groups that must be read again before they answer. */
public record Staleness(boolean all, Set<String> groups) {
  static final Staleness NONE = new Staleness(false, Set.of());
  static final Staleness ALL = new Staleness(true, Set.of());

  Staleness plus(Staleness other) {
    if (all || other.all || groups.size() > ReadScope.MOST_NAMES) {
      return ALL;
    }
    return groups.containsAll(other.groups)
        ? this
        : new Staleness(false, Sets.union(groups, other.groups).immutableCopy());
  }

  boolean isEmpty() {
    return !all && groups.isEmpty();
  }

  public boolean includes(String group) {
    return all || groups.contains(group);
  }

  boolean touches(ReadScope scope) {
    return all || (!groups.isEmpty() && groups.stream().anyMatch(scope::includes));
  }

  ReadScope scope() {
    return all ? ReadScope.ALL : ReadScope.groups(groups);
  }
}
