/** Requests through fabric8's HTTP client, and workarounds for fabric8. Not API. */
@NullMarked
package dev.restmapper.internal.fabric8;

import org.jspecify.annotations.NullMarked;
