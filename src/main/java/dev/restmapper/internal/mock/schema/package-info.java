/** How the lists and maps of each kind merge, for the mock server. Not API. */
@NullMarked
package dev.restmapper.internal.mock.schema;

import org.jspecify.annotations.NullMarked;
