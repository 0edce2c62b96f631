/** The types of kinds, and how they shape an object, for the mock server. Not API. */
@NullMarked
package dev.restmapper.internal.mock.schema;

import org.jspecify.annotations.NullMarked;
