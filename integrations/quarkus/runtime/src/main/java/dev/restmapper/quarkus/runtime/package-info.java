/** The beans of the Quarkus extension. No class here is for applications to use. */
@NullMarked
package dev.restmapper.quarkus.runtime;

import org.jspecify.annotations.NullMarked;
