package dev.restmapper.quarkus.deployment;

import io.quarkus.test.QuarkusUnitTest;

/** Small applications with neither Micrometer nor health checks. */
final class Applications {
  private Applications() {}

  /** Nothing listens on this port. */
  static final String NOWHERE = "http://127.0.0.1:1/";

  static QuarkusUnitTest withNoServer(Class<?>... beans) {
    return new QuarkusUnitTest()
        .withApplicationRoot(jar -> jar.addClass(Applications.class).addClasses(beans))
        .overrideConfigKey("quarkus.devservices.enabled", "false")
        .overrideConfigKey("quarkus.kubernetes-client.api-server-url", NOWHERE);
  }
}
