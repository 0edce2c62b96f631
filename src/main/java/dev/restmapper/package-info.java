/** The live mapper. Start at {@link dev.restmapper.DynamicRestMapper}. */
@NullMarked
package dev.restmapper;

import org.jspecify.annotations.NullMarked;
