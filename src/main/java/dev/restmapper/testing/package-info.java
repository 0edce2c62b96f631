/**
 * A mock API server with real discovery, for users' unit tests. It needs fabric8's {@code
 * kubernetes-server-mock}, and the extension needs JUnit 5.
 */
@NullMarked
package dev.restmapper.testing;

import org.jspecify.annotations.NullMarked;
