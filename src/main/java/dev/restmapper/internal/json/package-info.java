/** Immutable JSON values, for code that handles objects of any kind. Not API. */
@NullMarked
package dev.restmapper.internal.json;

import org.jspecify.annotations.NullMarked;
