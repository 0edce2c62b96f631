/** Stores that follow the mapper. Start at {@link dev.restmapper.cache.DynamicResourceCache}. */
@NullMarked
package dev.restmapper.cache;

import org.jspecify.annotations.NullMarked;
