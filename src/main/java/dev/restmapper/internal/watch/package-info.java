/** Lists and watches, for the cache and the CRD watch. Not API. */
@NullMarked
package dev.restmapper.internal.watch;

import org.jspecify.annotations.NullMarked;
