package dev.restmapper.internal.discovery;

import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.RestMapping;
import java.util.Set;

/**
 * What the callers of a read need, once the root documents have answered those that they can.
 *
 * @param completeness whether somebody will rely on what the catalog lacks
 * @param documents the groups and group versions to ask for, one for each distinct miss
 * @param overdue the written mappings that are slow to come, so that their CRDs are worth reading
 */
public record ProofRequest(
    boolean completeness, Set<GroupVersion> documents, Set<RestMapping> overdue) {}
