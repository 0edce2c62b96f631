/**
 * Applies, prunes and waits for objects of any kind. Start at {@link
 * dev.restmapper.apply.ApplySet}.
 */
@NullMarked
package dev.restmapper.apply;

import org.jspecify.annotations.NullMarked;
