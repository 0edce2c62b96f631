package dev.restmapper.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BadPropertyTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      Applications.withNoServer()
          .overrideConfigKey("quarkus.restmapper.timeout", "0")
          .assertException(
              error -> assertThat(error).hasMessageContaining("quarkus.restmapper.timeout"));

  @Test
  void failsTheStart() {
    fail("The application started");
  }
}
