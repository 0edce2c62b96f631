/** When to read discovery: waiters, the reload limit, re-checks, back-off and the poll. Not API. */
@NullMarked
package dev.restmapper.internal.refresh;

import org.jspecify.annotations.NullMarked;
