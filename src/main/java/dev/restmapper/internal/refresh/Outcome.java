package dev.restmapper.internal.refresh;

import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.Reading;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a waiter is to answer from. A hit in the catalog stands, whatever went wrong.
 *
 * @param error why a miss is not known to be an absence; null if it is one
 * @param retryAfter when a reload is next allowed, if one was refused
 */
public record Outcome(Catalog catalog, @Nullable Throwable error, @Nullable Duration retryAfter) {
  static Outcome of(Reading reading) {
    return new Outcome(reading.catalog(), reading.error(), null);
  }
}
