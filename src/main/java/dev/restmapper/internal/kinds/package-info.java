/** Whether a kind is served, for the packages above the mapper. Not API. */
@NullMarked
package dev.restmapper.internal.kinds;

import org.jspecify.annotations.NullMarked;
