package dev.restmapper.internal.discovery;

import dev.restmapper.internal.wire.GroupVersion;
import java.util.Set;

/**
 * What the callers of a read need, once the root documents have answered those that they can.
 *
 * @param completeness whether some caller will rely on what the catalog lacks
 * @param documents the groups and group versions to ask for, one for each distinct miss
 */
public record ProofRequest(boolean completeness, Set<GroupVersion> documents) {}
