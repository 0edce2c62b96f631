/** A Quarkus application with no wiring of its own. */
@NullMarked
package dev.restmapper.apps.quarkus;

import org.jspecify.annotations.NullMarked;
