package dev.restmapper.internal.discovery;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.mapping.RestMapping;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The CRDs that an event, or a write of our own, has just reported deleted. A server that lacks one
 * of them is not behind the others, so its word needs no second look. Thread-safe.
 */
public final class DeletedCrds {
  private record Crd(String group, String plural) {}

  private final Scheduler ticker;

  /** A mapping that was seen before this time belongs to the deleted CRD, not to a successor. */
  private final Map<Crd, Long> ownsMappingsUntil = new HashMap<>();

  public DeletedCrds(Scheduler ticker) {
    this.ticker = ticker;
  }

  /** Notes a deletion. A server that trails may show the CRD for a little longer. */
  public synchronized void deleted(String group, String plural) {
    long now = ticker.nanoTime();
    ownsMappingsUntil.values().removeIf(until -> now - until > AbsenceRule.TRAIL_NANOS);
    ownsMappingsUntil.put(new Crd(group, plural), now + AbsenceRule.TRAIL_NANOS);
  }

  /** Notes that a CRD, or any in the group if the plural is null, may have been created again. */
  public synchronized void written(String group, @Nullable String plural) {
    long now = ticker.nanoTime();
    ownsMappingsUntil.replaceAll(
        (crd, until) ->
            crd.group().equals(group)
                    && (plural == null || crd.plural().equals(plural))
                    && until - now > 0
                ? now
                : until);
  }

  synchronized Set<String> groups() {
    return ownsMappingsUntil.keySet().stream().map(Crd::group).collect(toImmutableSet());
  }

  /** Whether a mapping that was first seen at that time belongs to a deleted CRD. */
  synchronized boolean covers(RestMapping mapping, long seenAt) {
    Long until = ownsMappingsUntil.get(new Crd(mapping.gvr().group(), mapping.gvr().resource()));
    return until != null && until - seenAt > 0;
  }
}
