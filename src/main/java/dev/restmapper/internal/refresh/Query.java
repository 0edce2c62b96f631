package dev.restmapper.internal.refresh;

import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.mapping.DiscoverySnapshot;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A lookup that the current snapshot could not answer.
 *
 * @param scope where its answer could be
 * @param isHit whether a snapshot answers it; null if it wants the snapshot as a whole
 */
public record Query(ReadScope scope, @Nullable Predicate<DiscoverySnapshot> isHit) {
  public static final Query WHOLE = new Query(ReadScope.ALL, null);
}
