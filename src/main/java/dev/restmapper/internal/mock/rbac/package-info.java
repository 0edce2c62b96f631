/** Roles and bindings, for the mock server. Not API. */
@NullMarked
package dev.restmapper.internal.mock.rbac;

import org.jspecify.annotations.NullMarked;
