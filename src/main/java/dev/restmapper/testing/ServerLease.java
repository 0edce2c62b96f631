package dev.restmapper.testing;

import com.google.common.collect.ImmutableSet;

/**
 * One test's use of a server.
 *
 * @param end closes a server of the test's own, or resets an application's
 */
record ServerLease(ServerSetUp setUp, Runnable end) {
  static ServerLease ofNewServer() {
    DiscoveryMockServer server = DiscoveryMockServer.started();
    return new ServerLease(new ServerSetUp(server, ImmutableSet.of()), server::close);
  }
}
