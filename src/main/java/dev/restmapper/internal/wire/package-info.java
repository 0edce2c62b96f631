/** Discovery documents, to and from mappings. Not API. */
@NullMarked
package dev.restmapper.internal.wire;

import org.jspecify.annotations.NullMarked;
