/** An adapter for Java Operator SDK, which is an optional dependency. */
@NullMarked
package dev.restmapper.josdk;

import org.jspecify.annotations.NullMarked;
