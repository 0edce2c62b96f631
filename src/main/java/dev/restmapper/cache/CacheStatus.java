package dev.restmapper.cache;

import com.google.common.collect.ImmutableSet;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The state of one kind in the cache at one moment. */
public final class CacheStatus {
  static final CacheStatus UNWATCHED =
      new CacheStatus(CacheState.UNWATCHED, "nothing has asked for it");

  private final CacheState state;
  private final String reason;
  private final boolean clusterWide;
  private final ImmutableSet<String> namespaces;
  private final @Nullable Instant lastSynced;
  private final int objectCount;

  CacheStatus(CacheState state, String reason) {
    this(state, reason, false, Set.of());
  }

  CacheStatus(CacheState state, String reason, boolean clusterWide, Set<String> namespaces) {
    this(state, reason, clusterWide, namespaces, null, 0);
  }

  private CacheStatus(
      CacheState state,
      String reason,
      boolean clusterWide,
      Set<String> namespaces,
      @Nullable Instant lastSynced,
      int objectCount) {
    this.state = state;
    this.reason = reason;
    this.clusterWide = clusterWide;
    this.namespaces = ImmutableSet.copyOf(namespaces);
    this.lastSynced = lastSynced;
    this.objectCount = objectCount;
  }

  CacheStatus with(@Nullable Instant synced, int objects) {
    return new CacheStatus(state, reason, clusterWide, namespaces, synced, objects);
  }

  /** Whether a status listener is to hear of it. A right can go while the state stays PARTIAL. */
  boolean isNewsAfter(CacheStatus earlier) {
    return state != earlier.state
        || (state == CacheState.PARTIAL && !namespaces.equals(earlier.namespaces));
  }

  /** {@return how far the cache can answer} */
  public CacheState state() {
    return state;
  }

  /** {@return why, for people to read; empty when synced} */
  public String reason() {
    return reason;
  }

  /** {@return whether one synced watch covers the whole cluster} */
  public boolean isClusterWide() {
    return clusterWide;
  }

  /** {@return the namespaces that have a synced watch of their own; empty if cluster-wide} */
  public Set<String> namespaces() {
    return namespaces;
  }

  /**
   * Tells when the kind was last known to be up to date, in the namespaces that may be read.
   *
   * @return the time of this status while it is SYNCED or PARTIAL; empty if it never was
   */
  public Optional<Instant> lastSynced() {
    return Optional.ofNullable(lastSynced);
  }

  /** {@return how many objects the store holds, whether or not it is up to date} */
  public int objectCount() {
    return objectCount;
  }

  @Override
  public String toString() {
    return state
        + (namespaces.isEmpty() ? "" : " in " + namespaces)
        + (reason.isEmpty() ? "" : ": " + reason);
  }
}
