/** Turns documents into objects, and keeps what their classes leave out. Not API. */
@NullMarked
package dev.restmapper.internal.manifest;

import org.jspecify.annotations.NullMarked;
