/** Values, lookups and errors. Nothing here does I/O, starts a thread or reads a clock. */
@NullMarked
package dev.restmapper.mapping;

import org.jspecify.annotations.NullMarked;
