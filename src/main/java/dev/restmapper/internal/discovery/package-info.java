/** How to read discovery: HTTP and the wire forms, giving a snapshot. Not API. */
@NullMarked
package dev.restmapper.internal.discovery;

import org.jspecify.annotations.NullMarked;
