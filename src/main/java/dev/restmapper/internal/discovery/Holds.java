package dev.restmapper.internal.discovery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.fabric8.MockContexts;
import io.fabric8.kubernetes.client.Config;

/**
 * How long we allow for servers to disagree, in nanoseconds.
 *
 * @param maxServerLag how long a healthy server can lack a CRD that another already lists
 * @param registeredVersion how long a version can give 404 although its group names it. It has an
 *     end because a CRD that is re-created and never established looks the same
 * @param builtIn how long every read has to deny a built-in mapping. Servers differ in those for as
 *     long as an upgrade lasts, and keeping one too long costs only a 404
 * @param loading how long discovery can stand still on a server that is loading its CRDs
 */
public record Holds(long maxServerLag, long registeredVersion, long builtIn, long loading) {
  private static final Holds NONE = new Holds(0, 0, 0, 0);
  private static final Holds CLUSTER =
      new Holds(
          MILLISECONDS.toNanos(1500),
          SECONDS.toNanos(90),
          MINUTES.toNanos(4),
          MILLISECONDS.toNanos(2500));

  /** A client that a mock server has made talks to one server, which never starts or lags. */
  public static Holds of(Config config) {
    return MockContexts.isAnyMock(config) ? NONE : CLUSTER;
  }

  boolean isMock() {
    return maxServerLag == 0;
  }
}
