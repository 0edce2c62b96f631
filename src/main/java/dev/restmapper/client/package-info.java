/** A fabric8 client that looks kinds up through the mapper. */
@NullMarked
package dev.restmapper.client;

import org.jspecify.annotations.NullMarked;
