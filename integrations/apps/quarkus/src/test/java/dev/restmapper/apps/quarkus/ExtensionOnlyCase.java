package dev.restmapper.apps.quarkus;

import dev.restmapper.testing.DiscoveryMockExtension;
import io.quarkus.test.junit.QuarkusTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** It is meant to fail. */
@QuarkusTest
@ExtendWith(DiscoveryMockExtension.class)
class ExtensionOnlyCase {
  @Test
  void neverRuns() {}
}
