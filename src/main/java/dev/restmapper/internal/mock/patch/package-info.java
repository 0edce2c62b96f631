/** JSON, merge and strategic merge patches, for the mock server. Not API. */
@NullMarked
package dev.restmapper.internal.mock.patch;

import org.jspecify.annotations.NullMarked;
