/** Reads YAML and JSON as kubectl does. Not API. */
@NullMarked
package dev.restmapper.internal.yaml;

import org.jspecify.annotations.NullMarked;
