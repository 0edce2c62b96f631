package dev.restmapper.cache;

import com.google.common.collect.ImmutableSet;
import java.util.Set;

/** The state of one kind in the cache at one moment. */
public final class CacheStatus {
  private final CacheState state;
  private final String reason;
  private final boolean clusterWide;
  private final ImmutableSet<String> namespaces;

  CacheStatus(CacheState state, String reason) {
    this(state, reason, false, Set.of());
  }

  CacheStatus(CacheState state, String reason, boolean clusterWide, Set<String> namespaces) {
    this.state = state;
    this.reason = reason;
    this.clusterWide = clusterWide;
    this.namespaces = ImmutableSet.copyOf(namespaces);
  }

  /** {@return how far the cache can answer} */
  public CacheState state() {
    return state;
  }

  /** {@return why, for people to read; empty when synced} */
  public String reason() {
    return reason;
  }

  /** {@return whether one synced informer covers the whole cluster} */
  public boolean isClusterWide() {
    return clusterWide;
  }

  /** {@return the namespaces that have a synced informer of their own; empty if cluster-wide} */
  public Set<String> namespaces() {
    return namespaces;
  }

  @Override
  public String toString() {
    return state
        + (namespaces.isEmpty() ? "" : " in " + namespaces)
        + (reason.isEmpty() ? "" : ": " + reason);
  }
}
