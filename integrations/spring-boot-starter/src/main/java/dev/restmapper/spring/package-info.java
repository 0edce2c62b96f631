/** The Spring Boot starter. */
@NullMarked
package dev.restmapper.spring;

import org.jspecify.annotations.NullMarked;
