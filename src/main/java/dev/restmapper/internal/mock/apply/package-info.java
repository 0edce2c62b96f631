/** Server-side apply and the ownership of fields, for the mock server. Not API. */
@NullMarked
package dev.restmapper.internal.mock.apply;

import org.jspecify.annotations.NullMarked;
