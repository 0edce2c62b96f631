/** A Spring Boot application with no wiring of its own. */
@NullMarked
package dev.restmapper.apps.spring;

import org.jspecify.annotations.NullMarked;
