package dev.restmapper.internal.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import org.junit.jupiter.api.Test;

class ProbesTest {
  private static String describe(Throwable cause) {
    return Probes.describe(new KubernetesClientException("Operation failed", cause));
  }

  @Test
  void aCauseIsNamedOnOneLineEvenWithNoMessage() {
    assertThat(describe(new IOException("Connection\nreset"))).isEqualTo("Connection reset");
    assertThat(describe(new ClosedChannelException())).isEqualTo("ClosedChannelException");
    assertThat(describe(new KubernetesClientException("busy", 429, null))).isEqualTo("HTTP 429");
  }
}
