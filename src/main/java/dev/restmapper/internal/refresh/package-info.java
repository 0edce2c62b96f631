/** When to read discovery: single flight, token bucket, back-off, poll and CRD watch. Not API. */
@NullMarked
package dev.restmapper.internal.refresh;

import org.jspecify.annotations.NullMarked;
