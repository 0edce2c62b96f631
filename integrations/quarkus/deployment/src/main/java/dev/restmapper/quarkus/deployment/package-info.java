/** The build steps of the Quarkus extension. No class here is for applications to use. */
@NullMarked
package dev.restmapper.quarkus.deployment;

import org.jspecify.annotations.NullMarked;
