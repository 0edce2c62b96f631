/** What a server refuses as invalid, for the mock server. Not API. */
@NullMarked
package dev.restmapper.internal.mock.validation;

import org.jspecify.annotations.NullMarked;
