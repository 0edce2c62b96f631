package dev.restmapper.internal.refresh;

import dev.restmapper.internal.discovery.Catalog;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a waiter has to answer from.
 *
 * @param error why a miss is not known to be an absence; null if it is one
 * @param retryAfter when a reload is next allowed, if one was refused
 */
public record Verdict(Catalog catalog, @Nullable Throwable error, @Nullable Duration retryAfter) {}
