/** An adapter for Micrometer, which is an optional dependency. */
@NullMarked
package dev.restmapper.micrometer;

import org.jspecify.annotations.NullMarked;
