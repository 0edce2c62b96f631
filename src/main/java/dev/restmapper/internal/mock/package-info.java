/** What the mock server does with objects, apart from HTTP. Not API. */
@NullMarked
package dev.restmapper.internal.mock;

import org.jspecify.annotations.NullMarked;
