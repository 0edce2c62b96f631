/** Time, threads, back-off and the token bucket. Not API. */
@NullMarked
package dev.restmapper.internal.concurrent;

import org.jspecify.annotations.NullMarked;
