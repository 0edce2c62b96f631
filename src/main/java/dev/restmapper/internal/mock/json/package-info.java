/** Request bodies, label selectors and error replies, for the mock server. Not API. */
@NullMarked
package dev.restmapper.internal.mock.json;

import org.jspecify.annotations.NullMarked;
