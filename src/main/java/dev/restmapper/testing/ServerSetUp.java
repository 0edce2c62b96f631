package dev.restmapper.testing;

import com.google.common.collect.ImmutableSet;
import java.util.stream.Stream;

/**
 * Applies the options of {@link DiscoveryMock} to a server.
 *
 * @param installed the files whose CRDs the server has already
 */
record ServerSetUp(DiscoveryMockServer server, ImmutableSet<String> installed) {
  void apply(DiscoveryMock options, Class<?> testClass) {
    server.setGarbageCollection(options.garbageCollection());
    server.setReadyWorkloads(options.readyWorkloads());
    Stream.of(options.types()).map(DeclaredTypes::mappingOf).forEach(server::declare);
    for (String file : options.crds()) {
      if (!installed.contains(file)) {
        CrdFiles.install(file, testClass, server);
      }
    }
  }
}
