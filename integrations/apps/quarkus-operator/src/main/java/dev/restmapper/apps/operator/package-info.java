/** An operator on quarkus-operator-sdk, with no wiring of its own. */
@NullMarked
package dev.restmapper.apps.operator;

import org.jspecify.annotations.NullMarked;
