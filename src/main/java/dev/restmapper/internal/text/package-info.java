/** Makes outside text fit for a message. Not API. */
@NullMarked
package dev.restmapper.internal.text;

import org.jspecify.annotations.NullMarked;
